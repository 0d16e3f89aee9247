"""Converting one column that a user gives to what its field holds, without losing a value."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._errors import Error
from ._layout import HANDLE, Array, Leaf

Column: TypeAlias = "Array | list[Any]"
"""An array has the leaf's own type, and has been checked. A list is checked as it is written."""

_EXACT_IN_A_FLOAT = 2**53
_LOWEST_HANDLE = 2**31
"""Smaller numbers, down to -4096, are row numbers or ids that were given by mistake."""


def as_array(name: str, given: Any) -> Array:
    if isinstance(given, np.ma.MaskedArray) and np.any(given.mask):
        raise Error(f"{name}: it has masked values. Fill them, or leave out their rows.")
    try:
        return np.asarray(given)
    except ValueError as error:
        raise Error(f"{name}: {error}") from None


def as_cells(name: str, leaf: Leaf, given: Any) -> Array:
    """Return an array with an item for each row, or with no dimensions to be repeated in each."""
    if hasattr(given, "isna") and getattr(given, "ndim", 0) == 1:
        given = _from_pandas(leaf, given)
    if not leaf.dtype.hasobject:
        array = as_array(name, given)
        if array.ndim > 1:
            raise Error(f"{name}: expected one value a row, not an array of shape {array.shape}.")
        return array
    if isinstance(given, (list, tuple)) or getattr(given, "ndim", 0) > 0:
        items = given if isinstance(given, (list, tuple)) else as_array(name, given)
        return np.fromiter(items, object, len(items))
    single = np.empty((), object)
    single[()] = given
    return single


def convert(name: str, leaf: Leaf, cells: Array, rows: int, fits: Callable[[int], bool]) -> Column:
    """Return `rows` values for the leaf. `fits` says whether an enum takes an unnamed number."""
    if cells.dtype.kind == "O" or (cells.dtype.kind == "U" and leaf.enumerators):
        objects: list[Any] = np.broadcast_to(cells, rows).tolist()
        return objects
    numbers = _numbers(name, leaf, np.atleast_1d(cells))
    if leaf.enumerators:
        for number in leaf.unnamed_among(numbers).tolist():
            if not fits(number):
                _refuse(name, numbers, numbers == number, f"is no value of {leaf.type_name}")
    return numbers if cells.ndim == 1 else np.broadcast_to(numbers, rows)


def handles(name: str, given: Any) -> Array:
    """Return one handle or several as an array."""
    cells = np.atleast_1d(as_cells(name, HANDLE, list(given) if isinstance(given, set) else given))
    if cells.dtype.kind == "O":
        cells = as_array(name, cells.tolist())
    return _numbers(name, HANDLE, cells)


def _from_pandas(leaf: Leaf, column: Any) -> Any:
    """Return a column in which what is missing is an empty optional, or no entity.

    Left to itself, pandas would make floats of integers that have gaps, and so round them.
    """
    own_type = getattr(column.dtype, "numpy_dtype", None)
    if own_type is None and not leaf.type_name.startswith("optional<"):
        return column
    missing = np.asarray(column.isna())
    if own_type is not None and not missing.any():
        return column.to_numpy(own_type)
    if own_type is not None and leaf.type_name == HANDLE.type_name:
        return column.to_numpy(own_type, na_value=0)
    if own_type is not None and own_type.kind != "b" and leaf.dtype.kind == "f":
        return column.to_numpy(np.float64, na_value=np.nan)
    cells = np.array(column.to_numpy(object))
    # An optional that holds NaN leaves a world as an object, and must come back the same.
    if column.dtype == object and leaf.type_name in ("optional<f32>", "optional<f64>"):
        missing = missing & [not isinstance(cell, float) for cell in cells]
    cells[missing] = None
    return cells


def _numbers(name: str, leaf: Leaf, given: Array) -> Array:
    if given.size == 0:
        return np.empty(0, leaf.dtype)
    is_handle = leaf.type_name == HANDLE.type_name
    kinds = "biu" if leaf.dtype.kind == "b" else "iu" if is_handle else "iuf"
    if given.dtype.kind not in kinds:
        hint = " A missing value turns handles into floats: use 0." if is_handle else ""
        raise Error(
            f"{name}: a column of {given.dtype} cannot be stored as {leaf.type_name}."
            + (hint if given.dtype.kind == "f" else "")
        )
    if leaf.dtype.kind == "b":
        if given.dtype.kind != "b":
            _refuse(name, given, (given != 0) & (given != 1), "is neither 0 nor 1")
        # A view of other bytes may hold a bool that is neither 0 nor 1.
        return np.asarray((given.view(np.uint8) if given.dtype.kind == "b" else given) != 0)
    if is_handle and given.min() < _LOWEST_HANDLE:
        small = (given.astype(np.int64) >= -4096) & (given < _LOWEST_HANDLE) & (given != 0)
        _refuse(name, given, small, "is not an entity's handle")
    if given.dtype == leaf.dtype:
        return given
    if leaf.dtype.kind == "f":
        return _reals(name, leaf, given)
    if not np.can_cast(given.dtype, leaf.dtype):
        _require_integers(name, leaf, given)
    return given.astype(leaf.dtype)


def _reals(name: str, leaf: Leaf, given: Array) -> Array:
    with np.errstate(all="ignore"):
        reals = given.astype(leaf.dtype)
    if (infinite := np.isinf(reals)).any():
        _refuse(name, given, infinite & ~np.isinf(given), f"is out of range for {leaf.type_name}")
    return reals


def _require_integers(name: str, leaf: Leaf, given: Array) -> None:
    if given.dtype.kind == "f":
        _refuse(name, given, given != np.floor(given), "is not a whole number")
        too_large = np.abs(given, dtype=np.longdouble) > _EXACT_IN_A_FLOAT
        _refuse(name, given, too_large, "is too large for a float to hold exactly")
    limits = np.iinfo(leaf.dtype)
    for row in (int(given.argmin()), int(given.argmax())):
        if not limits.min <= int(given[row]) <= limits.max:
            _refuse(name, given, given == given[row], f"is out of range for {leaf.type_name}")


def _refuse(name: str, given: Array, wrong: Array, why: str) -> None:
    """Raise an error about the first row that is wrong, if there is one."""
    if wrong.any():
        row = int(wrong.argmax())
        raise Error(f"{name} in row {row}: {given[row]} {why}.")
