#!/usr/bin/env bash
source "$(dirname "$0")/program.sh"

echo "In one process, the client is granted a ship and refused a station, and its game replays"
run 0 --headless --ticks 150 --sync-test --record game.replay --save game.json --screenshot shot.png
says out '^create a ship: granted$'
says out '^destroy a station: refused: it is not yours$'
says game.json '"BlackBox": \{"hits": [1-9]'
is_png shot.png
hash=$(tail -n 1 out)
run 0 --headless --replay game.replay
says out "^$hash$"
run 0 --headless --ticks 20 --load game.json
says out '^create a ship: granted$'

echo "Over UDP, on loopback, with a token and a pinned key"
host --token sesame
[[ $address == 127.0.0.1:* ]] || fail "it listens on $address"
key=$(sed -n 's/^public key //p' host_out)
run 0 --headless --join "$address" --ticks 30 --token sesame --key "$key"
says out '^create a ship: granted$'
says out '^destroy a station: refused: it is not yours$'
says out '^hash [0-9a-f]{16}$'
run 1 --headless --join "$address" --token barley
says err 'the token is wrong'
run 1 --headless --join "$address" --token sesame --key "$(tr 0-9a-f 1-9a-f0 <<<"$key")"
says err "its key is $key"
run 1 --host "${address#*:}"
says err 'Address already in use'
run 2 --join nowhere
kill "$host"
wait "$host" || true
says host_out '^client 1 left: it chose to$'
says host_out '^hash [0-9a-f]{16}$'
