# shellcheck shell=bash
# Sourced by the tests that use a demo through the inspector's API.
source "$(dirname "$0")/program.sh"

command -v curl >/dev/null || { echo "Skipped: it needs curl"; exit 77; }

# inspect ARGS...: starts the program with no window and with an inspector, as $game, writing to the
# file game_out.
inspect() {
  : >game_out
  timeout 100 "$program" --headless --inspect 0 "$@" >>game_out 2>&1 &
  game=$!
  started+=("$game")
  eventually grep -q '^inspector at' game_out
  url=$(sed -n 's/^inspector at //p' game_out)
}

# eventually COMMAND...: repeats the command until it succeeds, as long as the game runs.
eventually() {
  until "$@"; do
    kill -0 "$game" 2>/dev/null || { cat game_out; fail "the game ended before '$*'"; }
    sleep 0.05
  done
}

# api ROUTE [JSON]: prints the answer to a GET or, with a body, to a POST.
api() {
  curl -sS --fail --noproxy '*' -H "Authorization: Bearer ${url#*token=}" ${2:+-d "$2"} \
    "${url%%/\?*}/api/$1" || { cat game_out; fail "'$*' failed"; } >&2
}

# field NAME: prints each value of that name, a string or a number, in the JSON on stdin.
field() { grep -oP "\"$1\": ?\"?\\K[^\",}]+" || true; }

tick() { api status | field tick; }
post() { api "$@" >/dev/null; }
pause() { post pause "{\"paused\": $1}"; }
step() { post step '{}'; }

# stop_game: interrupts the game, which must then end well.
stop_game() {
  kill "$game"
  wait "$game" || { cat game_out; fail "the game exited with $?"; }
}
