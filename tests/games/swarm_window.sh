#!/usr/bin/env bash
# Plays in a real window, on a display of its own.
source "$(dirname "$0")/program.sh"

if ! command -v Xvfb >/dev/null || ! command -v xdotool >/dev/null; then
  echo "Skipped: it needs Xvfb and xdotool"
  exit 77
fi

mkfifo display
Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1280x720x24 3>display 2>/dev/null &
started+=($!)
read -r -t 30 number <display
export DISPLAY=:$number
# Mesa is slow here, and X11's libraries keep memory that a leak check would report.
export SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 ASAN_OPTIONS=detect_leaks=0

# play KEY...: holds the keys for most of 240 ticks, with a swarm too small to matter.
play() {
  timeout 60 "$program" --entities 1 --ticks 240 >out 2>err &
  local game=$!
  started+=("$game")
  timeout 30 xdotool search --sync --onlyvisible --name 'Inlay swarm' windowfocus --sync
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

echo "Escape quits, and the screenshot is saved"
timeout 60 "$program" --entities 1 --screenshot shot.png >out 2>err &
game=$!
started+=("$game")
while kill -0 "$game" 2>/dev/null; do xdotool sleep 0.3 key Escape; done
wait "$game" || fail "it exited with $?"
is_png shot.png
