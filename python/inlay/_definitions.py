"""The types that Python defines, in the terms of Schema::define."""

from __future__ import annotations

import enum
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import Error

if TYPE_CHECKING:
    from ._native import _Session

_BY_NUMPY_NAME = {
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    "float32": "f32",
    "float64": "f64",
    "int": "i64",
    "float": "f64",
    "str": "string",
}


class Definitions:
    """What Python has defined in one world. Defining the same thing again does nothing."""

    def __init__(self, session: _Session):
        self._session = session
        self.known: dict[str, object] = {}
        """By a type's name, something that is equal only for the same definition."""

    def define(self, name: str, given: Mapping[str, Any]) -> None:
        enums: list[type[enum.Enum]] = []
        fields = [_field(name, field, kind, enums) for field, kind in given.items()]
        for each in enums:
            self._define_enum(each)
        if self.known.get(name) != repr(fields):
            self._session.define(name, fields)
            self.known[name] = repr(fields)

    def _define_enum(self, kind: type[enum.Enum]) -> None:
        names = {member.value: str(member.name) for member in kind.__members__.values()}
        if self.known.get(kind.__name__) != names:
            self._session.define_enum(kind.__name__, names, issubclass(kind, enum.Flag))
            self.known[kind.__name__] = names


def _field(owner: str, name: str, given: Any, enums: list[type[enum.Enum]]) -> tuple[str, str, Any]:
    """Return the name, the type and the initial value, given a type or a pair of those two."""
    kind, initial = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    if isinstance(kind, type) and issubclass(kind, (enum.IntEnum, enum.IntFlag)):
        enums.append(kind)
        if initial is None and not issubclass(kind, enum.Flag):
            initial = next(iter(kind.__members__), None)
        return name, kind.__name__, initial
    if isinstance(kind, np.dtype) or (isinstance(kind, type) and issubclass(kind, np.generic)):
        kind = np.dtype(kind).name
    elif any(kind is builtin for builtin in (bool, int, float, str)):
        kind = kind.__name__
    elif not isinstance(kind, str):
        raise TypeError(
            f"{owner}.{name}: expected a type such as float or an IntEnum, or a pair such as "
            f"(float, 1.5), not {given!r}."
        )
    if unclear := re.search(r"\b[iu]8\b", kind, re.IGNORECASE):
        raise Error(
            f'{owner}.{name}: "{unclear[0]}" means 8 bits to Inlay, but 8 bytes to NumPy. '
            "Write int8, uint8, int64 or uint64."
        )
    return name, re.sub(r"[\w:]+", lambda word: _BY_NUMPY_NAME.get(word[0], word[0]), kind), initial
