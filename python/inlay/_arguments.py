"""Checks of single arguments, so that a wrong one is named."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

from ._errors import Error

Entity: TypeAlias = SupportsIndex
Names: TypeAlias = "str | Iterable[str]"


def whole_number(name: str, value: Any, least: int = 0, most: int = (1 << 63) - 1) -> int:
    is_array = getattr(value, "ndim", 0) != 0
    if isinstance(value, bool) or not hasattr(value, "__index__") or is_array:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}.")
    number = operator.index(value)
    if not least <= number <= most:
        raise Error(f"{name} must be from {least} to {most}, not {number}.")
    return number


def handle(entity: Entity) -> int:
    return whole_number("an entity", entity, least=-(1 << 63))


def text(what: str, value: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}.")
    return value


def type_name(name: str) -> str:
    return text("the name of a type", name)


def name_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def value_or_fields(value: Any, fields: Mapping[str, Any]) -> Any:
    if fields and value is not None:
        raise TypeError("give either a value or fields by keyword, and not both.")
    return fields or value
