from __future__ import annotations

import enum
import functools
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, NoReturn, ParamSpec, SupportsIndex, TypeVar

import numpy as np
import numpy.typing as npt

from . import _columns, _native
from ._arguments import (
    Entity,
    Names,
    handle,
    name_list,
    text,
    type_name,
    value_or_fields,
    whole_number,
)
from ._definitions import Definitions
from ._errors import Error
from ._files import MAX_BYTES, MAX_SLOTS, Path, file_arguments, path_argument
from ._layout import ENTITY, Array, Part, component_part
from ._reading import Selection
from ._sql import SqlResult
from ._systems import System
from ._writing import MatchedTable, Table

if TYPE_CHECKING:
    import pandas

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Function = TypeVar("_Function", bound=Callable[..., None])

_DISABLED = "inlay::Disabled"
_RANDOM_STATE = "inlay::Random.state"
_RANDOM_STEP = 0x9E3779B97F4A7C15
"""What one draw adds to the state of an inlay::Random."""
_READ_ONLY_SQL = "this world can only be read"
"""Is in the error of a statement that writes where it may not."""
_READ_ONLY_LINKS = (
    "this world's links came from a file, and cannot change, so nothing in it can be destroyed, "
    "and SQL can only read. Open the file with its model."
)


def _is_valid_dt(seconds: float) -> bool:
    return 0 <= seconds < 2**127


def _locked(
    method: Callable[Concatenate[World, _Arguments], _Result],
) -> Callable[Concatenate[World, _Arguments], _Result]:
    """Admit one thread at a time, since C++ code may be using the world without the GIL."""

    @functools.wraps(method)
    def call(self: World, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        self._callers.append(None)
        try:
            with self._lock:
                return method(self, *args, **kwargs)
        finally:
            self._callers.pop()

    return call


class Snapshot:
    """A world's state at one moment, from `World.snapshot`. It never changes."""

    __module__ = "inlay"

    def __init__(self, state: _native._Snapshot, world: World) -> None:
        self._state = state
        self._origin = world._origin
        self._definitions = dict(world._definitions.known)
        self._dt = world.dt

    def __reduce__(self) -> NoReturn:
        raise TypeError("a snapshot stays in this process. Use World.save.")


class World:
    """Entities, their components, and resources.

    Get one from `inlay.open`, from a C++ model's `create`, or by starting with an empty one. Types
    are named by strings, in any letter case. A call that is refused raises `inlay.Error`, or
    `TypeError` for the wrong sort of argument, and changes nothing. Any thread may use a world:
    calls take turns.
    """

    __module__ = "inlay"

    # So that assigning to a misspelt attribute is an error.
    __slots__ = (
        "__weakref__",
        "_callers",
        "_definitions",
        "_dt",
        "_has_read_only_links",
        "_lock",
        "_origin",
        "_parts",
        "_running",
        "_session",
        "_systems",
        "_threads",
    )

    def __init__(self, *, seed: int = 0) -> None:
        """Make an empty world. The seed is that of `random`."""
        self._start(_native._empty(), origin=None, dt=1.0)
        self.set_resource("inlay::Random", state=seed)

    @classmethod
    def _of(cls, session: _native._Session, origin: object, dt: float) -> World:
        world = cls.__new__(cls)
        world._start(session, origin, dt)
        return world

    def _start(self, session: _native._Session, origin: object, dt: float) -> None:
        self.dt = dt
        self.threads = 1
        self._lock: threading.RLock = threading.RLock()
        # An item for each call that has the lock or waits for it.
        self._callers: list[None] = []
        self._session = session
        # Where the types that Python has not defined come from: a model, a file, or nowhere.
        self._origin: object = origin
        self._definitions: Definitions = Definitions(session)
        self._parts: dict[str, Part] = {}
        self._systems: dict[str, System] = {}
        self._running: System | None = None
        self._has_read_only_links = False

    @_locked
    def __len__(self) -> int:
        """Return how many entities are alive."""
        return self._session.size()

    def __repr__(self) -> str:
        return f"<inlay.World of {len(self):,} entities at tick {self.tick}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a world cannot be pickled or copied. Use save, or snapshot and restore.")

    # Types

    @_locked
    def define(self, name: str, /, **fields: Any) -> None:
        """Define a component or resource type, as in `define("Body", x=float, mass=("f32", 1))`.

        A field is a type, or a pair of a type and its default. A type is `float`, `int`, `bool`,
        `str`, one of NumPy's, an IntEnum or IntFlag, or text: a name such as "float32", "f32" or
        "Entity", another defined type, or "vector<T>", "optional<T>" or "array<T, N>". With no
        fields, it is a tag.
        """
        self._parts.clear()
        self._definitions.define(type_name(name), fields)

    @_locked
    def enum(self, path: str) -> Any:
        """Return an IntEnum or IntFlag class for an enum field, such as "Patient.status".

        NumPy's arrays hold an enum's numbers, so compare them with its members.
        """
        component, *fields = type_name(path).split(".")
        leaf = functools.reduce(Part.find_field, fields, self._part(component)).leaf
        if leaf is None or not leaf.enumerators:
            raise Error(f"{path} is not an enum that has names.")
        kind: Any = enum.IntFlag if leaf.is_flags else enum.IntEnum
        members = zip(leaf.enumerators, leaf.named_numbers().tolist(), strict=True)
        return kind(leaf.type_name, dict(members))

    @_locked
    def components(self, entity: Entity | None = None) -> list[str]:
        """Return the names of one entity's components, or of those that any entity has."""
        if entity is None:
            return self._session.contents()[0]
        return self._session.components(handle(entity))

    @_locked
    def resources(self) -> list[str]:
        """Return the names of the world's resources."""
        return self._session.contents()[1]

    @_locked
    def relations(self) -> list[str]:
        """Return the names of the relations that have a link."""
        return self._session.contents()[2]

    # Tables

    @_locked
    def count(self, *components: str, without: Names = ()) -> int:
        """Return how many rows `to_numpy` would give."""
        return self._select(components, without).rows

    @_locked
    def to_numpy(self, *components: str, without: Names = ()) -> Array:
        """Copy the entities that have all of these components into a structured array.

        Its fields are "entity" and then those of each component. Where two components share a
        name, theirs are called "Position.x" and so on. Naming a field in that way leaves out the
        component's other fields. A tag only chooses rows, as `without` does.
        Rows are in the order of the entities' indices, and include disabled entities.
        """
        return self._select(components, without).to_numpy()

    @_locked
    def to_pandas(self, *components: str, without: Names = ()) -> pandas.DataFrame:
        """Return the same as `to_numpy`, as a data frame.

        Nested structs and arrays become columns such as "corners[2].x", and enums are categorical.
        """
        return self._select(components, without).to_pandas()

    @_locked
    def spawn_many(
        self, table: Table | int, /, *components: str, defaults: bool = False
    ) -> npt.NDArray[np.int64]:
        """Spawn an entity with these components for each row of a table, and return the handles.

        The table is a data frame, a structured array, or a dict of arrays and single values. Its
        columns are named as `to_pandas` or `to_numpy` names them. Every field needs one, unless
        `defaults` is true. In place of a table, a number spawns that many with default values.
        """
        parts = self._distinct_parts(components)
        if isinstance(table, (int, np.integer)):
            rows = whole_number("the number of entities", table)
            spawned = self._session.spawn_many({part.name: {} for part in parts}, rows)
        else:
            self._require_components(parts, "spawn_many")
            matched = MatchedTable(table, parts)
            matched.check_fields(may_omit=defaults, fix="Add one, or pass defaults=True.")
            spawned = self._session.spawn_many(matched.converted(self._session), matched.rows)
        return np.asarray(memoryview(spawned)).view(np.int64)

    @_locked
    def write(self, table: Table, /, *components: str, add: bool = False) -> None:
        """Write a table's columns to these components of the entities in its "entity" column.

        The table is as for `spawn_many`. Fields with no column keep their values. With `add`, an
        entity that lacks a component gets it, and otherwise that is an error.
        """
        parts = self._distinct_parts(components)
        self._require_components(parts, "write")
        for part in parts:
            self._require_not_handed_out(part.name)
        matched = MatchedTable(table, parts)
        if matched.handles is None:
            raise Error(
                f'there is no column "{ENTITY}", to say which entity each row is for. '
                "If it is a data frame's index, call reset_index."
            )
        matched.check_fields(may_omit=True)
        if not add:
            matched.require_some_field_of_each()
        absent = "add" if add else "refuse"
        self._session.write(matched.converted(self._session), matched.handles, absent)

    @_locked
    def sql(
        self, statement: str, parameters: Sequence[Any] = (), *, max_bytes: int = 1 << 30
    ) -> SqlResult:
        """Run one SQL statement on the world, with a parameter for each `?`.

        There is a table for each component and relation, and `entities`. A statement that writes
        makes all of its changes or none. NaN is NULL. The rows may take `max_bytes` of memory.
        """
        if isinstance(parameters, (str, dict)) or not isinstance(parameters, Iterable):
            raise TypeError("parameters must be a list or a tuple, with an item for each ?.")
        refusal = _READ_ONLY_LINKS if self._has_read_only_links else None
        if self._running is not None and self._running.writes:
            refusal = self._running.would_overwrite(min(self._running.writes))
        arguments = text("a statement", statement), list(parameters), refusal is None
        try:
            return SqlResult(*self._session.sql(*arguments, whole_number("max_bytes", max_bytes)))
        except Error as error:
            if refusal is not None and _READ_ONLY_SQL in str(error):
                raise Error(refusal) from None
            raise

    # One entity at a time

    @_locked
    def spawn(self, /, **components: Any) -> int:
        """Spawn an entity, as in `spawn(Position={"x": 1}, Alive=None)`, and return its handle.

        A struct is a dict of any of its fields, or a tuple of all. None means the default.
        """
        return self._session.spawn(components)

    @_locked
    def destroy(self, entities: Entity | npt.ArrayLike) -> int:
        """Destroy one entity or several, with their children. Return how many were alive."""
        if self._has_read_only_links:
            raise Error(_READ_ONLY_LINKS)
        return self._session.destroy(_columns.handles("entities", entities))

    @_locked
    def alive(self, entity: Entity) -> bool:
        """Return whether the entity exists. A handle never comes to mean another entity."""
        return self._session.alive(handle(entity))

    @_locked
    def has(self, entity: Entity, component: str) -> bool:
        """Return whether the entity is alive and has the component."""
        return self._session.has(handle(entity), type_name(component))

    @_locked
    def get(self, entity: Entity, path: str) -> Any:
        """Return a copy of a component, or of a part such as "Position.x". A struct is a dict."""
        return self._session.get(handle(entity), type_name(path))

    @_locked
    def set(self, entity: Entity, path: str, value: Any = None, /, **fields: Any) -> None:
        """Change a component or a part of one, as in `set(ship, "Position", x=2)`.

        Fields that are left out keep their values. An entity that lacks the component gets it.
        """
        if self._running is not None:
            self._require_not_handed_out(self._part(re.split(r"[.\[]", type_name(path))[0]).name)
        self._session.set(handle(entity), type_name(path), value_or_fields(value, fields))

    @_locked
    def remove(self, entities: Entity | npt.ArrayLike, component: str) -> int:
        """Remove a component from one entity or several. Return how many had it."""
        return self._session.remove(_columns.handles("entities", entities), type_name(component))

    # Resources

    @_locked
    def resource(self, path: str) -> Any:
        """Return a copy of a resource, or of a part such as "Parameters.rent"."""
        return self._session.resource(type_name(path))

    @_locked
    def set_resource(self, path: str, value: Any = None, /, **fields: Any) -> None:
        """Add or change a resource, as `set` does a component."""
        self._session.set_resource(type_name(path), value_or_fields(value, fields))

    @_locked
    def remove_resource(self, name: str) -> bool:
        """Remove a resource. Return whether there was one."""
        return self._session.remove_resource(type_name(name))

    @_locked
    def random(self) -> np.random.Generator:
        """Return a new NumPy generator, seeded by one draw from the world's `inlay::Random`.

        That is part of the state. So a system that calls this in each tick draws the same numbers
        after a restore or a load.
        """
        state = self.resource(_RANDOM_STATE)
        self.set_resource(_RANDOM_STATE, (state + _RANDOM_STEP) % 2**64)
        return np.random.default_rng(state)

    # Names, parents and links

    @_locked
    def name(self, entity: Entity) -> str:
        """Return the entity's name, which is empty if it has none."""
        return self._session.name(handle(entity))

    @_locked
    def set_name(self, entity: Entity, name: str) -> None:
        """Name the entity, or with "" take its name away."""
        self._session.set_name(handle(entity), text("a name", name))

    @_locked
    def find(self, name: str) -> int:
        """Return the first entity with this name, or 0."""
        return self._session.find(text("a name", name))

    @_locked
    def parent(self, entity: Entity) -> int:
        """Return the entity's parent, or 0."""
        return self._session.parent(handle(entity))

    @_locked
    def set_parent(self, child: Entity, parent: Entity | None) -> None:
        """Make an entity the last child of another. With 0 or None, it has no parent."""
        self._session.set_parent(handle(child), 0 if parent is None else handle(parent))

    @_locked
    def children(self, entity: Entity) -> list[int]:
        """Return the entity's children, in order."""
        return self._session.children(handle(entity))

    @_locked
    def link(self, source: Entity, relation: str, target: Entity, /, **fields: Any) -> None:
        """Link two entities by one of a C++ model's relations, or replace that link's fields."""
        self._session.link(handle(source), type_name(relation), handle(target), fields or None)

    @_locked
    def unlink(self, source: Entity, relation: str, target: Entity) -> bool:
        """Remove a link. Return whether there was one."""
        return self._session.unlink(handle(source), type_name(relation), handle(target))

    @_locked
    def find_link(self, source: Entity, relation: str, target: Entity) -> dict[str, Any] | None:
        """Return a link's fields, or None if there is no such link."""
        return self._session.find_link(handle(source), type_name(relation), handle(target))

    @_locked
    def targets(self, source: Entity, relation: str) -> list[int]:
        """Return the entities that this one links to."""
        return self._session.targets(handle(source), type_name(relation))

    @_locked
    def sources(self, target: Entity, relation: str) -> list[int]:
        """Return the entities that link to this one."""
        return self._session.sources(handle(target), type_name(relation))

    # Running

    @property
    @_locked
    def tick(self) -> int:
        """How many ticks have ended."""
        return self._session.tick()

    @property
    def dt(self) -> float:
        """The seconds that a tick stands for. A load or a restore brings back the state's own."""
        return self._dt

    @dt.setter
    def dt(self, seconds: float) -> None:
        if not _is_valid_dt(seconds):
            raise Error(f"dt must be a finite number that is not negative, not {seconds}.")
        # A world keeps a float32. Its shortest decimal is the same before and after a save.
        self._dt = float(str(np.float32(seconds)))

    @property
    def threads(self) -> int:
        """How many threads a C++ model's tick may use. It starts as 1, and 0 means one a core."""
        return self._threads

    @threads.setter
    def threads(self, count: int) -> None:
        self._threads = whole_number("threads", count, most=1024)

    @_locked
    def system(
        self, *components: str, writes: Names = (), without: Names = (), name: str = ""
    ) -> Callable[[_Function], _Function]:
        """Return a decorator that adds a function to each tick, ahead of a C++ model's step.

        The function gets an array for each component that is no tag, as from `to_numpy`. All have
        the same rows: the enabled entities with every one of the components. Those in `writes` are
        written back when it returns, and the others are read-only. It may also call the world.
        The system's name, which is the function's unless one is given, must not be taken.
        """
        if any(map(callable, components)):
            raise TypeError("call system with the components, as in @world.system().")
        parts = self._chosen_parts(components)
        excluded = self._distinct_parts(name_list(without))
        written = frozenset(part.name for part in self._distinct_parts(name_list(writes)))
        if stray := written - {part.name for part in parts if not part.is_tag}:
            raise Error(f"the system writes {min(stray)}, but gets no array of it.")
        if all(part.name != _DISABLED for part in parts + excluded):
            excluded.append(self._part(_DISABLED))

        def add(function: _Function) -> _Function:
            own = name or str(getattr(function, "__name__", "system"))
            with self._lock:
                if own in self._systems:
                    raise Error(
                        f'there is already a system called "{own}". Call remove_system("{own}") '
                        "first, or give this one another name."
                    )
                self._systems[own] = System(own, function, parts, written, excluded)
            return function

        return add

    @_locked
    def remove_system(self, name: str) -> bool:
        """Take out the Python system of this name. Return whether there was one."""
        return self._systems.pop(text("the name of a system", name), None) is not None

    def run(self, ticks: SupportsIndex = 1) -> None:
        """Run some ticks: in each, the Python systems in order, and then a C++ model's step.

        C++ code runs without the GIL, and Ctrl+C stops it between two ticks. If a system raises,
        what earlier systems did stays, and the tick is not counted.
        """
        left = whole_number("ticks", ticks)
        while left > 0:
            left -= self._run_some(left)
            # The lock is not fair, so a thread that watches the run needs a moment to take it.
            if left > 0 and self._callers:
                time.sleep(0.001)

    @_locked
    def measure(self) -> dict[str, Any]:
        """Return the tick, and the figures of a C++ model's time series as they are now."""
        return {"tick": self.tick, **self._session.measure()}

    def collect(
        self, ticks: SupportsIndex, /, every: SupportsIndex = 1, **figures: Callable[[World], Any]
    ) -> pandas.DataFrame:
        """Run some ticks, and return a row of `measure` after each, or after `every` so many.

        Each keyword adds a column, from a function of the world. The last tick always gets a row.
        """
        import pandas  # It takes long to load, and many scripts do without it.

        ticks, every = whole_number("ticks", ticks), whole_number("every", every, least=1)
        for name, figure in figures.items():
            if not callable(figure):
                raise TypeError(f"{name} must be a function of the world.")
        if taken := figures.keys() & self._measured_names():
            raise Error(f'the series already has a column "{min(taken)}".')
        rows = []
        for done in range(0, ticks, every):
            self.run(min(every, ticks - done))
            rows.append(self.measure() | {name: figure(self) for name, figure in figures.items()})
        return pandas.DataFrame(rows)

    # The state as a whole

    @_locked
    def hash(self) -> int:
        """Return a 64-bit hash of all that a save would hold. It is the same as in C++."""
        return self._session.hash()

    def global_hash(self) -> int:
        """Return a hash that does not depend on handles: the one that a run on MPI gives."""
        return self._session.global_hash()

    @_locked
    def snapshot(self) -> Snapshot:
        """Copy the state in memory, at a cost that follows what changed since the last time."""
        return Snapshot(self._session.snapshot(), self)

    @_locked
    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this world, or of another with the same model and types."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected a Snapshot, not {type(snapshot).__name__}.")
        self._require_no_system("restore")
        if snapshot._origin is not self._origin:
            raise Error("the snapshot is of another model or file, which has other types.")
        for name, fields in snapshot._definitions.items():
            if self._definitions.known.get(name) != fields:
                raise Error(f"this world must first define {name} as the snapshot's world did.")
        self._session.restore(snapshot._state)
        self.dt = snapshot._dt

    @_locked
    def save(self, path: Path) -> None:
        """Write the state to a file: JSON for .json, SQLite for .sqlite, and otherwise binary."""
        self._session.save(path_argument(path))

    @_locked
    def load(
        self,
        path: Path,
        *,
        tick: int | None = None,
        max_bytes: int = MAX_BYTES,
        max_slots: int = MAX_SLOTS,
    ) -> None:
        """Replace the state with a file's, whose types this world must have. See `inlay.open`."""
        self._require_no_system("load")
        self._session.load(*file_arguments(path, tick, max_bytes, max_slots))
        self._take_saved_dt()

    def _take_saved_dt(self) -> None:
        if self.tick > 0 and _is_valid_dt(seconds := self.resource("inlay::Time.dt")):
            self.dt = seconds

    @_locked
    def _measured_names(self) -> list[str]:
        return ["tick", *self._session.measured_names()]

    def _part(self, name: str) -> Part:
        if type_name(name) not in self._parts:
            part = component_part(*self._session.leaves(name))
            self._parts[name] = self._parts.setdefault(part.name, part)
        return self._parts[name]

    def _distinct_parts(self, names: Iterable[str]) -> list[Part]:
        parts: dict[str, Part] = {}
        for part in map(self._part, names):
            if part.name in parts:
                raise Error(f"{part.name} is listed twice.")
            parts[part.name] = part
        return list(parts.values())

    def _chosen_parts(self, names: Iterable[str]) -> list[Part]:
        """Return the components that are named, whole or by some of their fields."""
        whole: list[str] = []
        fields: dict[Part, list[str]] = {}
        for name in names:
            component, dot, field = type_name(name).partition(".")
            if not dot or self._part(component) not in fields:
                whole.append(component)
            if dot:
                fields.setdefault(self._part(component), []).append(field)
        parts = self._distinct_parts(whole)
        return [part.with_fields(fields[part]) if part in fields else part for part in parts]

    def _select(self, components: Iterable[str], without: Names) -> Selection:
        excluded = self._distinct_parts(name_list(without))
        return Selection(self._session, self._chosen_parts(components), excluded)

    @_locked
    def _run_some(self, ticks: int) -> int:
        self._require_no_system("run")
        has_model = hasattr(self._origin, "create")
        if not self._systems and not has_model:
            raise Error("this world has no systems. Add one, or open the file with its model.")
        at_once = 1 if self._systems else ticks
        try:
            for system in list(self._systems.values()):
                self._running = system
                system.run(self._session)
        finally:
            self._running = None
        return self._session.run(at_once, self._dt, self._threads)

    @staticmethod
    def _require_components(parts: Sequence[Part], call: str) -> None:
        if not parts:
            raise TypeError(f'name the components, as in {call}(table, "Position").')

    def _require_no_system(self, call: str) -> None:
        if self._running is not None:
            raise Error(f'the system "{self._running.name}" cannot call {call}.')

    def _require_not_handed_out(self, component: str) -> None:
        if self._running is not None and component in self._running.writes:
            raise Error(self._running.would_overwrite(component))


def open(
    path: Path, *, tick: int | None = None, max_bytes: int = MAX_BYTES, max_slots: int = MAX_SLOTS
) -> World:
    """Open a save of any format, or a recording, without the code of the program that wrote it.

    For a recording, `tick` is one of its `keyframes`, and by default the last. The file's values
    may take `max_bytes` of memory, and it may have `max_slots` entities, living or dead.
    """
    session = _native._open(*file_arguments(path, tick, max_bytes, max_slots))
    world = World._of(session, origin=object(), dt=1.0)
    world._has_read_only_links = bool(world.relations())
    world._take_saved_dt()
    return world
