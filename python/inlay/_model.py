"""The Python half of inlay::python::expose, which a model's extension module calls as it loads."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import _native
from ._files import MAX_BYTES, MAX_SLOTS, Path
from ._world import World

if TYPE_CHECKING:
    from ._native import _Model


def install(module: ModuleType, model: _Model) -> None:
    """Give a model's module its public functions."""
    if module._interface_version != _native._interface_version:
        raise ImportError(
            f"{module.__name__} was built with another release of Inlay than this package's. "
            "Build both from the same one."
        )

    def create(**settings: Any) -> World:
        """Set up a world of this model. Settings that are left out are as in `defaults()`."""
        return World._of(model.create(settings), origin=model, dt=model.dt())

    def open(
        path: Path,
        *,
        tick: int | None = None,
        max_bytes: int = MAX_BYTES,
        max_slots: int = MAX_SLOTS,
    ) -> World:
        """Open a save or a recording of this model, to run it on. This is `create().load(...)`."""
        world = create()
        world.load(path, tick=tick, max_bytes=max_bytes, max_slots=max_slots)
        return world

    def defaults() -> dict[str, Any]:
        """Return every setting that `create` takes, with its default."""
        return model.defaults()

    for function in (create, open, defaults):
        # So that pickle finds it, for a pool of processes.
        function.__module__, function.__qualname__ = module.__name__, function.__name__
        setattr(module, function.__name__, function)
