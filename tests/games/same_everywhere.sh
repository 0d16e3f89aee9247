#!/bin/bash
# usage: same_everywhere.sh BIN_FOLDER [SHARED_FOLDER [EMULATOR...]]
# Checks one build's demos against their pinned hashes. The first build to use a shared folder leaves
# saves and recordings there, which every build must open and must itself write byte for byte.
set -euo pipefail
bin=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
shared=${2:-$scratch/shared}
emulator=("${@:3}")
mkdir -p "$shared"
cd "$scratch"

# check GAME TICKS HASH FLAG...: the flags set the game up. If a game's rules change, pin its new hash.
check() {
  local game=$1 ticks=$2 hash=$3 half=$(($2 / 2)) start=("${@:4}" --seed 7) path threads file
  play() { "${emulator[@]}" "$bin/$game" --headless "$@" | tail -n 1; }
  expect() {
    local found
    found=$(play "$@")
    [[ $found == "hash $hash" ]] || { echo "FAILED: $game $* ends on $found, not $hash"; exit 1; }
  }
  for path in avx2 portable; do
    for threads in 1 2 4; do
      INLAY_VECTOR_PATH=$path expect "${start[@]}" --ticks "$ticks" --threads $threads
    done
  done
  expect "${start[@]}" --ticks "$ticks" --record "$game.replay"
  for file in "$game".{inlay,json}; do play "${start[@]}" --ticks $half --save "$file" >/dev/null; done
  for file in "$game".{replay,inlay,json}; do
    [[ -e $shared/$file ]] || cp "$file" "$shared"
    cmp "$file" "$shared/$file"
  done
  for file in "$game".{inlay,json}; do expect --load "$shared/$file" --ticks $half; done
  expect --replay "$shared/$game.replay" --threads 4
  echo "$game: hash $hash"
}

check swarm 160 462cb1c62ede1c88 --entities 600
check economy 40 636b06c5749a25f0 --entities 1500
if [[ -e $bin/flock ]]; then
  check flock 60 42f33ea0d2e69e6a --agents 1500
else
  echo "flock: skipped, since it has not been built"
fi
if [[ -e $bin/bomber ]]; then
  check bomber 2000 294d433d6db0713c --bots 4
else
  echo "bomber: skipped, since it is built only with inlay::net"
fi
