"""How components map to NumPy's types, and what their columns are called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ._errors import Error

if TYPE_CHECKING:
    from ._native import _Leaf

Array: TypeAlias = npt.NDArray[Any]

ENTITY = "entity"


@dataclass(frozen=True)
class Leaf:
    """What one column holds: a number, a handle, or objects."""

    position: int
    dtype: np.dtype[Any]
    type_name: str
    enumerators: dict[str, int] = field(default_factory=dict)
    is_flags: bool = False

    def named_numbers(self) -> Array:
        """Return an enum's named values as its own integer type, in which the highest may wrap."""
        return np.array(list(self.enumerators.values()), np.int64).astype(self.dtype)

    def unnamed_among(self, numbers: Array) -> Array:
        """Return the distinct numbers that an enum has no name for."""
        unnamed: Array = np.unique(numbers[~np.isin(numbers, self.named_numbers())])
        return unnamed


HANDLE = Leaf(0, np.dtype(np.int64), "Entity")


@dataclass(eq=False)
class Part:
    """A component, or a struct, an array or a leaf inside one."""

    component: str
    path: str = ""
    """From the component, as in ".corners[2].x"."""
    leaf: Leaf | None = None
    children: dict[Any, Part] = field(default_factory=dict)
    """By a field's name, or by a position in an array."""

    @property
    def name(self) -> str:
        return self.component + self.path

    @property
    def is_tag(self) -> bool:
        return self.leaf is None and not self.children

    @property
    def is_array(self) -> bool:
        return 0 in self.children

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.leaf is not None:
            return self.leaf.dtype
        if self.is_array:
            return np.dtype((self.children[0].dtype, (len(self.children),)))
        return np.dtype([(name, child.dtype) for name, child in self.children.items()])

    def with_fields(self, names: Sequence[str]) -> Part:
        """Return a component that has only some of this one's fields, which keep their order."""
        chosen = {self.find_field(name) for name in names}
        kept = {name: child for name, child in self.children.items() if child in chosen}
        return Part(self.component, children=kept)

    def find_field(self, name: str) -> Part:
        """Return a struct's field. Letter case is ignored where that is unambiguous."""
        names = [] if self.is_array else list(self.children)
        alike = [name] if name in names else [n for n in names if n.casefold() == name.casefold()]
        if len(alike) != 1:
            raise Error(f'{self.name} has no field "{name}". It has: {", ".join(names) or "none"}.')
        return self.children[alike[0]]

    def walk(self) -> Iterator[Part]:
        """Yield this part and all inside it."""
        yield self
        for child in self.children.values():
            yield from child.walk()

    def leaves(self) -> Iterator[tuple[Part, Leaf]]:
        return ((part, part.leaf) for part in self.walk() if part.leaf is not None)

    def views(self, array: Array) -> Iterator[tuple[Leaf, Array]]:
        """Yield each leaf's column in an array that has a row of this part for each entity."""
        if self.leaf is not None:
            yield self.leaf, array
        for key, child in self.children.items():
            yield from child.views(array[:, key] if self.is_array else array[key])


def component_part(name: str, leaves: Sequence[_Leaf]) -> Part:
    root = Part(name)
    for position, (path, dtype, type_name, enumerators, is_flags) in enumerate(leaves):
        part = root
        for step in path:
            if step not in part.children:
                text = f"[{step}]" if isinstance(step, int) else f".{step}"
                part.children[step] = Part(name, part.path + text)
            part = part.children[step]
        part.leaf = Leaf(position, np.dtype(dtype), type_name, enumerators, is_flags)
    return root


def named_fields(components: Sequence[Part]) -> dict[str, Part]:
    """Return the top-level fields of some components, by the names that they have in a table.

    A component that is no struct is one field, under its own name. If any of a component's fields
    has a name that is taken, they all get the component's name as a prefix.
    """
    structs = [part for part in components if part.children and not part.is_array]
    uses = Counter([ENTITY, *(part.component for part in components)])
    uses.update(name for part in structs for name in part.children)
    fields: dict[str, Part] = {}
    for part in components:
        if part in structs:
            clashes = any(uses[name] > 1 for name in part.children)
            fields.update(
                (child.name if clashes else name, child) for name, child in part.children.items()
            )
        elif not part.is_tag:
            fields[part.name] = part
    return fields
