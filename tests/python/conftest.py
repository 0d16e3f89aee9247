import contextlib
import os
import re
import subprocess
from pathlib import Path

import pytest
import zoo

import inlay


@pytest.fixture
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def world():
    """Five animals with a Position and a Velocity."""
    return zoo.create(animals=5)


@pytest.fixture
def animals(world):
    return world.to_numpy()["entity"]


@pytest.fixture
def refused(world):
    """Expects an error that holds these words, and that the world stays as it was."""

    @contextlib.contextmanager
    def expect(*words, error=inlay.Error, of=world):
        before = of.hash()
        with pytest.raises(error, match=".*".join(map(re.escape, words))):
            yield
        assert of.hash() == before

    return expect


@pytest.fixture
def program(tmp_path):
    """Runs one of the C++ programs in a scratch folder, and returns what it prints."""

    def run(name, *arguments):
        path = Path(os.environ.get("INLAY_PROGRAMS", ""), name)
        if not path.is_file():
            pytest.skip(f"{name} has not been built")
        # A program that is built with a sanitizer brings its own runtime.
        environment = {key: value for key, value in os.environ.items() if key != "LD_PRELOAD"}
        command = [path, *map(str, arguments)]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    return run
