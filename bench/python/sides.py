"""Python's sides of scenarios.cpp. Usage: sides.py FUNCTION ENTITIES SAMPLES TICKS.

Each function returns its lowest figure and a checksum, which are printed.
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

import inlay
from inlay.demos import economy, flock

Array = npt.NDArray[Any]
Result = TypeVar("Result")
FUNCTION = sys.argv[1]
ENTITIES, SAMPLES, TICKS = map(int, sys.argv[2:])


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """Return the nanoseconds that it takes for each entity, and its result."""
    start = time.perf_counter_ns()
    result = work()
    return (time.perf_counter_ns() - start) / ENTITIES, result


def empty_world() -> inlay.World:
    world = inlay.World()
    world.define("Position", x=np.float32, y=np.float32)
    world.define("Velocity", x=np.float32, y=np.float32)
    return world


def exporter() -> Callable[[], Array]:
    world = empty_world()
    world.spawn_many({"x": np.arange(ENTITIES) % 1000, "y": 1}, "Position")
    return lambda: world.to_numpy("Position")


def copier() -> Callable[[], Array]:
    """NumPy copies an array of bytes with one memcpy."""
    rows = exporter()()
    source = rows.view(np.uint8)

    def copy() -> Array:
        target = np.empty_like(source)
        target[:] = source
        return target.view(rows.dtype)

    return copy


def checksum(rows: Array) -> int:
    return int(rows["entity"].sum() + rows["x"].sum(dtype=np.int64) + rows["y"].sum(dtype=np.int64))


def time_export(export: Callable[[], Array]) -> tuple[float, int]:
    return min(timed(export)[0] for _ in range(SAMPLES)), checksum(export())


def peak_of(export: Callable[[], Array]) -> tuple[float, int]:
    """Measure how far the process's resident memory rises."""

    def peak() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from what is resident.
    before = peak()
    rows = export()
    return (peak() - before) / ENTITIES, checksum(rows)


def time_spawn(dtype: npt.DTypeLike) -> tuple[float, int]:
    names = ["Position.x", "Position.y", "Velocity.x", "Velocity.y"]
    columns = {name: np.full(ENTITIES, i + 1, dtype) for i, name in enumerate(names)}

    def sample() -> tuple[float, int]:
        world = empty_world()
        figure, _ = timed(lambda: world.spawn_many(columns, "Position", "Velocity"))
        rows = world.to_numpy("Position", "Velocity")
        return figure, int(sum(rows[name].sum(dtype=np.int64) for name in names))

    return min(sample() for _ in range(SAMPLES))


def time_steps(world: inlay.World) -> tuple[float, int]:
    def step() -> None:
        for _ in range(TICKS):
            world.run()

    world.run()
    return min(timed(step)[0] for _ in range(SAMPLES)) / TICKS, world.hash()


SIDES: dict[str, Callable[[], tuple[float, int]]] = {
    "to_numpy": lambda: time_export(exporter()),
    "copy": lambda: time_export(copier()),
    "to_numpy_bytes": lambda: peak_of(exporter()),
    "copy_bytes": lambda: peak_of(copier()),
    "spawn_from_float32": lambda: time_spawn(np.float32),
    "spawn_from_float64": lambda: time_spawn(np.float64),
    "step_flock": lambda: time_steps(flock.create(birds=ENTITIES)),
    "step_economy": lambda: time_steps(economy.create(agents=ENTITIES)),
}

print(*SIDES[FUNCTION]())
