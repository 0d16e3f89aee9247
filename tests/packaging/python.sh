#!/bin/bash
# usage: python.sh CXX PYTHON
# Builds a wheel from a git URL and installs it. Then runs the Python tests on that, with their model
# built in a user's project. PYTHON has scikit-build-core, pybind11 and all that the tests import.
source "$(dirname "$0")/consumer.sh"
commit_working_tree
"$2" -m venv --system-site-packages venv
python=$work/venv/bin/python

echo "A wheel, from a git URL"
CXX=$compiler "$python" -m pip wheel -q --no-build-isolation --no-index --no-deps -w dist "git+file://$work/source"
"$python" -m pip install -q --no-index dist/inlay-*.whl

# test_model FOLDER CMAKE_ARGUMENT...
test_model() {
  cmake -S "$here" -B "$1" "${flags[@]}" -DPYTHON=ON "-DPython_EXECUTABLE=$python" "${@:2}"
  ninja -C "$1" --quiet zoo
  PYTHONPATH=$work/$1 "$python" -B -m pytest -q -p no:cacheprovider "$root/tests/python"
}

echo "A model, with Inlay as a subdirectory"
test_model subdirectory -DWAY=subdirectory "-DINLAY_MODULES=io;sql;history" -DINLAY_INSTALL=ON

echo "A model, with Inlay installed"
cmake --install subdirectory --prefix prefix >/dev/null
test_model package -DWAY=package "-DCMAKE_PREFIX_PATH=$work/prefix"
