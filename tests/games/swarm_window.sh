#!/usr/bin/env bash
source "$(dirname "$0")/window.sh"

# play KEY...: holds the keys for most of 240 ticks, with a swarm too small to matter.
play() {
  open_game --entities 1 --ticks 240
  xdotool keydown "$@"
  wait "$game" || fail "it exited with $?"
  xdotool keyup "$@"
  says out '^ticks +240$'
  [[ ! -s err ]] || fail "it wrote to stderr"
}

echo "Either set of keys takes the player to a corner of the island"
play a w
says out '^player +at (4|5)[0-9], (4|5)[0-9]$'
play Left Down
says out '^player +at (4|5)[0-9], 6(6|7)[0-9]$'

echo "Holding R rewinds, Escape quits, and the recording replays what is left"
open_game --entities 1 --screenshot shot.png --record game.replay
xdotool keydown a sleep 0.5 keyup a keydown r sleep 3
quit_game
xdotool keyup r
is_png shot.png
says out '^player +at 300, 360$'
hash=$(tail -n 1 out)
run 0 --headless --replay game.replay
says out "^$hash$"
