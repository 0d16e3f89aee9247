#!/usr/bin/env bash
here=$(cd "$(dirname "$0")" && pwd)
source "$here/program.sh"

echo "The help lists every flag, and the limit on entities"
run 0 --help
for text in --headless --ticks --entities --seed --screenshot '1 to 10000000'; do says out "$text"; done

echo "A bad flag or value is refused by name"
run 2 --fast
says err "unknown flag '--fast'"
for value in 0 -1 10000001 many 1e3; do
  run 2 --headless --entities "$value"
  says err "--entities.*'$value'"
done

echo "A headless run reports its speed, its vector path and 100,000 baddies"
run 0 --headless --ticks 2
says out '^speed +[0-9]+ ticks a second'
says out '^vector path +(avx2|neon|portable)$'
says out '^entities +1000[0-9]{2} \(100000 baddies\)$'
says out '^ticks +2$'
[[ ! -s err ]] || fail "it wrote to stderr"

echo "With no display, it says so and stops by itself"
run 0 --entities 1
says err 'no display.*running headless'
says out '^ticks +600$'
for driver in offscreen dummy; do
  SDL_VIDEODRIVER=$driver run 0 --entities 1 --ticks 3
  says err 'no display'
done

echo "The same seed gives the same screenshot, and another seed does not"
run 0 --headless --entities 2000 --ticks 50 --seed 5 --screenshot first.png
run 0 --headless --entities 2000 --ticks 50 --seed 5 --screenshot again.png
run 0 --headless --entities 2000 --ticks 50 --seed 6 --screenshot other.png
is_png first.png
cmp -s first.png again.png || fail "one seed gave two pictures"
! cmp -s first.png other.png || fail "two seeds gave one picture"

echo "An unwritable screenshot is refused before the run"
run 1 --headless --ticks 1000000000 --screenshot missing/shot.png
says err "cannot write 'missing/shot.png': No such file"

echo "The sync test passes, and a recording replays with no other flag, even if it was cut short"
run 0 --headless --entities 200 --ticks 40 --sync-test --record game.replay
hash=$(tail -n 1 out)
[[ $hash =~ ^hash\ [0-9a-f]{16}$ ]] || fail "the last line is no hash"
run 0 --replay game.replay
says out "^$hash$"
head -c -100 game.replay >cut.replay
run 0 --headless --replay cut.replay
says err 'cut short after tick 40'
says out "^$hash$"
run 1 --headless --load game.replay
run 2 --replay game.replay --record other.replay

echo "Its entities come from a blueprint file"
sed 's/"300; 360"/"100; 100"/' "$here/../../games/swarm/swarm.xml" >moved.xml
run 0 --headless --entities 1 --ticks 1 --blueprints moved.xml
says out '^player +at 10[01], 10[01]$'
sed -i 's/"100; 100"/"100"/' moved.xml
run 1 --headless --blueprints moved.xml
says err 'moved.xml:[0-9]+: Position'
