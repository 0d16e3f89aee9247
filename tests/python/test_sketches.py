"""Components and systems that Python defines."""

import enum

import numpy as np
import pytest

import inlay


def diffusion(seed):
    world = inlay.World(seed=seed)
    world.define("Place", x=float)
    world.spawn_many(50, "Place")

    @world.system("Place", writes="Place")
    def wander(place):
        place["x"] += world.random().normal(0, world.dt, len(place))

    return world


def test_fields_take_the_types_of_python_numpy_and_inlay():
    world = inlay.World()
    world.define("Pair", a=np.uint8, b=("float32", 1.5))
    world.define(
        "All",
        name=str,
        n=int,
        on=(bool, True),
        who="Entity",
        pairs="array<Pair, 2>",
        v="vector<int8>",
    )
    pair = [("a", "u1"), ("b", "f4")]
    fields = [
        ("name", "O"),
        ("n", "i8"),
        ("on", "?"),
        ("who", "i8"),
        ("pairs", pair, 2),
        ("v", "O"),
    ]
    assert world.to_numpy("All").dtype == np.dtype([("entity", "i8"), *fields])
    assert world.get(world.spawn(All=None), "All.pairs[1]") == {"a": 0, "b": 1.5}


def test_an_int_enum_makes_an_enum_field(tmp_path):
    Status = enum.IntEnum("Status", ["well", "ill", "immune"])
    Sense = enum.IntFlag("Sense", ["sight", "smell"])
    world = inlay.World()
    for _ in range(2):  # As a notebook's cell may be
        world.define("Person", status=Status, senses=Sense)
    world.spawn_many({"status": ["ill", "well"], "senses": [3, 0]}, "Person")
    world.spawn(Person={"senses": Sense.smell})
    assert (world.to_numpy("Person")["status"] == Status.well).tolist() == [False, True, True]
    with pytest.raises(inlay.Error, match="0 is no value of Status"):
        world.spawn_many({"status": [0], "senses": 0}, "Person")
    world.save(tmp_path / "people.inlay")
    frame = inlay.open(tmp_path / "people.inlay").to_pandas("Person")
    assert frame["status"].tolist() == ["ill", "well", "well"]
    assert frame["senses"].tolist() == ["sight|smell", "Sense(0)", "smell"]


def test_a_system_may_take_only_some_fields(world, animals):
    world.set(animals[0], "Diary", title="mine", pages=1)

    @world.system("Diary.pages", writes="Diary")
    def write(diary):
        assert diary.dtype.names == ("entity", "pages")
        diary["pages"] += 1

    world.run(2)
    assert world.to_numpy("diary.pages", "Diary.Title")[["title", "pages"]].tolist() == [
        ("mine", 3)
    ]


def test_a_systems_name_is_taken_once(world, refused):
    calls = []
    world.system()(lambda: calls.append(1))
    with refused('already a system called "<lambda>"'):
        world.system()(lambda: calls.append(2))
    world.system(name="other")(lambda: calls.append(3))
    world.run()
    assert calls == [1, 3]


def test_a_load_says_to_define_what_it_lacks(world, tmp_path, refused):
    diffusion(seed=1).save(tmp_path / "places.inlay")
    with refused("Place", "define it again"):
        world.load(tmp_path / "places.inlay")


def test_bad_definitions_are_named(world, refused):
    with refused("Cell.x", "8 bits", "8 bytes"):
        world.define("Cell", x="i8")
    with refused("Cell", "float16"):
        world.define("Cell", x=np.float16)
    with refused("Cell.x", "(float, 1.5)", error=TypeError):
        world.define("Cell", x=1.5)
    with refused("Cell", "300"):
        world.define("Cell", x=("uint8", 300))
    with refused("Position"):
        world.define("Position", x=float)


def test_a_sketch_resumes_exactly_from_a_snapshot_or_a_save(tmp_path):
    world = diffusion(seed=1)
    world.dt = 0.1
    world.run(3)
    middle = world.snapshot()
    world.save(tmp_path / "middle.inlay")
    world.run(3)
    end = world.hash()

    other = diffusion(seed=2)
    other.run(6)
    assert other.hash() != end
    for go_back in (lambda: other.restore(middle), lambda: other.load(tmp_path / "middle.inlay")):
        other.dt = 1
        go_back()
        other.run(3)
        assert other.hash() == end


def test_systems_run_in_order_before_a_cpp_step(world, animals):
    world.define("Sleepy")
    world.set(animals[1], "Sleepy")
    world.set(animals[2], "inlay::Disabled")
    seen = []

    @world.system("Position", "Velocity", writes="Velocity", without="Sleepy")
    def hurry(position, velocity):
        velocity["x"] = 2 * position["x"]

    @world.system("Sleepy", "Position")
    def watch(position):
        seen.append((world.tick, position["x"].tolist()))

    world.run(2)
    assert seen == [(0, [1]), (1, [1.5])]
    assert world.to_numpy("Position")["x"].tolist() == [0, 2, 2, 12, 16]
    assert world.remove_system("watch")
    world.run()
    assert len(seen) == 2


def test_a_system_may_spawn_and_destroy(world):
    @world.system("Position", writes="Position")
    def breed(position):
        position["y"] += 1
        world.destroy(position["entity"][position["x"] >= 3])
        world.remove(position["entity"][0], "Position")
        world.spawn_many({"x": [-1], "y": [-1]}, "Position")

    world.run()
    assert world.to_numpy("Position")["y"].tolist() == [1, 1, -1]


def test_an_array_that_is_kept_is_only_a_copy(world):
    kept = []
    world.system("Position", writes="Position")(kept.append)
    world.run()
    world.destroy(kept[0]["entity"])
    kept[0]["x"] += 1
    assert kept[0]["x"].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda world, position, species: position["x"] + 1, ["returned a value"]),
        (lambda world, position, species: position["entity"].fill(0), ["changed the entities"]),
        (lambda world, position, species: species["Species"].fill(9), ["9 is no value of Species"]),
        (lambda world, position, species: world.write(position, "Position"), ["overwrite"]),
        (lambda world, p, species: world.set(p["entity"][0], "position.x", 1), ["overwrite"]),
        (lambda world, position, species: world.sql("UPDATE Position SET x = 1"), ["overwrite"]),
        (lambda world, position, species: world.run(), ["cannot call run"]),
        (lambda world, position, species: world.restore(world.snapshot()), ["cannot call restore"]),
    ],
)
def test_a_system_that_goes_wrong_writes_nothing(world, animals, refused, mistake, words):
    world.write({"entity": animals}, "Species", add=True)

    @world.system("Position", "Species", writes=["Position", "Species"])
    def faulty(position, species):
        position["y"] += 1
        return mistake(world, position, species)

    with refused(*words):
        world.run()
    world.remove_system("faulty")
    world.run()
    assert world.tick == 1


def test_what_is_not_declared_as_written_is_read_only(world, refused):
    with refused("writes Velocity, but gets no array"):
        world.system("Position", writes="Velocity")

    @world.system("Position")
    def forgetful(position):
        position["x"] += 1

    with refused("read-only", error=ValueError):
        world.run()
