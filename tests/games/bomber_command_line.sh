#!/usr/bin/env bash
source "$(dirname "$0")/program.sh"

echo "A replay needs no other flag, not even the map"
printf '\xef\xbb\xbf#######\r\n#1.?.2#\r\n#.+.+.#\r\n#######\r\n' >small.map
run 0 --headless --bots 2 --seed 3 --ticks 300 --map small.map --record game.replay --screenshot shot.png
is_png shot.png
hash=$(tail -n 1 out)
rm small.map
run 0 --replay game.replay
says out "^$hash$"

echo "Bad files give their line and cause"
printf '####\n#1x#\n' >bad.map
run 1 --headless --map bad.map
says err "bad.map:2: tile 3, 'x',"
printf '[player 1]\njump = W\n' >bad.keys
run 1 --headless --keys bad.keys
says err 'bad.keys:2: "jump" is not an action'
run 1 --headless --players 3 --bots 2
says err '2 to 4'

echo "Two processes finish an online match on equal hashes, and so does its recording"
host --headless --bots 1 --ticks 260 --record online.replay
run 0 --headless --join "$address"
wait "$host" || fail "the host exited with $?"
says out '^ticks +260$'
hash=$(tail -n 1 out)
says host_out "^$hash$"
run 0 --headless --replay online.replay
says out "^$hash$"
