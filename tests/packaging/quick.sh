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

echo "A dependency that is too old or too new skips its modules, and one that the user builds is used"
mkdir -p odd/enet vendored
echo '#define SQLITE_VERSION "3.31.1"' >odd/sqlite3.h
printf '#define ENET_VERSION_%s\n' 'MAJOR 2' 'MINOR 4' 'PATCH 8' >odd/enet/enet.h
cat >vendor.cmake <<END
add_library(own_pugixml INTERFACE)
target_include_directories(own_pugixml INTERFACE "\$<BUILD_INTERFACE:$work/vendored>")
add_library(pugixml::pugixml ALIAS own_pugixml)
END
echo '#define PUGIXML_VERSION 1140' >vendored/pugixml.hpp
cmake -S "$here" -B versions "${flags[@]}" --log-level=STATUS -DWAY=subdirectory \
  "-DCMAKE_PROJECT_consumer_INCLUDE=$work/vendor.cmake" \
  "-DINLAY_sqlite_INCLUDE=$work/odd" "-DINLAY_enet_INCLUDE=$work/odd" >said
grep 'sqlite in .* is 3.31.1, and Inlay needs at least 3.38 .*: skipping inlay::sql' said || fail "old SQLite"
grep 'enet in .* is 2.4.8, .* less than 1.4: skipping inlay::net' said || fail "new ENet"
ninja -C versions -t commands inlay_history | grep -c "$work/vendored" >/dev/null || fail "the user's pugixml"
! ninja -C versions -t targets all | grep -E 'libinlay_(sql|net|inspect)' || fail "a skipped module is built"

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
