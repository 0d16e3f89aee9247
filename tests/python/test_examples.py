import ast
import inspect
import io
import re
import subprocess
import sys

import matplotlib.image
import pandas as pd
import pytest
import zoo

import inlay


def output_of(script, folder, *arguments):
    return subprocess.check_output([sys.executable, script, *arguments], cwd=folder, text=True)


def test_the_manuals_code_prints_what_it_says(root, tmp_path):
    script = root / "examples/python/manual.py"
    expected = script.read_text().partition("# Output:\n")[2].replace("# ", "")
    assert output_of(script, tmp_path) == expected


@pytest.mark.slow
def test_the_sweep_finds_that_quitting_raises_unemployment(root, tmp_path):
    printed = output_of(root / "examples/python/sweep.py", tmp_path, "--seeds=2", "--weeks=100")
    means = pd.read_csv(io.StringIO(printed))
    assert len(means) == 4
    assert means["unemployment"].iloc[-1] > 1.5 * means["unemployment"].iloc[0]
    assert matplotlib.image.imread(tmp_path / "sweep.png").std() > 0.05


def test_the_package_has_the_librarys_version(root):
    (version,) = re.findall(r"project\(inlay VERSION (\S+)", (root / "CMakeLists.txt").read_text())
    assert f'\nversion = "{version}"\n' in (root / "pyproject.toml").read_text()


def test_the_stubs_list_what_the_extension_module_has(root):
    stubs = ast.parse((root / "python/inlay/_native.pyi").read_text())
    for stub in stubs.body:
        if isinstance(stub, ast.ClassDef):
            listed = {method.name for method in stub.body if isinstance(method, ast.FunctionDef)}
            assert listed == {name for name in dir(getattr(zoo, stub.name)) if name[0] != "_"}


def test_everything_public_has_a_docstring_and_is_in_the_manual(root):
    manual = (root / "docs/python.md").read_text()
    members = inspect.getmembers(inlay.World) + [(n, getattr(inlay, n)) for n in inlay.__all__]
    public = {name: member for name, member in members if not name.startswith("_")}
    assert [name for name, member in public.items() if not member.__doc__] == []
    assert [name for name in public if name not in manual] == []
