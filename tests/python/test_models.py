"""C++ models that Python drives."""

import pickle

import numpy as np
import pandas as pd
import pytest
import zoo

import inlay
from inlay.demos import economy, flock


def test_settings_are_keywords_with_defaults():
    assert zoo.defaults() == {"animals": 0, "fails": False}
    world = economy.create(agents=500, parameters={"rent": 5})
    assert len(world) == 500
    assert world.resource("Parameters") == economy.defaults()["parameters"] | {"rent": 5}
    assert pickle.loads(pickle.dumps(economy.create)) is economy.create


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (zoo, {"animal": 3}, 'animal.*"animals"'),
        (zoo, {"animals": 70000}, "animals.*70000"),
        (zoo, {"fails": True}, r"the set-up failed: \\xff"),
        (economy, {"parameters": {"quit_chance": 2}}, "quit_chance"),
        (economy, {"agents": 0}, "agents"),
        (economy, {"agents": 2**32 - 1}, "agents"),
        (flock, {"birds": 2**32 - 1}, "birds"),
        (flock, {"area_per_bird": -1}, "area_per_bird"),
    ],
)
def test_bad_settings_are_named(model, settings, message):
    with pytest.raises(inlay.Error, match=message):
        model.create(**settings)


def test_a_series_has_the_models_figures_and_the_users(world):
    series = world.collect(5, every=2, first=lambda own: own.to_numpy("Position")["x"][0])
    expected = {"tick": [2, 4, 5], "sum_x": [15, 20, 22.5], "first": [1, 2, 2.5]}
    assert series.to_dict("list") == expected
    world.dt = 2
    world.run()
    assert world.measure() == {"tick": 6, "sum_x": 32.5}


def test_an_error_in_a_tick_reaches_python_and_the_world_goes_on(world, animals):
    world.threads = 2
    world.set(animals[0], "Velocity", x=-1)
    with pytest.raises(inlay.Error, match="walks backward"):
        world.run(5)
    world.set(animals[0], "Velocity", x=1)
    world.run(2)
    assert world.tick == 2


def test_bad_options_for_a_run_are_named(world, refused):
    with refused("ticks", "-1"):
        world.run(-1)
    with refused("every", "0"):
        world.collect(5, every=0)
    with refused('already has a column "sum_x"'):
        world.collect(5, sum_x=len)
    with refused("threads"):
        world.threads = 10**6
    with refused("dt"):
        world.dt = float("nan")
    with refused("thread", error=AttributeError):
        world.thread = 2


def test_two_modules_may_have_types_of_one_name(world):
    birds = flock.create(birds=10)
    birds.run()
    world.run()
    assert birds.to_numpy("Position").dtype["x"] == np.float64
    assert world.to_numpy("Position").dtype["x"] == np.float32


@pytest.mark.parametrize("threads", [1, 3])
def test_flock_has_the_hash_that_its_program_prints(program, threads):
    printed = program("flock", "--headless", "--agents", 300, "--seed", 4, "--ticks", 5)
    world = flock.create(birds=300, seed=4)
    world.threads = threads
    world.run(5)
    assert f"{world.global_hash():016x}" in printed


def test_economy_has_the_series_and_the_saves_of_its_program(program, tmp_path):
    flags = ["--agents", 500, "--ticks", 6, "--set", "rent=4", "--record", "run.replay"]
    printed = program("economy", "--headless", *flags)
    world = economy.create(agents=500, parameters={"rent": 4})
    series = world.collect(6)
    assert f"{world.hash():016x}" in printed
    written = pd.read_csv(tmp_path / "economy.csv").tail(6)
    assert series["price"].tolist() == written["price_cents"].tolist()

    again = economy.open(tmp_path / "run.replay", tick=0)
    again.run(6)
    assert again.hash() == world.hash()


def test_a_parameter_that_is_out_of_range_stops_the_next_tick():
    world = economy.create(agents=200)
    world.set_resource("Parameters", quit_chance=5)
    wallets = world.to_numpy("Wallet")
    with pytest.raises(inlay.Error, match="quit_chance"):
        world.run()
    assert (world.to_numpy("Wallet") == wallets).all()


@pytest.mark.parametrize(("component", "field"), [("Offer", "price"), ("Firm", "output")])
def test_economy_refuses_to_divide_by_zero(component, field):
    world = economy.create(agents=200)
    world.write({"entity": world.to_numpy(component)["entity"], field: 0}, component)
    with pytest.raises(inlay.Error, match=f"{component}.{field} must be positive"):
        world.run()


def test_a_firm_in_debt_of_goods_delivers_nothing_to_no_orders():
    world = economy.create(agents=200)
    world.sql("UPDATE Wallet SET cash = 0")
    world.sql("UPDATE Firm SET stock = -1000000")
    assert world.collect(1)["sold"].tolist() == [0]


def test_a_module_of_another_release_is_refused(monkeypatch):
    monkeypatch.setattr(zoo, "_interface_version", 0)
    with pytest.raises(ImportError, match="another release"):
        inlay._model.install(zoo, None)
