import gc

import numpy as np
import pandas as pd
import pytest
import zoo

import inlay


def test_an_array_has_the_entity_and_then_the_fields(world):
    positions = world.to_numpy("Position")
    assert positions.dtype == np.dtype([("entity", "i8"), ("x", "f4"), ("y", "f4")])
    assert positions["x"].tolist() == [0, 1, 2, 3, 4]
    assert [(int(e),) for e in positions["entity"]] == world.sql("SELECT entity FROM Position").rows


def test_components_are_joined_on_the_entity(world, animals):
    world.set(animals[3], "Health", points=3)
    world.set(animals[1], "Health", shielded=True)
    world.spawn(Health=None)
    expected = pd.DataFrame(
        {
            "entity": animals[[1, 3]],
            "x": np.float32([1, 3]),
            "y": np.float32([0, 0]),
            "points": np.uint8([10, 3]),
            "shielded": [True, False],
        }
    )
    pd.testing.assert_frame_equal(world.to_pandas("Position", "health"), expected)
    pd.testing.assert_frame_equal(pd.DataFrame(world.to_numpy("Position", "Health")), expected)


def test_names_that_clash_get_their_component_as_a_prefix(world):
    names = ("entity", "Position.x", "Position.y", "points", "shielded", "Velocity.x", "Velocity.y")
    assert world.to_numpy("Position", "Health", "Velocity").dtype.names == names
    assert world.to_numpy("Body").dtype.names[-1] == "Body.entity"


def test_tags_choose_rows_and_disabled_entities_count(world, animals):
    world.set(animals[1], "Frozen")
    world.set(animals[2], "inlay::Disabled")
    assert world.to_numpy("Frozen", "Position")["x"].tolist() == [1]
    assert world.to_numpy("Position", without="Frozen")["x"].tolist() == [0, 2, 3, 4]
    assert world.count("Position", without=["Frozen", "inlay::Disabled"]) == 3
    assert world.count("inlay::Disabled") == 1
    assert world.count() == len(world) == 5


def test_nested_fields_are_nested_in_numpy_and_flat_in_pandas(world):
    world.spawn(Body={"corners": [(1, 2), (3, 4)], "serial": 2**64 - 1})
    assert world.to_numpy("Body")["Body.corners"]["y"].tolist() == [[2, 4]]
    frame = world.to_pandas("Body")
    assert frame["Body.corners[1].x"].tolist() == [3]
    assert frame["Body.serial"].tolist() == [2**64 - 1]


def test_enums_are_numbers_in_numpy_and_names_in_pandas(world):
    world.spawn(Species="owl", Body={"element": "fire|storm"})
    world.spawn(Species="hen", Body={"element": "frost"})
    assert world.to_numpy("Species")["Species"].tolist() == [2, 0]
    frame = world.to_pandas("Species", "Body")
    assert frame["Species"].tolist() == ["owl", "hen"]
    assert frame["Species"].cat.categories.tolist() == ["hen", "fox", "owl"]
    assert frame["Body.element"].tolist() == ["fire|storm", "frost"]
    element = world.enum("Body.element")
    assert world.to_numpy("Body.element")["element"][0] == element.fire | element.storm
    assert world.enum("Species").owl == 2


def test_a_type_described_with_as_has_the_columns_that_its_save_has(world, tmp_path):
    world.spawn(Timer={"left": 250, "span": {"low": -1, "high": 8, "owner": "fox"}})
    world.save(tmp_path / "timer.inlay")
    live = world.to_numpy("Timer")
    assert live[["left", "span"]].tolist() == [(250, (-1, 8, 1))]
    assert live.tobytes() == inlay.open(tmp_path / "timer.inlay").to_numpy("Timer").tobytes()


def test_containers_of_equal_length_stay_one_object_a_row(world, animals):
    for animal in animals[:2]:
        world.set(animal, "Diary", friends=animals[3:], title="a")
        world.set(animal, "Brain", bias=2)
    assert world.to_numpy("Diary")["friends"].tolist() == [animals[3:].tolist()] * 2
    assert world.to_pandas("Brain")["weights"].map(len).tolist() == [5000, 5000]


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_scattered_components_are_read_and_written_like_any(share):
    random = np.random.default_rng(1)
    world = zoo.create(animals=9000)
    everyone = world.to_numpy()["entity"]
    chosen = random.permutation(everyone[random.random(len(everyone)) < share])
    world.write({"entity": chosen, "points": chosen % 251}, "Health", add=True)
    world.destroy(everyone[::7])
    rows = world.to_numpy("Position", "Health")
    assert rows["entity"].tolist() == sorted(set(chosen.tolist()) - set(everyone[::7].tolist()))
    assert (rows["points"] == rows["entity"] % 251).all()
    assert (rows["x"] == rows["entity"] - everyone[0]).all()


def test_results_are_copies_that_outlive_the_world():
    world = zoo.create(animals=100)
    positions = world.to_numpy("Position")
    born = world.spawn_many(3, "Health")
    positions["x"] += 1
    assert world.get(positions["entity"][0], "Position.x") == 0
    expected = born.tolist()
    del world
    gc.collect()
    assert positions["x"].sum() == 5050
    assert born.tolist() == expected


def test_an_empty_table_keeps_its_columns(world):
    assert world.to_numpy("Health").dtype.names == ("entity", "points", "shielded")
    frame = world.to_pandas("Diary", "Species", "Timer")
    assert len(frame) == 0
    assert frame["span.low"].dtype == np.int32


def test_mistakes_are_named(world, refused):
    with refused("no type", "Positon", "Position"):
        world.to_numpy("Positon")
    with refused("Position is listed twice"):
        world.to_pandas("Position", "position")
    with refused('Position has no field "z"', "x, y"):
        world.to_numpy("Position.z")
    with refused("Position.x is not an enum"):
        world.enum("Position.x")
    with refused("Likes is a relation"):
        world.to_numpy("Likes")
    with refused("must be a str, not list", error=TypeError):
        world.to_numpy(["Position"])
    world.spawn(Undescribed=None)
    with pytest.raises(inlay.Error, match="has not been described"):
        world.to_numpy("Undescribed")
