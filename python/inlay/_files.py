"""What the calls that read a file share."""

from __future__ import annotations

import os
from typing import TypeAlias

from . import _native
from ._arguments import whole_number

Path: TypeAlias = "str | os.PathLike[str]"

MAX_BYTES = 1 << 32
MAX_SLOTS = 1 << 26


def file_arguments(
    path: Path, tick: int | None, max_bytes: int, max_slots: int
) -> tuple[str, int | None, int, int]:
    return (
        path_argument(path),
        None if tick is None else whole_number("tick", tick),
        whole_number("max_bytes", max_bytes),
        whole_number("max_slots", max_slots, most=(1 << 32) - 1),
    )


def path_argument(path: Path) -> str:
    return os.fsdecode(path)


def keyframes(path: Path) -> list[int]:
    """Return the ticks at which a recording holds the whole world, and so can be opened."""
    return _native._keyframes(path_argument(path))
