"""Copying components out of a world, as a structured array or a data frame."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._layout import ENTITY, HANDLE, Array, Leaf, Part, named_fields

if TYPE_CHECKING:
    import pandas

    from ._native import _Session


class Selection:
    """The entities that have all of some components, and none of some others."""

    def __init__(self, session: _Session, components: Sequence[Part], without: Sequence[Part]):
        self._session = session
        self._components = components
        self._without = [part.component for part in without]
        self.rows = session.count([part.component for part in components], self._without)

    def to_numpy(self) -> Array:
        return self.to_arrays([self._components])[0]

    def to_arrays(self, groups: Sequence[Sequence[Part]]) -> list[Array]:
        """Return a structured array for each group of the components, all with the same rows."""
        arrays: list[Array] = []
        columns: list[tuple[str, Leaf, Array]] = []
        for group in groups:
            fields = named_fields(group)
            dtype = [(ENTITY, HANDLE.dtype), *((name, part.dtype) for name, part in fields.items())]
            arrays.append(np.empty(self.rows, dtype))
            for name, part in fields.items():
                columns += ((part.component, *view) for view in part.views(arrays[-1][name]))
        if arrays:
            self._read(arrays[0][ENTITY], columns)
        for array in arrays[1:]:
            array[ENTITY] = arrays[0][ENTITY]
        return arrays

    def to_pandas(self) -> pandas.DataFrame:
        import pandas  # It takes long to load, and many scripts do without it.

        handles = np.empty(self.rows, HANDLE.dtype)
        columns = {
            name + part.path[len(top.path) :]: (
                top.component,
                leaf,
                np.empty(self.rows, leaf.dtype),
            )
            for name, top in named_fields(self._components).items()
            for part, leaf in top.leaves()
        }
        self._read(handles, columns.values())
        frame: dict[str, Any] = {ENTITY: handles}
        for name, (_, leaf, array) in columns.items():
            if leaf.enumerators:
                frame[name] = pandas.Categorical.from_codes(*_codes_and_names(leaf, array))
            else:
                frame[name] = pandas.Series(array, dtype=array.dtype, copy=False)
        return pandas.DataFrame(frame, copy=False)

    def _read(self, handles: Array, columns: Iterable[tuple[str, Leaf, Array]]) -> None:
        table: dict[str, dict[int, Any]] = {part.component: {} for part in self._components}
        lists: list[tuple[Array, list[Any]]] = []
        for component, leaf, array in columns:
            if leaf.dtype.hasobject:
                lists.append((array, []))
            table[component][leaf.position] = lists[-1][1] if leaf.dtype.hasobject else array
        self._session.read(table, self._without, handles)
        for array, items in lists:
            # Assigning the list itself would take lists inside it for further dimensions.
            array[:] = np.fromiter(items, object, len(items))


def _codes_and_names(leaf: Leaf, numbers: Array) -> tuple[Any, Any]:
    """Return an enum's categories: its names, and then text for other numbers that occur."""
    others = leaf.unnamed_among(numbers)
    known = np.concatenate([leaf.named_numbers(), others])
    order = np.argsort(known)
    codes = order[np.searchsorted(known, numbers, sorter=order)]
    return codes, [*leaf.enumerators, *(_unnamed_text(leaf, int(number)) for number in others)]


def _unnamed_text(leaf: Leaf, number: int) -> str:
    """Return text that Inlay reads back, such as "fire|frost" or "Ore(7)"."""
    flags = {
        name: bit for name, bit in leaf.enumerators.items() if bit > 0 and bit.bit_count() == 1
    }
    names = [name for name, bit in flags.items() if number & bit]
    if leaf.is_flags and names and sum(flags[name] for name in names) == number:
        return "|".join(names)
    return f"{leaf.type_name}({number})"
