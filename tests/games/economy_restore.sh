#!/usr/bin/env bash
# Takes economy back from the inspector. Its series and its chart must then be those of a run that
# went straight there.
source "$(dirname "$0")/inspector.sh"

# go_back STEPS: goes back three ticks, runs this many, and stops.
go_back() {
  local earlier i
  inspect --agents 200 --csv restored.csv --screenshot restored.png
  pause true
  step
  earlier=$(tick)
  for _ in 1 2 3; do step; done
  post restore "{\"tick\": $earlier}"
  for ((i = 0; i < $1; ++i)); do step; done
  stop_game
  run 0 --headless --agents 200 --ticks $((earlier + $1))
  cmp restored.csv economy.csv
  cmp restored.png economy.png
}

go_back 0
go_back 1
go_back 5
