"""The fields of a type that Python defines, in the terms of Schema::define."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from ._errors import Error

_BY_NUMPY_NAME = {
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    "float32": "f32",
    "float64": "f64",
    "int": "i64",
    "float": "f64",
    "str": "string",
}


def field_definition(owner: str, name: str, given: Any) -> tuple[str, str, Any]:
    """Return the name, the type and the initial value, given a type or a pair of those two."""
    kind, initial = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    if isinstance(kind, np.dtype) or (isinstance(kind, type) and issubclass(kind, np.generic)):
        kind = np.dtype(kind).name
    elif kind in (bool, int, float, str):
        kind = kind.__name__
    elif not isinstance(kind, str):
        raise TypeError(
            f"{owner}.{name}: expected a type such as float, or a pair such as (float, 1.5), "
            f"not {given!r}."
        )
    if unclear := re.search(r"\b[iu]8\b", kind, re.IGNORECASE):
        raise Error(
            f'{owner}.{name}: "{unclear[0]}" means 8 bits to Inlay, but 8 bytes to NumPy. '
            "Write int8, uint8, int64 or uint64."
        )
    return name, re.sub(r"[\w:]+", lambda word: _BY_NUMPY_NAME.get(word[0], word[0]), kind), initial
