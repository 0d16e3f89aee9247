import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import zoo

import inlay
from inlay.demos import flock


@pytest.mark.parametrize("name", ["wörld.inlay", "world.json", "world.SQLite"])
def test_a_save_opens_alone_and_with_its_model(world, animals, tmp_path, name):
    world.link(animals[0], "Likes", animals[1], much=2)
    world.run(3)
    world.save(tmp_path / name)
    opened, resumed = inlay.open(tmp_path / name), zoo.open(str(tmp_path / name))
    assert opened.hash() == resumed.hash() == world.hash()
    assert opened.tick == 3
    assert opened.sources(animals[1], "Likes") == [animals[0]]
    pd.testing.assert_frame_equal(opened.to_pandas("Position"), world.to_pandas("Position"))
    resumed.run(2)
    world.run(2)
    assert resumed.hash() == world.hash()


def test_a_checkpoint_opens_whole(root):
    herd = inlay.open(root / "tests/io/files/herd-1")
    cows = herd.to_pandas("inlay::GlobalId", "Spot").sort_values("low")
    assert cows["low"].tolist() == cows["x"].tolist() == [1, 2, 3, 4, 5, 6]
    assert len(herd) == 12
    assert herd.resource("Weather") == {"sky": "grey"}


def test_the_format_is_told_from_the_contents(root, tmp_path):
    hashes = set()
    for name in ["town-1.inlay", "town-1.json", "town-1.sqlite"]:
        (tmp_path / "save").write_bytes((root / "tests/io/files" / name).read_bytes())
        hashes.add(inlay.open(tmp_path / "save").hash())
    assert len(hashes) == 1


def test_a_recording_opens_at_its_keyframes(root):
    path = root / "tests/history/files/town-1.replay"
    ticks = inlay.keyframes(path)
    assert len(ticks) > 1
    assert [inlay.open(path, tick=tick).tick for tick in ticks] == ticks
    assert inlay.open(path).tick == ticks[-1]
    with pytest.raises(inlay.Error, match=f"keyframe.*{ticks[0]}"):
        inlay.open(path, tick=ticks[0] + 1)


def test_bad_files_are_refused_by_name(world, root, tmp_path, refused):
    good = root / "tests/io/files/town-1.inlay"
    (tmp_path / "cut").write_bytes(good.read_bytes()[:200])
    (tmp_path / "empty").touch()
    for name in ["cut", "empty", "missing", ""]:
        with refused(str(tmp_path / name)):
            inlay.open(tmp_path / name)
        with refused(str(tmp_path / name)):
            world.load(tmp_path / name)
    with refused("no recording"):
        inlay.open(good, tick=0)
    with refused("Raise max_bytes"):
        inlay.open(good, max_bytes=100)
    with refused("town-1.inlay"):
        world.load(good)
    with refused("missing"):
        world.save(tmp_path / "missing" / "world.inlay")


def test_links_that_came_from_a_file_cannot_be_left_dangling(root, refused):
    town = inlay.open(root / "tests/io/files/town-1.inlay")
    (source, target), *_ = town.sql("SELECT source, target FROM Likes").rows
    with refused("links", "its model", of=town):
        town.destroy(target)
    with refused("links", "its model", of=town):
        town.sql("DELETE FROM entities")
    with refused("can only be read", of=town):
        town.unlink(source, "Likes", target)
    with refused("no systems", of=town):
        town.run()


def test_an_opened_world_finds_sources_also_after_a_load(world, animals, tmp_path):
    for count in (2, 3):
        for source in animals[:count]:
            world.link(source, "Likes", animals[4])
        world.set(animals[1], "inlay::Disabled")
        world.save(tmp_path / f"{count}.inlay")
    opened = inlay.open(tmp_path / "2.inlay")
    start = opened.snapshot()
    assert opened.sources(animals[4], "Likes") == animals[:2].tolist()
    assert opened.sources(animals[0], "Likes") == []
    opened.load(tmp_path / "3.inlay")
    assert opened.sources(animals[4], "Likes") == animals[:3].tolist()
    opened.restore(start)
    assert opened.sources(animals[4], "Likes") == animals[:2].tolist()


def test_a_snapshot_goes_back_and_branches(world):
    start = world.snapshot()
    world.run(4)
    later = world.hash()
    branch = zoo.create()
    for each in (world, branch):
        each.restore(start)
        assert each.tick == 0
        each.run(4)
        assert each.hash() == later


def test_a_snapshot_needs_a_world_with_its_types(world, refused):
    with refused("another model"):
        world.restore(flock.create(birds=3).snapshot())
    other = zoo.create()
    other.define("Mood", level=float)
    other.spawn(Mood=None)
    world.define("Mood", level=int)
    with refused("must first define Mood"):
        world.restore(other.snapshot())


def test_pickling_says_what_to_do_instead(world):
    for protocol in (0, pickle.HIGHEST_PROTOCOL):
        for thing in (world, world.snapshot()):
            with pytest.raises(TypeError, match="save"):
                pickle.dumps(thing, protocol)
    with pytest.raises(TypeError, match="snapshot"):
        copy.copy(world)


def test_sql_reads_and_writes(world, animals, refused):
    assert world.sql("SELECT count(*) FROM Position").rows == [(5,)]
    assert world.sql("UPDATE Position SET y = ? WHERE entity = ?", (2.5, animals[1])).changed == 1
    assert world.get(animals[1], "Position.y") == 2.5
    name = "'); DROP TABLE Position; --"
    (born,) = world.sql("INSERT INTO entities (name) VALUES (?)", [name]).spawned
    assert world.name(born) == name
    with refused("Positon", "Position"):
        world.sql("SELECT * FROM Positon")
    with refused("Raise max_bytes"):
        world.sql("SELECT * FROM Position", max_bytes=10)
    with refused("a list or a tuple", error=TypeError):
        world.sql("SELECT ?", "a")


def test_sql_skips_nan_and_its_frames_keep_handles_exact(world, animals):
    world.set(animals[0], "Position", x=np.nan)
    assert world.sql("SELECT avg(x) FROM Position").rows == [(2.5,)]
    frame = world.sql(
        "SELECT ? AS a, 1.5 AS a UNION ALL SELECT NULL, NULL", [2**62 + 1]
    ).to_pandas()
    assert frame.columns.tolist() == ["a", "a"]
    assert frame.iloc[:, 0].tolist() == [2**62 + 1, pd.NA]
    assert frame.iloc[:, 1].dtype == np.float64
