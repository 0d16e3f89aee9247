#!/usr/bin/env bash
source "$(dirname "$0")/window.sh"

echo "The second player's own key lays a bomb that loses them the round"
printf '[player 2]\nprimary = B\n' >my.keys
open_game --players 2 --bots 0 --wins 1 --keys my.keys --ticks 420 --record game.replay --screenshot shot.png
xdotool keydown b
wait "$game" || fail "it exited with $?"
xdotool keyup b
says out '^wins +1 0 0 0$'
[[ ! -s err ]] || fail "it wrote to stderr"
is_png shot.png
hash=$(tail -n 1 out)
run 0 --headless --replay game.replay
says out "^$hash$"
