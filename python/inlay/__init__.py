"""Drive an Inlay model, and analyse it, in NumPy and pandas.

An entity is an integer, its handle, and 0 is none. Whatever a call returns is a copy.

    world = inlay.open("run.inlay")
    positions = world.to_numpy("Position")
    frame = world.to_pandas("Position", "Health")
    world.sql("SELECT count(*) FROM Position").rows
"""

from ._errors import Error
from ._files import keyframes
from ._sql import SqlResult
from ._world import Snapshot, World, open

__all__ = ["Error", "Snapshot", "SqlResult", "World", "keyframes", "open"]
