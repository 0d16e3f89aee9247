#!/usr/bin/env bash
# usage: failures.sh MPI_TEST
source "$(dirname "$0")/environment.sh"
source "$(dirname "$0")/../games/program.sh"

once() { [[ $(grep -c -- "$1" err) == 1 ]] || fail "'$1' was not printed exactly once"; }

echo "An exception on one rank ends them all, with its message"
on 3 1 "$program" --fault throw
once '^faulty: rank 1: the well ran dry$'
! grep -q 'destroyed its Domain' err || fail "the other ranks complained too"

echo "So it does while the others wait in an MPI call of their own"
on 2 failure "$program" --fault throw-past-barrier
once '^faulty: rank 1: the well ran dry$'

echo "A rank that returns early leaves none waiting"
on 2 1 "$program" --fault return
once '^faulty: rank 0 called exchange, but rank 1 destroyed its Domain'

echo "After a rank is killed while it writes a checkpoint, the run resumes from the one before"
on 1 0 "$program" --fault none
hash=$(tail -n 1 out)
rm -r checkpoint
on 3 failure "$program" --fault kill
[[ -e checkpoint/2-resources.inlay && ! -e checkpoint/3-resources.inlay ]] || fail "it was not killed in the third"
on 2 0 "$program" --fault resume
says out '^resumed at tick 8$'
says out "^$hash$"
[[ $(find checkpoint -name '*-resources.inlay' | wc -l) == 1 ]] || fail "old files were left"
