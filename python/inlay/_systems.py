"""Systems that are written in Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ._errors import Error
from ._layout import ENTITY, Part
from ._reading import Selection
from ._writing import MatchedTable

if TYPE_CHECKING:
    from ._native import _Session


@dataclass(frozen=True)
class System:
    """A function that gets copies of some components, of which some are then written back."""

    name: str
    function: Callable[..., object]
    components: Sequence[Part]
    writes: frozenset[str]
    without: Sequence[Part]

    def would_overwrite(self, component: str) -> str:
        """Say why a component cannot be changed through the world while this runs."""
        return (
            f'the system "{self.name}" has an array of {component}, which would overwrite a change '
            "through the world. Write to that array."
        )

    def run(self, session: _Session) -> None:
        handed = [part for part in self.components if not part.is_tag]
        selection = Selection(session, self.components, self.without)
        arrays = selection.to_arrays([[part] for part in handed])
        written = {}
        for part, array in zip(handed, arrays, strict=True):
            array.flags.writeable = part.name in self.writes
            if part.name in self.writes:
                written[part] = array
        handles = arrays[0][ENTITY].copy() if written else None

        if self.function(*arrays) is not None:
            raise Error(
                f'the system "{self.name}" returned a value, which would be lost. '
                'Write to its arrays instead, as in position["x"] += 1.'
            )
        if handles is None:
            return
        table = {}
        for part, array in written.items():
            if not np.array_equal(array[ENTITY], handles):
                raise Error(f'the system "{self.name}" changed the entities of its {part.name}.')
            table.update(MatchedTable(array, [part]).converted(session))
        session.write(table, handles, "skip")
