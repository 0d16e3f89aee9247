#!/usr/bin/env bash
# Pauses a host of space from the inspector.
source "$(dirname "$0")/inspector.sh"

has_pilots() { (($(api 'entities?with=Pilot' | field total) == $1)); }
step_to_a_ship() { step && has_pilots 1; }

echo "A paused server admits a client"
inspect --host 0
pause true
paused_at=$(tick)
timeout 100 "$program" --headless --join "$(sed -n 's/^listening on //p' game_out)" --ticks 3000 \
  >out 2>err &
client=$!
started+=("$client")
eventually grep -q '^client 1 joined' game_out
(($(tick) == paused_at)) || fail "it did not stay paused"

echo "A step carries out the client's request"
eventually step_to_a_ship
eventually grep -q '^create a ship: granted$' out
with_ship=$(tick)

echo "The ship of a client that has left goes again after a restore"
kill "$client"
eventually grep -q '^client 1 left' game_out
step
has_pilots 0 || fail "the ship outlasted its client"
post restore "{\"tick\": $with_ship}"
has_pilots 1 || fail "the restore did not go back"
step
has_pilots 0 || fail "the restored ship stayed"
stop_game
