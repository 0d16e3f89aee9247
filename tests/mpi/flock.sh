#!/usr/bin/env bash
# usage: flock.sh FLOCK INLAY_TOOL
source "$(dirname "$0")/environment.sh"
tool=$(realpath "$2")
source "$(dirname "$0")/../games/program.sh"

start=(--headless --agents 1500 --seed 7)
ends_alike() { [[ $(tail -n 1 out) == "$hash" ]] || fail "$1 does not end on $hash"; }

echo "Any number of ranks and threads ends on the hash of one process, and only rank 0 prints"
run 0 "${start[@]}" --ticks 20
hash=$(tail -n 1 out)
for ranks in 1 2 3 4 7; do
  on $ranks 0 "$program" "${start[@]}" --ticks 20 --threads $((1 + ranks % 2))
  ends_alike "$ranks ranks"
  [[ $(grep -c '^birds  *1500$' out) == 1 && ! -s err ]] || fail "$ranks ranks printed something else"
done

echo "A checkpoint resumes on another number of ranks, and in one process; so does a save on ranks"
on 4 0 "$program" "${start[@]}" --ticks 9 --save-every 4 --save checkpoint
saved=$(tail -n 1 out)
on 3 0 "$program" --headless --load checkpoint --until 20
ends_alike "the resumed run"
run 0 --headless --load checkpoint --ticks 5 --save later.inlay
on 2 0 "$program" --headless --load later.inlay --ticks 6 --check
says out '^check +the same'
ends_alike "the run from a save"

echo "The tool reads a checkpoint"
"$tool" info checkpoint >out
says out "^hash +${saved#hash }$"
says out '^inlay::GlobalId +1500 '

echo "What it cannot do is refused once, before the run"
on 2 2 "$program" --headless --agents 40000001
[[ $(grep -c '1 to 40000000' err) == 1 ]] || fail "the limit was not given once"
on 2 1 "$program" --headless --ticks 1000000000 --save later.inlay
says err 'later.inlay: it is a file'
on 2 1 "$program" --headless --record game.replay
says err 'need the whole flock in one process'
