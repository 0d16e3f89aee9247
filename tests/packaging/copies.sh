# shellcheck shell=bash
# Sourced after consumer.sh, by the tests that copy the starter and bomber out of the checkout.

# copy_game NAME: makes the folder "my game" with the `cp` command that docs/games.md gives for it.
copy_game() {
  local command
  command=$(grep -E "^cp -r (.*[ {])?$1[ ,]" "$root/docs/games.md") ||
    fail "docs/games.md has no command that copies $1"
  rm -rf "my game"
  [[ $1 == starter ]] || mkdir "my game"
  (cd "$root" && eval "${command//..\/my_game/\"\$work/my game\"}")
  # Whoever has built the starter in the checkout has a build folder in it.
  rm -rf "my game/build"
}

# configure_game BUILD_FOLDER CMAKE_ARGUMENT...
configure_game() {
  cmake -S "my game" -B "$1" -G Ninja --no-warn-unused-cli --log-level=WARNING \
    "-DCMAKE_CXX_COMPILER=$compiler" -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON "${@:2}"
}

# refused WORDS COMMAND...: the command must fail, and say those words.
refused() {
  ! "${@:2}" >refusal 2>&1 || fail "'${*:2}' succeeded"
  tr -s ' \n' ' ' <refusal | grep -F -- "$1" >/dev/null || { cat refusal; fail "it does not say '$1'"; }
}

# starter_works BUILD_FOLDER
starter_works() { "$root/tests/games/starter_window.sh" "$1/gems"; }

# bomber_works BUILD_FOLDER: a replay checks the world's hash at each tick.
bomber_works() {
  "$1/bin/bomber" --headless --replay "$root/tests/games/files/bomber-0.1.replay"
  "$1/bin/bomber" --headless --ticks 10 --screenshot bomber.png | grep -E '^ticks +10$'
  [[ -s bomber.png ]] || fail "bomber drew nothing"
}
