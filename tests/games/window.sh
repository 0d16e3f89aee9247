# shellcheck shell=bash
# Sourced by the tests that play in a real window. It starts a display of their own.
source "$(dirname "$0")/program.sh"

if ! command -v Xvfb >/dev/null || ! command -v xdotool >/dev/null; then
  echo "Skipped: it needs Xvfb and xdotool"
  exit 77
fi

mkfifo display
Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1280x800x24 3>display 2>/dev/null &
started+=($!)
read -r -t 30 number <display
export DISPLAY=:$number
# Mesa is slow here, and X11's libraries keep memory that a leak check would report.
export SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 ASAN_OPTIONS=detect_leaks=0

# open_game ARGS...: starts the program, as $game, and gives its window the keyboard.
open_game() {
  timeout 100 "$program" "$@" >out 2>err &
  game=$!
  started+=("$game")
  timeout 30 xdotool search --sync --onlyvisible --name '^Inlay ' windowfocus --sync
}

quit_game() {
  while kill -0 "$game" 2>/dev/null; do xdotool sleep 0.3 key Escape; done
  wait "$game" || fail "it exited with $?"
}

# keep_pressing KEY COMMAND...: taps the key until the command succeeds.
keep_pressing() {
  until "${@:2}"; do
    kill -0 "$game" || fail "it ended before '${*:2}'"
    xdotool key "$1" sleep 0.2
  done
}
