# shellcheck shell=bash
# Sourced by the tests that build a user's project, which get a compiler as their first argument. It
# leaves them in a scratch folder.
set -euo pipefail
compiler=$1
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Inlay's development packages are hidden.
flags=(-G Ninja --no-warn-unused-cli --log-level=WARNING "-DCMAKE_CXX_COMPILER=$compiler" "-DINLAY_DIR=$root")
for package in GTest rapidcheck CLI11 PNG SDL2 EnTT flecs; do
  flags+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done

fail() { echo "FAILED: $*"; exit 1; }

works() { [[ $("$1") == "health 42" ]] || fail "$1"; }

# Makes `source` a git repository of the working tree.
commit_working_tree() {
  git init -q -b main source
  (cd "$root" && git ls-files -z --cached --others --exclude-standard | tar c --null --ignore-failed-read -T -) | tar x -C source
  git -C source add .
  git -C source -c user.name=test -c user.email=test@localhost commit -q -m "The working tree"
}

prints_its_output() {
  cmake "-DPROGRAM=$work/$1" "-DSOURCE=$root/examples/$2.cpp" -P "$root/tests/docs/check_output.cmake"
}

# build_all FOLDER CMAKE_ARGUMENT...
build_all() {
  cmake -S "$here" -B "$1" "${flags[@]}" -DMODULES=ON "${@:2}"
  ninja -C "$1" --quiet
  works "$1/consumer"
  for example in saves sql history network inspector; do prints_its_output "$1/$example" "$example"; done
}
