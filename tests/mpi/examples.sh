#!/usr/bin/env bash
# usage: examples.sh PASTURE GOSSIP
source "$(dirname "$0")/environment.sh"
gossip=$(realpath "$2")
expected=$(sed -n '/^\/\/ Output:/,$ s|^// ||p' "$(dirname "$0")/../../examples/mpi/gossip.cpp" | tail -n +2)
source "$(dirname "$0")/../games/program.sh"

echo "The manual's first example prints what it says"
on 3 0 "$gossip"
[[ $(<out) == "$expected" ]] || fail "it does not print '$expected'"

echo "Wolves and sheep both live on, and alike on any number of ranks and across a checkpoint"
on 1 0 "$program" --side 60 --ticks 60
says out '^sheep +[1-9][0-9]+$'
says out '^wolves +[1-9][0-9]*$'
mv out first
for ranks in 2 3 4 7; do
  on $ranks 0 "$program" --side 60 --ticks 60 --threads $((1 + ranks % 2))
  cmp -s first out || fail "$ranks ranks differ from one"
done
on 2 0 "$program" --side 60 --ticks 25 --check --save checkpoint
on 3 0 "$program" --load checkpoint --ticks 35
cmp -s first out || fail "the resumed run differs"
