#!/bin/bash
# usage: thorough.sh CXX
# Builds and runs a program for each module, with Inlay from a git URL, from an install whose build
# is gone, from a Debian package, and through pkg-config. Also builds copies of the games.
source "$(dirname "$0")/consumer.sh"
source "$here/copies.sh"

commit_working_tree

echo "FetchContent"
build_all fetch -DWAY=fetch "-DINLAY_URL=file://$work/source"

# They take turns in one build folder, so that Inlay is compiled once.
echo "Copies of bomber and of the starter, by FetchContent"
copy_game bomber
configure_game copies "-DINLAY_REPOSITORY=file://$work/source"
ninja -C copies --quiet
bomber_works copies
"$root/tests/games/bomber_window.sh" copies/bin/bomber
copy_game starter
for modules in "io;history;sql;inspect" "io;history"; do
  configure_game copies "-DINLAY_MODULES=$modules"
  ninja -C copies --quiet
  starter_works copies
done

echo "Shared libraries, installed"
cmake -S source -B build "${flags[@]}" -DBUILD_TESTING=OFF -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=None
ninja -C build --quiet
cmake --install build --prefix prefix >/dev/null
# The same objects serve the static libraries.
cmake -S source -B build -DBUILD_SHARED_LIBS=OFF --log-level=WARNING
ninja -C build --quiet
(cd build && cpack -B "$work/packages" >/dev/null)
rm -rf build source
build_all installed -DWAY=package "-DCMAKE_PREFIX_PATH=$work/prefix"

echo "Static libraries, from a Debian package"
dpkg-deb -x packages/libinlay-dev_*.deb unpacked
build_all packed -DWAY=package "-DCMAKE_PREFIX_PATH=$work/unpacked/usr"

echo "pkg-config"
export PKG_CONFIG_PATH=$(find "$work/unpacked" -name pkgconfig)
for pair in saves:io sql:sql history:history network:net inspector:inspect; do
  example=${pair%:*}
  # shellcheck disable=SC2046
  "$compiler" -std=c++20 "$root/examples/$example.cpp" $(pkg-config --cflags --libs "inlay-${pair#*:}")
  prints_its_output a.out "$example"
done
