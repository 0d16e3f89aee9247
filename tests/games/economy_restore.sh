#!/usr/bin/env bash
# Takes economy back from the inspector. Its chart must then be that of a run that went straight there.
source "$(dirname "$0")/inspector.sh"

inspect --agents 200 --screenshot restored.png
pause true
step
earlier=$(tick)
for _ in 1 2 3; do step; done
post restore "{\"tick\": $earlier}"
step
stop_game
run 0 --headless --agents 200 --ticks $((earlier + 1))
cmp restored.png economy.png
