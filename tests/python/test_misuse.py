"""Seeded random calls, none of which may crash. MISUSE_ROUNDS makes the run longer."""

import contextlib
import inspect
import os
import random

import numpy as np
import pandas as pd
import pytest
import zoo

import inlay
from inlay.demos import economy, flock

ROUNDS = int(os.environ.get("MISUSE_ROUNDS", 4))
TYPES = [
    *["Position", "Health", "Frozen", "Species", "Body", "Diary", "Timer", "Unique", "Likes"],
    *[
        "inlay::Disabled",
        "inlay::Time",
        "inlay::Reply",
        "inlay::Name",
        "Diary.friends[0]",
        "Body.x",
    ],
]
FIELDS = ["x", "points", "Species", "corners", "friends", "debts", "prize", "span", "number"]
JUNK = [None, True, 0, -1, 3, 2**31, 2**63, -(2**70), 0.5, np.nan, "", "\0", "\ud800", b"x", {1}]


def anything(dice, entities, depth=0):
    kind = dice.randrange(9 if depth < 2 else 4)
    if kind < 4:
        return dice.choice([JUNK, TYPES, TYPES, entities][kind])
    if kind == 4:
        return [anything(dice, entities, depth + 1) for _ in range(dice.randrange(3))]
    if kind == 5:
        dtype = dice.choice(["?", "i1", ">u8", "f2", "g", "O", "U1", "V3", "M8[s]", "f4,O"])
        return np.zeros(dice.choice([(), (0,), (2,), (2, 2)]), dtype)
    if kind == 6:
        return pd.Series([1, None], dtype=dice.choice(["Int64", "Float64", "category", "string"]))
    table = {name: anything(dice, entities, depth + 1) for name in dice.sample(FIELDS, kind - 6)}
    return table | {"entity": dice.sample(entities, 2)} if depth == 0 else table


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_call_that_raises_changes_nothing(seed):
    dice = random.Random(seed)
    world = zoo.create(animals=8)
    entities = world.to_numpy()["entity"].tolist()
    # These would write files, or run for as long as they are told.
    left_out = {"save", "run", "collect", "spawn_many"}
    calls = [name for name, _ in inspect.getmembers(world, inspect.ismethod) if name[0] != "_"]
    calls = [name for name in calls if name not in left_out] + 8 * ["set", "write", "spawn_many"]
    accepted = 0
    for _ in range(1500):
        call = dice.choice(calls)
        arguments = [anything(dice, entities) for _ in range(dice.randrange(4))]
        options = {}
        if call == "set":
            arguments[:2] = dice.choice(entities), dice.choice(TYPES)
        elif call in ("write", "spawn_many"):
            table = {
                "entity": dice.sample(entities, 2),
                dice.choice(FIELDS): anything(dice, entities, 1),
            }
            arguments = [table, *dice.sample(TYPES[:8], 3)]
            options = {"add" if call == "write" else "defaults": True}
        before = world.hash()
        try:
            getattr(world, call)(*arguments, **options)
            accepted += 1
        except (inlay.Error, TypeError, UnicodeError):
            assert world.hash() == before, (call, arguments)
    assert accepted > 50


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(
    ("model", "settings"), [(economy, {"agents": 300}), (flock, {"birds": 50})]
)
def test_a_demo_survives_any_value_in_its_components(model, settings, seed):
    dice = random.Random(seed)
    extremes = [0, -1, 1, -(2**63), 2**63 - 1, -(2**31), 2**31 - 1, np.nan, np.inf, 1e300, []]
    ticks = 0
    for _ in range(40):
        world = model.create(**settings)
        for _ in range(4):
            component = dice.choice(world.components())
            table = world.to_numpy(component)
            column = {dice.choice(table.dtype.names[1:]): dice.choice(extremes)}
            with contextlib.suppress(inlay.Error):
                world.write({"entity": table["entity"][:: dice.choice([1, 3])]} | column, component)
        with contextlib.suppress(inlay.Error):
            world.collect(4)
        ticks += world.tick
    assert ticks > 0
