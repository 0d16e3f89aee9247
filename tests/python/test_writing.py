import io

import numpy as np
import pandas as pd
import pytest
import zoo

import inlay


def test_a_csv_file_spawns_whatever_its_letter_case_and_other_columns(world):
    frame = pd.read_csv(
        io.StringIO("id,X, y,Points,shielded,species\n7,1.5,2,3,True,fox\n8,4,5,6,False,Owl")
    )
    born = world.spawn_many(frame, "Position", "Health", "Species", "Frozen")
    assert born.dtype == np.int64
    assert world.to_numpy("Position", "Health", "Species", "Frozen").tolist() == [
        (born[0], 1.5, 2, 3, True, 1),
        (born[1], 4, 5, 6, False, 2),
    ]


def test_a_bulk_spawn_gives_the_world_that_single_spawns_do():
    one_by_one, at_once = zoo.create(animals=200), zoo.create()
    at_once.spawn_many({"Position.x": range(200)}, "Position", "Velocity", defaults=True)
    assert at_once.hash() == one_by_one.hash()


def test_observers_see_the_values_that_were_given(world, animals):
    world.spawn_many({"points": [1, 2], "shielded": False}, "Health")
    world.write({"entity": animals[:2], "points": [100, 200]}, "Health", add=True)
    assert world.resource("Census.points_added") == 303


@pytest.mark.parametrize(
    "table",
    [
        {"x": [1, 3], "y": (2, 4)},
        {"Position": np.array([[1, 2], [3, 4]])},
        {"Position": {"y": [2, 4], "x": [1, 3]}},
        {"Position": pd.DataFrame({"x": [1, 3], "y": [2, 4]})},
        {"x": np.array([3, 0, 1], ">f8")[::-2], "y": pd.array([2, 4], "Int64")},
        np.array([(2, 1), (4, 3)], [("y", "f4"), ("x", "f4")]),
        pd.DataFrame({"Position.x": [1, 3], "Position.y": [2, 4]}, index=[9, 5]),
    ],
)
def test_tables_come_in_many_forms(table):
    world = zoo.create()
    world.spawn_many(table, "Position")
    assert world.to_numpy("Position")[["x", "y"]].tolist() == [(1, 2), (3, 4)]


@pytest.mark.parametrize("export", [inlay.World.to_numpy, inlay.World.to_pandas])
def test_every_type_survives_a_trip_through_a_table(export, root):
    town = inlay.open(root / "tests/io/files/town-1.inlay")
    components = [name for name in town.components() if name != "inlay::Disabled"]

    def contents():
        return repr([town.sql(f'SELECT * FROM "{name}"').rows for name in components])

    before = contents()
    for component in components:
        table = export(town, component)
        town.remove(table["entity"], component)
        town.write(table, component, add=True)
    assert contents() == before


@pytest.mark.parametrize("export", [inlay.World.to_numpy, inlay.World.to_pandas])
def test_a_table_spawns_copies_of_its_rows(export):
    first, second = zoo.create(), zoo.create()
    values = {
        "Body": {"corners": [(1, 2), (3, 4)], "element": "fire|frost", "entity": 1 << 32},
        "Diary": {"title": "é", "debts": {1 << 32: 5}, "idol": 0, "tiles": {(1, 2): 1 << 32}},
        "Timer": {"left": 5, "span": {"low": 3, "high": 4, "owner": "owl"}},
        "Brain": {"bias": 0.1, "weights": np.arange(5000)},
        "Unique": {"number": 7},
        "Species": "fox",
    }
    first.spawn(**values)
    second.spawn_many(export(first, *values), *values)
    assert second.hash() == first.hash()


def test_a_write_changes_only_its_columns_in_any_order_of_rows(world, animals):
    before = world.snapshot()
    world.write({"entity": animals[[4, 0]], "y": [8, 9]}, "Position")
    assert world.to_numpy("Position")[["x", "y"]].tolist() == [
        (0, 9),
        (1, 0),
        (2, 0),
        (3, 0),
        (4, 8),
    ]
    # A snapshot copies back only what was marked as changed.
    world.restore(before)
    assert not world.to_numpy("Position")["y"].any()


def test_a_write_can_add_components(world, animals):
    world.set(animals[0], "Unique", number=1)
    world.write({"entity": animals[:2], "number": [5, 6]}, "Unique", "Frozen", "Health", add=True)
    assert world.to_numpy("Unique", "Frozen", "Health")[["number", "points"]].tolist() == [
        (5, 10),
        (6, 10),
    ]


def test_parts_of_a_type_described_with_as_are_judged_together(world, refused):
    timer = world.spawn(Timer={"span": {"low": 0, "high": 1}})
    world.write({"entity": [timer], "span.low": [5], "span.high": [6]}, "Timer")
    assert world.get(timer, "Timer.span") == {"low": 5, "high": 6, "owner": "hen"}
    with refused("Timer.span", "row 0", "Span"):
        world.write({"entity": [timer], "left": [1], "span.low": [7]}, "Timer")


@pytest.mark.parametrize(
    ("column", "values", "words"),
    [
        ("points", [1, 256], ["Health.points in row 1", "256", "out of range for u8"]),
        ("points", [-1, 1], ["Health.points in row 0", "-1", "out of range"]),
        ("points", [1.0, 1.5], ["Health.points in row 1", "not a whole number"]),
        ("points", [1, np.nan], ["Health.points in row 1", "nan"]),
        ("points", [1, np.inf], ["Health.points in row 1", "inf"]),
        ("points", [1, 2**70], ["Health.points in row 1", "64 bits"]),
        ("points", [1, None], ["Health.points in row 1"]),
        ("points", pd.array([1, None], "Int64"), ["Health.points in row 1"]),
        ("points", ["1", "2"], ["Health.points", "<U1", "u8"]),
        ("points", [True, False], ["Health.points", "bool", "u8"]),
        ("points", np.ma.array([1, 2], mask=[0, 1]), ["Health.points", "masked"]),
        ("points", [[1, 2], [3, 4]], ["Health.points", "shape (2, 2)"]),
        ("points", [1, 2, 3], ["Health.points has 3 rows", "2"]),
        ("shielded", [0, 2], ["Health.shielded in row 1", "neither 0 nor 1"]),
        ("shielded", [0.0, 1.0], ["Health.shielded", "float64", "bool"]),
        ("Body.entity", [0, 7], ["Body.entity in row 1", "7 is not an entity's handle"]),
        ("friends", [[], [-1]], ["Diary.friends in row 1", "-1 is not an entity's handle"]),
        ("y", [1, 1e39], ["Position.y in row 1", "out of range for f32"]),
        ("y", [1j, 2], ["Position.y", "complex"]),
        ("y", np.array([1, 2], "m8[s]"), ["Position.y", "timedelta"]),
        ("serial", [1, 2.0**60], ["Body.serial in row 1", "too large for a float"]),
        ("Body.entity", [1.0, 2.0], ["Body.entity", "float64", "Entity"]),
        ("element", [3, 8], ["Body.element in row 1", "8 is no value of Element"]),
        ("Species", [0, 3], ["Species in row 1", "3 is no value of Species"]),
        ("Species", ["hen", "fix"], ["Species in row 1", "fox"]),
        ("corners", np.zeros((2, 3)), ["Body.corners", "2 values a row"]),
        ("title", ["a", None], ["Diary.title in row 1"]),
        ("title", ["a", b"b"], ["Diary.title in row 1", "bytes"]),
        ("friends", [[], [1.0]], ["Diary.friends in row 1"]),
        ("pionts", [1, 2], ['"pionts" names no field', '"points"']),
    ],
)
def test_a_bad_column_is_named_and_changes_nothing(world, refused, column, values, words):
    components = ["Position", "Health", "Body", "Species", "Diary"]
    table = {"entity": world.spawn_many(2, *components), "x": [5, 6], column: values}
    with refused(*words):
        world.write(table, *components, add=True)
    with refused(*words):
        world.spawn_many(table, *components, defaults=True)


def test_bad_tables_are_named_and_change_nothing(world, animals, refused):
    with refused("no column for Position.y", '"yy"', "defaults=True"):
        world.spawn_many({"x": [1], "yy": [2]}, "Position")
    with refused('"x" could be "Position.x" or "Velocity.x"'):
        world.spawn_many({"x": [1]}, "Position", "Velocity", defaults=True)
    with refused("Position.x is given twice"):
        world.spawn_many({"x": [1], "Position.x": [2], "y": 0}, "Position")
    with refused("number of rows"):
        world.spawn_many({"x": 1, "y": 2}, "Position")
    with refused("different indexes"):
        world.spawn_many({"x": pd.Series([1, 2]), "y": pd.Series([1, 2], [1, 0])}, "Position")
    with refused("Frozen is a tag"):
        world.write({"entity": animals, "Frozen": animals > 0}, "Frozen", add=True)
    with refused("data frame", "not ndarray", error=TypeError):
        world.spawn_many(np.zeros((2, 2)), "Position")
    with refused("name the components", error=TypeError):
        world.spawn_many({"x": [1]})
    with refused("do not fit"):
        world.spawn_many(2**40, "Position")
    with refused('no column "entity"'):
        world.write({"x": [1]}, "Position")
    with refused("no column for any field of Velocity"):
        world.write({"entity": animals, "Position.x": 1}, "Position", "Velocity")


def test_a_write_refuses_entities_that_it_cannot_reach(world, animals, refused):
    world.set(animals[0], "Health")
    with refused(f"entity {animals[1]} in row 1 has no Health", "add=True"):
        world.write({"entity": animals[:2], "x": 7, "points": 1}, "Position", "Health")
    with refused(f"entity {animals[1]} has more than one row"):
        world.write({"entity": animals[[1, 2, 1]], "x": 7}, "Position")
    world.destroy(animals[4])
    with refused(f"entity {animals[4]} in row 4 is not alive"):
        world.write({"entity": animals, "x": 7}, "Position", add=True)


def test_what_pandas_calls_missing_is_an_empty_optional_or_no_entity():
    world = inlay.World()
    kinds = {"real": "f64", "whole": "i64", "text": "str", "who": "Entity"}
    world.define(
        "Gaps", boss="Entity", **{name: f"optional<{kind}>" for name, kind in kinds.items()}
    )
    large = 2**62 + 1
    integers = pd.array([large, None], "Int64")
    table = {
        "boss": integers,
        "real": [1.5, np.nan],
        "whole": integers,
        "text": ["a", np.nan],
        "who": integers,
    }
    world.spawn_many(pd.DataFrame(table), "Gaps")
    rows = [row[1:] for row in world.to_numpy("Gaps").tolist()]
    assert rows == [(large, 1.5, large, "a", large), (0, None, None, None, None)]

    world.spawn(Gaps={"real": np.nan})
    before = world.hash()
    world.write(world.to_pandas("Gaps"), "Gaps")
    assert world.hash() == before


def test_a_gap_in_integers_is_nan_in_a_float(world):
    (first, second) = world.spawn_many({"x": pd.array([4, None], "Int64"), "y": 0}, "Position")
    assert world.get(first, "Position.x") == 4
    assert np.isnan(world.get(second, "Position.x"))


def test_what_sql_gives_can_be_written_back(world, animals):
    world.spawn(Health={"shielded": True}, Body={"entity": animals[0]})
    world.spawn(Health=None, Body=None)
    before = world.hash()
    world.write(world.sql("SELECT * FROM Health").to_pandas(), "Health")
    bodies = world.sql('SELECT entity, entity_2 AS "Body.entity" FROM Body')
    world.write(bodies.to_pandas(), "Body")
    assert world.hash() == before


def test_bools_are_stored_as_zero_or_one():
    odd, clean = zoo.create(), zoo.create()
    odd.spawn_many({"shielded": np.uint8([2]).view(bool)}, "Health", defaults=True)
    clean.spawn(Health={"shielded": True})
    assert odd.hash() == clean.hash()


def test_empty_tables_do_nothing(world):
    before = world.hash()
    assert len(world.spawn_many({"x": [], "y": []}, "Position")) == 0
    world.write({"entity": [], "x": []}, "Position")
    assert world.destroy([]) == 0
    assert world.hash() == before
