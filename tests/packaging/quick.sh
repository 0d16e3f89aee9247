#!/bin/bash
# usage: quick.sh CXX INLAY_BUILD_DIR
# The ways of using Inlay that need little compiling. thorough.sh has the rest.
built=$(realpath "$2")
source "$(dirname "$0")/consumer.sh"

builds_only_libraries() {
  ! ninja -C "$1" -t commands | grep -E -- "(tests/core|games|bench|examples)/" ||
    fail "$1 builds more than the libraries"
}

echo "An installed package, by CMake and by pkg-config"
cmake --install "$built" --prefix prefix >/dev/null
libraries=$(dirname "$(find "$work/prefix" -name pkgconfig)")
cmake -S "$here" -B package "${flags[@]}" -DWAY=package "-DCMAKE_PREFIX_PATH=$work/prefix"
ninja -C package
works package/consumer
ninja -C package -t commands | grep -c -- -ffp-contract=off >/dev/null ||
  fail "users do not get -ffp-contract=off"
# shellcheck disable=SC2046
"$compiler" -std=c++20 "$here/main.cpp" $(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs inlay)
LD_LIBRARY_PATH=$libraries works ./a.out

echo "add_subdirectory, and the project alone with BUILD_TESTING=OFF"
cmake -S "$here" -B subdirectory "${flags[@]}" -DWAY=subdirectory
builds_only_libraries subdirectory
cmake -S "$root" -B alone "${flags[@]}" -DBUILD_TESTING=OFF
builds_only_libraries alone

echo "The single header, without exceptions or RTTI, where misuse prints its message and aborts"
cmake "-DROOT=$root" -DOUTPUT=single/inlay/inlay.hpp -P "$root/cmake/single_header.cmake"
printf '#define INLAY_IMPLEMENTATION\n#include <inlay/inlay.hpp>\n' >inlay.cpp
"$compiler" -std=c++20 -g -fno-exceptions -fno-rtti -pthread -Wall -Wextra -Wconversion -Wshadow -Werror \
  -Isingle inlay.cpp "$here/main.cpp"
works ./a.out
status=0
./a.out misuse 2>message || status=$?
((status == 134)) || fail "misuse exited with $status, and did not abort"
grep -F 'inlay: get<Health>: entity 0v1 is dead' message || fail "the message is missing"

command -v gdb >/dev/null || exit 0
echo "The printers for gdb"
gdb -q -nx -batch -iex 'set debuginfod enabled off' -x prefix/share/inlay/inlay_gdb.py \
  -ex 'break inlay::World::destroy' -ex run -ex 'print *this' -ex 'print entity' ./a.out 2>&1 | tee shown
grep -qF 'inlay::World of 1 entity = {Health = 1}' shown || fail "gdb does not show the world"
grep -qF '= 0v1' shown || fail "gdb does not show the entity"
