#!/usr/bin/env bash
source "$(dirname "$0")/program.sh"

echo "The help lists every flag, and the limit on birds"
run 0 --help
for text in --{headless,agents,seed,threads,ticks,save,load,record,replay,screenshot} '1 to 20000000'; do
  says out "$text"
done

echo "A bad flag or value is refused by name"
run 2 --fast
says err "unknown flag '--fast'"
for bad in --agents={0,-1,20000001,many,1e3} --seed=-1 --threads=0 --ticks=0; do
  run 2 --headless "${bad%=*}" "${bad#*=}"
  says err "${bad%=*}.*'${bad#*=}'"
done

echo "A headless run reports its birds, its ticks and its speed, and ends on its hash"
run 0 --headless --ticks 2
says out '^birds +4000$'
says out '^ticks +2$'
says out '^polarisation +0\.0[0-9]{2}$'
says out '^speed +[0-9.]+ ms a tick$'
[[ $(tail -n 1 out) =~ ^hash\ [0-9a-f]{16}$ ]] || fail "the last line is no hash"
[[ ! -s err ]] || fail "it wrote to stderr"

echo "With no display, it says so and stops by itself"
run 0 --agents 1
says err 'no display.*running headless'
says out '^ticks +600$'
says out '^polarisation +1\.000$'

echo "The same seed gives the same screenshot on any number of threads, and another seed does not"
start=(--headless --agents 300 --seed 5)
run 0 "${start[@]}" --ticks 40 --threads 1 --screenshot first.png
hash=$(tail -n 1 out)
run 0 "${start[@]}" --ticks 40 --threads 2 --screenshot again.png
run 0 --headless --agents 300 --seed 6 --ticks 40 --screenshot other.png
is_png first.png
cmp -s first.png again.png || fail "one seed gave two pictures"
! cmp -s first.png other.png || fail "two seeds gave one picture"

echo "A save resumes exactly, the sync test passes, and a recording replays with no other flag"
run 0 "${start[@]}" --ticks 20 --save half.inlay
run 0 --headless --load half.inlay --ticks 20
says out '^birds +300$'
says out "^$hash$"
run 0 "${start[@]}" --ticks 40 --sync-test --record game.replay
run 0 --replay game.replay
says out "^$hash$"

echo "A save or a recording has its own number of birds"
run 2 --headless --agents 10 --load half.inlay
says err '--load excludes --agents'
run 2 --headless --agents 10 --replay game.replay
says err '--replay excludes --agents'

echo "A file that cannot be read or written is refused before the run"
for flag in --load --replay --save --record --screenshot; do
  run 1 --headless --ticks 1000000000 $flag missing/file
  says err 'missing/file.*No such file'
done
