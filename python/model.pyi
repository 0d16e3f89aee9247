# What inlay::python::expose gives a model's module.

import os
from typing import Any

from inlay import World

def create(**settings: Any) -> World: ...
def open(
    path: str | os.PathLike[str],
    *,
    tick: int | None = None,
    max_bytes: int = ...,
    max_slots: int = ...,
) -> World: ...
def defaults() -> dict[str, Any]: ...
