import collections
import json

import numpy as np
import pandas as pd
import pytest

import inlay


def test_components_are_got_set_and_removed(world):
    ship = world.spawn(Position=(1, 2), Frozen=None)
    world.set(ship, "Position", y=5)
    world.set(ship, "Health", {"points": np.uint8(3)})
    world.set(ship, "Health.shielded", np.True_)
    world.set(ship, "Frozen")
    assert world.get(ship, "Position") == {"x": 1, "y": 5}
    assert world.get(ship, "Health") == {"points": 3, "shielded": True}
    assert world.components(ship) == ["Frozen", "Health", "Position"]
    assert world.remove(ship, "Frozen") == 1
    assert not world.has(ship, "Frozen")
    assert world.destroy([ship, ship]) == 1
    assert not world.alive(ship)
    assert world.spawn(Position=None) != ship


@pytest.mark.parametrize(
    "row",
    [
        pd.Series({"y": 2, "x": 1}),
        np.array([(2, 1)], [("y", "f4"), ("x", "i2")])[0],
        collections.namedtuple("Row", "y x")(2, 1),
        np.array([1, 2]),
    ],
)
def test_a_row_with_names_is_matched_by_them(world, row):
    assert world.get(world.spawn(Position=row), "Position") == {"x": 1, "y": 2}


def test_a_handle_is_the_same_integer_everywhere(world, animals):
    friend = int(animals[2])
    diary = {
        "friends": [friend, 0],
        "debts": {friend: 4},
        "rivals": [friend],
        "idol": friend,
        "prize": {"Entity": friend},
        "tiles": [({"first": 1, "second": 2}, friend)],
    }
    writer = world.spawn(Diary=diary | {"rivals": {friend}}, Body={"entity": animals[2]})
    assert world.get(writer, "Diary") == diary | {"title": "", "pages": 0}
    assert world.to_pandas("Diary")[list(diary)].to_dict("records") == [diary]
    assert world.to_numpy("Body")["Body.entity"].tolist() == [friend]
    ((friends, debts),) = world.sql("SELECT friends, debts FROM Diary").rows
    assert (json.loads(friends), json.loads(debts)) == ([friend, None], [[friend, 4]])
    joined = "SELECT x FROM Diary, json_each(friends) JOIN Position ON Position.entity = value"
    assert world.sql(joined).rows == [(2,)]


def test_a_handle_of_a_high_generation_is_negative_as_in_sql(world):
    old = -(2**40) + 7
    holder = world.spawn(Body={"entity": old}, Diary={"friends": [old]})
    assert world.get(holder, "Body.entity") == world.to_numpy("Body")["Body.entity"][0] == old
    assert world.sql("SELECT entity_2, friends FROM Body JOIN Diary USING (entity)").rows == [
        (old, f"[{old}]")
    ]


def test_text_that_is_not_utf8_survives(root):
    town = inlay.open(root / "tests/io/files/town-1.inlay")
    (holder,) = town.to_numpy("Everything")["entity"]
    before = town.hash()
    value = town.get(holder, "Everything")
    assert value["items"][0]["name"].encode(errors="surrogateescape").startswith(b"\xff")
    town.set(holder, "Everything", value)
    assert town.hash() == before


def test_resources(world, refused):
    world.set_resource("Position", x=3)
    world.set_resource("Position.y", 4)
    assert world.resource("Position") == {"x": 3, "y": 4}
    assert world.resources() == ["Census", "Position"]
    with refused("Position.y"):
        world.set_resource("Position", x=9, y="far")
    assert world.remove_resource("Position")
    with refused("Position"):
        world.resource("Position")


def test_names_and_parents(world, animals, refused):
    hen, chick, egg = animals[:3].tolist()
    world.set_name(hen, "slepička")
    world.set_parent(chick, hen)
    world.set_parent(egg, hen)
    assert (world.find("slepička"), world.find("fox"), world.name(hen)) == (hen, 0, "slepička")
    assert (world.children(hen), world.parent(egg), world.parent(hen)) == ([chick, egg], hen, 0)
    with refused(f"entity {hen}"):
        world.set_parent(hen, chick)
    world.set_parent(egg, None)
    world.destroy(hen)
    assert [world.alive(each) for each in (hen, chick, egg)] == [False, False, True]


def test_links(world, animals, refused):
    ann, bob, cat = animals[:3].tolist()
    world.link(ann, "Likes", bob, much=3)
    world.link(ann, "Likes", cat)
    assert (world.targets(ann, "Likes"), world.sources(cat, "Likes")) == ([bob, cat], [ann])
    assert world.find_link(ann, "Likes", bob) == {"much": 3}
    assert world.find_link(bob, "Likes", ann) is None
    assert world.relations() == ["Likes"]
    with refused("Position is not a relation"):
        world.link(ann, "Position", bob)
    with refused("Likes.much"):
        world.link(ann, "Likes", bob, much=2**40)
    assert world.unlink(ann, "Likes", bob)
    world.destroy(cat)
    assert world.targets(ann, "Likes") == []


def test_mistakes_are_named_and_change_nothing(world, animals, refused):
    hen = animals[0]
    with refused("Health.points", "300"):
        world.set(hen, "Health", points=300)
    with refused("Position", '"z"'):
        world.set(hen, "Position", x=9, z=1)
    with refused(f"entity {hen}", "has no Health"):
        world.get(hen, "Health")
    with refused("entity 3 is not alive"):
        world.set(3, "Position", x=1)
    with refused("an entity must be an integer, not float", error=TypeError):
        world.get(float(hen), "Position")
    with refused("an entity must be an integer, not ndarray", error=TypeError):
        world.set(animals, "Frozen")
    with refused("entities in row 1", "1 is not an entity's handle"):
        world.destroy(range(3))
    with refused("entities", "bool"):
        world.destroy(animals > 0)
    with refused("Position", "object"):
        world.spawn(Health=None, Position={"x": object()})
    endless = []
    endless.append(endless)
    with refused("Diary", "200 deep"):
        world.set(hen, "Diary", friends=endless)


def test_code_that_runs_during_a_conversion_may_change_the_world(world, animals, refused):
    class Destroyer:
        def tolist(self):
            world.destroy(animals)
            return 1

    table = {"entity": animals, "x": np.array([Destroyer()] * 5)}
    with pytest.raises(inlay.Error, match="not alive"):
        world.write(table, "Position")
    assert len(world) == 0
