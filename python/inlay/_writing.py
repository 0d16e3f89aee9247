"""Matching the columns of a user's table to the fields of some components."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _columns
from ._errors import Error
from ._layout import ENTITY, Array, Leaf, Part

if TYPE_CHECKING:
    import pandas

    from ._native import _Session

Table: TypeAlias = "pandas.DataFrame | Array | Mapping[str, Any]"


class MatchedTable:
    """A table's columns, by the leaves that they are for.

    A column may name a leaf, or a struct or an array, which it then gives by name or by position.
    """

    def __init__(self, table: Table, components: Sequence[Part]):
        self._components = components
        self._cells: dict[Part, tuple[Leaf, Array]] = {}
        self._unknown: list[str] = []
        self._indexes: list[tuple[str, Any]] = []
        self._lengths: dict[int, str] = {}
        self._by_name: defaultdict[str, list[Part]] = defaultdict(list)
        self._by_folded_name: defaultdict[str, list[Part]] = defaultdict(list)
        self.handles: Array | None = None

        for component in components:
            for part in component.walk():
                bare = part.path[1:] if part.path.startswith(".") else ENTITY
                for name in {part.name, bare} - {ENTITY}:
                    self._by_name[name].append(part)
                    self._by_folded_name[name.casefold()].append(part)
        columns = _named_columns(table)
        if columns is None:
            raise TypeError(
                "expected a data frame, a structured array or a dict of columns, "
                f"not {type(table).__name__}."
            )
        if not isinstance(table, Mapping):
            self._lengths[len(table)] = "the table"
        for key, given in columns:
            self._take_named(str(key), given)
        self._require_aligned()

    @property
    def rows(self) -> int:
        if not self._lengths:
            raise Error("no column is an array, so the number of rows is not known.")
        return next(iter(self._lengths))

    def check_fields(self, *, may_omit: bool, fix: str = "") -> None:
        """Refuse a field with no column or, if it may have none, a column that may be misspelt."""
        missing = [
            part.name
            for component in self._components
            for part, _ in component.leaves()
            if part not in self._cells
        ]
        if missing and self._unknown and may_omit:
            raise Error(
                f'the column "{self._unknown[0]}" names no field of '
                f"{', '.join(part.name for part in self._components)}."
                f"{_suggestion(self._unknown[0], self._by_name)} "
                "Other columns are ignored only if every field has one."
            )
        if missing and not may_omit:
            hint = _suggestion(missing[0].partition(".")[2], self._unknown)
            raise Error(f"there is no column for {missing[0]}.{hint} {fix}")

    def require_some_field_of_each(self) -> None:
        given = {part.component for part in self._cells}
        for component in self._components:
            if component.component not in given:
                raise Error(f"there is no column for any field of {component.name}.")

    def converted(self, session: _Session) -> dict[str, dict[int, _columns.Column]]:
        table: dict[str, dict[int, _columns.Column]] = {part.name: {} for part in self._components}
        for part, (leaf, cells) in self._cells.items():
            fits = partial(session.fits, part.component, leaf.position)
            column = _columns.convert(part.name, leaf, cells, self.rows, fits)
            table[part.component][leaf.position] = column
        return table

    def _take_named(self, name: str, given: Any) -> None:
        self._note_index(name, given)
        folded = name.strip().casefold()
        found = self._by_name[name] if name in self._by_name else self._by_folded_name[folded]
        if name == ENTITY or (not found and folded == ENTITY):
            if self.handles is not None:
                raise Error(f'the column "{ENTITY}" is given twice.')
            self.handles = _columns.handles(ENTITY, given)
            self._note_length(ENTITY, len(self.handles))
        elif len(found) > 1:
            choices = " or ".join(f'"{part.name}"' for part in found)
            raise Error(f'the column "{name}" could be {choices}. Give it one of those names.')
        elif found:
            self._take(found[0], given)
        else:
            self._unknown.append(name)

    def _take(self, part: Part, given: Any) -> None:
        if part.leaf is not None:
            if part in self._cells:
                raise Error(f"{part.name} is given twice.")
            cells = _columns.as_cells(part.name, part.leaf, given)
            self._cells[part] = part.leaf, cells
            if cells.ndim > 0:
                self._note_length(part.name, len(cells))
        elif part.is_tag:
            raise Error(f"{part.name} is a tag, so it takes no column. Every row gets it.")
        elif not part.is_array and (columns := _named_columns(given)) is not None:
            for name, column in columns:
                self._take_named(f"{part.name}.{name}", column)
        else:
            array = _columns.as_array(part.name, given)
            if array.shape[1:2] != (len(part.children),):
                raise Error(
                    f"{part.name}: expected {len(part.children)} values a row, "
                    f"not an array of shape {array.shape}."
                )
            for position, child in enumerate(part.children.values()):
                self._take(child, array[:, position])

    def _note_length(self, name: str, length: int) -> None:
        self._lengths.setdefault(length, name)
        if len(self._lengths) > 1:
            raise Error(
                f"{name} has {length} rows, but {self._lengths[self.rows]} has {self.rows}."
            )

    def _note_index(self, name: str, given: Any) -> None:
        if hasattr(getattr(given, "index", None), "equals"):
            self._indexes.append((name, given.index))

    def _require_aligned(self) -> None:
        """Rows are matched by position, where pandas would match them by index."""
        for name, index in self._indexes[1:]:
            if not index.equals(self._indexes[0][1]):
                raise Error(
                    f'the columns "{self._indexes[0][0]}" and "{name}" have different indexes. '
                    "Put them in one data frame, or pass arrays."
                )


def _named_columns(table: Any) -> Iterable[tuple[Any, Any]] | None:
    """Return the columns of a data frame, a structured array or a mapping, and otherwise None."""
    if isinstance(table, np.ndarray):
        names = table.dtype.names if table.ndim == 1 else None
        return None if names is None else [(name, table[name]) for name in names]
    is_frame = getattr(table, "ndim", None) == 2 and hasattr(table, "items")
    return list(table.items()) if is_frame or isinstance(table, Mapping) else None


def _suggestion(name: str, choices: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(choices), 1)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
