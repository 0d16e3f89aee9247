"""The code of docs/python.md. It writes run.inlay in the working directory."""

from typing import Any

import numpy as np
import numpy.typing as npt

import inlay
from inlay.demos import economy

Rows = npt.NDArray[Any]


def sketch() -> None:
    world = inlay.World(seed=7)
    world.define("Position", x=float, y=float)
    world.define("Health", points=(np.int16, 10))
    world.spawn_many({"x": np.arange(1000), "y": 0}, "Position", "Health", defaults=True)

    @world.system("Position", writes="Position")
    def wander(position: Rows) -> None:
        position["y"] += world.random().normal(size=len(position))

    @world.system("Position", "Health", writes="Health")
    def freeze(position: Rows, health: Rows) -> None:
        health["points"] -= position["x"] >= 900
        world.destroy(health["entity"][health["points"] <= 0])

    series = world.collect(12, every=4, alive=len)
    world.save("run.inlay")
    print(series.to_dict("list"))


def analyse() -> None:
    world = inlay.open("run.inlay")
    positions = world.to_numpy("Position")
    frame = world.to_pandas("Position", "Health")
    print(positions["x"].mean(), list(frame))
    print(world.sql("SELECT count(*) FROM Position WHERE x < ?", [100]).rows)

    frame.loc[frame["x"] < 10, "points"] = 50
    world.write(frame, "Health")
    copies = world.spawn_many(frame.head(3), "Position", "Health")
    print(world.get(copies[0], "Health"))

    ship = world.spawn(Position={"x": 1, "y": 2}, Health=None)
    world.set(ship, "Health", points=3)
    world.set_name(ship, "ship")
    print(world.get(world.find("ship"), "Health.points"))


def drive() -> None:
    world = economy.create(agents=2000, seed=3, parameters={"rent": 4})
    world.run(150)
    before = world.snapshot()
    calm = world.collect(50)
    world.restore(before)
    world.set_resource("Parameters", quit_chance=0.1)
    restless = world.collect(50)
    print(restless["unemployment"].mean() > calm["unemployment"].mean())


sketch()
analyse()
drive()

# Output:
# {'tick': [4, 8, 12], 'alive': [1000, 1000, 900]}
# 449.5 ['entity', 'x', 'y', 'points']
# [(100,)]
# {'points': 50}
# 3
# True
