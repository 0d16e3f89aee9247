#!/usr/bin/env bash
source "$(dirname "$0")/window.sh"

echo "A run in a window ends as a headless one does"
run 0 --headless --agents 200 --ticks 120 --screenshot headless.png --record game.replay
hash=$(tail -n 1 out)
open_game --agents 200 --ticks 120 --screenshot shot.png
wait "$game" || fail "it exited with $?"
says out "^$hash$"
[[ ! -s err ]] || fail "it wrote to stderr"
cmp -s shot.png headless.png || fail "the two pictures differ"

echo "P pauses a replay, Home and the full stop seek in it, and Escape quits"
open_game --replay game.replay
xdotool key p sleep 0.5 key Home sleep 0.5 key period sleep 0.5
quit_game
says out '^ticks +1$'
