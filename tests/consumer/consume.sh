#!/bin/bash
# usage: consume.sh CXX INLAY_BUILD_DIR
# Builds a user's project in each of the three ways, with Inlay's development packages hidden.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags=(-G Ninja --no-warn-unused-cli "-DCMAKE_CXX_COMPILER=$1" "-DINLAY_DIR=$root")
for package in GTest rapidcheck CLI11 PNG SDL2 EnTT flecs TBB; do
  flags+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done
fail() { echo "FAILED: $*"; exit 1; }
builds_only_libraries() {
  ! ninja -C "$1" -t commands | grep -E -- "-c $root/(tests/core|games|bench|examples)/" ||
    fail "$1 builds more than the library"
}

echo "An installed package"
cmake --install "$2" --prefix "$work/prefix" >/dev/null
cmake -S "$here" -B "$work/package" "${flags[@]}" -DWAY=package "-DCMAKE_PREFIX_PATH=$work/prefix"
ninja -C "$work/package"
[[ $("$work/package/consumer") == "health 42" ]] || fail "the installed package"
ninja -C "$work/package" -t commands | grep -c -- -ffp-contract=off >/dev/null ||
  fail "users do not get -ffp-contract=off"

echo "FetchContent, without exceptions or RTTI, where misuse prints its message and aborts"
cmake -S "$here" -B "$work/fetch" "${flags[@]}" -DWAY=fetch \
  "-DCMAKE_CXX_FLAGS=-fno-exceptions -fno-rtti"
builds_only_libraries "$work/fetch"
ninja -C "$work/fetch" consumer
[[ $("$work/fetch/consumer") == "health 42" ]] || fail "FetchContent"
status=0
"$work/fetch/consumer" misuse 2>"$work/message" || status=$?
((status == 134)) || fail "misuse exited with $status, and did not abort"
grep -F 'inlay: get<Health>: entity 0v1 is dead' "$work/message" || fail "the message is missing"

# FetchContent ends in add_subdirectory, so these need not compile the library again.
echo "add_subdirectory, and the project alone with BUILD_TESTING=OFF"
cmake -S "$here" -B "$work/subdirectory" "${flags[@]}" -DWAY=subdirectory
builds_only_libraries "$work/subdirectory"
cmake -S "$root" -B "$work/alone" "${flags[@]}" -DBUILD_TESTING=OFF
builds_only_libraries "$work/alone"
