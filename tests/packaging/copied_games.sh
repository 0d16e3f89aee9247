#!/bin/bash
# usage: copied_games.sh CXX INLAY_BUILD_DIR
# Copies the starter and bomber out of the checkout, builds them on an installed Inlay, and runs them.
# thorough.sh builds both with Inlay from a git URL, and compiles every file.
built=$(realpath "$2")
source "$(dirname "$0")/consumer.sh"
source "$here/copies.sh"

cmake --install "$built" --prefix prefix >/dev/null
installed=("-DCMAKE_PREFIX_PATH=$work/prefix")

echo "In the checkout, the starter finds Inlay by itself"
cmake -S "$root/starter" -B in_place -G Ninja --log-level=WARNING "-DCMAKE_CXX_COMPILER=$compiler"
ninja -C in_place -t targets all | grep -F libinlay_history >/dev/null || fail "it does not build Inlay"

echo "A copy that cannot find Inlay says what to pass"
copy_game starter
refused "pass -DINLAY_REPOSITORY=" configure_game starter -DCMAKE_DISABLE_FIND_PACKAGE_inlay=ON

echo "A copy of the starter, whose FetchContent takes the installed package"
configure_game starter "${installed[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_inlay=OFF \
  "-DINLAY_REPOSITORY=file://$work/never_cloned" -DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=ALWAYS
ninja -C starter --quiet
starter_works starter

echo "Bomber's folder alone says what is missing"
cp -r "$root/games/bomber" alone
CXX=$compiler refused "needs other folders too" cmake -S alone -B alone/build -G Ninja

echo "A copy of bomber, by find_package"
copy_game bomber
configure_game bomber "${installed[@]}" "-DCMAKE_CXX_COMPILER_LAUNCHER=$here/reuse_object.sh;$built"
ninja -C bomber --quiet
bomber_works bomber
