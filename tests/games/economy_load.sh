#!/usr/bin/env bash
# Runs of economy that go on from a save.
files=$(realpath "$(dirname "$0")/files")
source "$(dirname "$0")/program.sh"

same() { cmp -s "$1" "$2" || fail "$1 differs from $2"; }

run 0 --headless --agents 1000 --ticks 20 --csv whole.csv --save 20.inlay
run 0 --headless --agents 1000 --ticks 10 --save 10.inlay

echo "A loaded run continues the series, and replaces its later rows"
run 0 --headless --load 10.inlay --ticks 10
same economy.csv whole.csv
run 0 --headless --load 10.inlay --ticks 4
same economy.csv <(head -n 15 whole.csv)

echo "It does so after another editor has saved the file, or a run was killed in a row"
{ printf '\xef\xbb\xbf'; head -n 13 whole.csv | sed 's/$/\r/'; printf '13,11x'; } >economy.csv
run 0 --headless --load 10.inlay --ticks 10
same economy.csv whole.csv

echo "A new file has only the new rows"
for _ in 1 2; do run 0 --headless --load 10.inlay --ticks 10 --csv new.csv; done
same new.csv <(sed 2,11d whole.csv)

echo "The series of another run, or any other file, is moved aside and not continued"
run 0 --headless --agents 1000 --ticks 20 --seed 2
cp economy.csv other.csv
run 0 --headless --load 10.inlay --ticks 10
says err "economy.csv has no row that matches the save's tick 10. It is kept as economy.csv.1"
same economy.csv.1 other.csv
same economy.csv new.csv
sed '4s/,/;/' whole.csv >economy.csv
run 0 --headless --load 10.inlay --ticks 10
says err 'economy.csv:4: expected a tick and its figures.* economy.csv.2'
echo 'name,age' >economy.csv
run 0 --headless --load 10.inlay --ticks 10
says err 'economy.csv:1: expected the header'
says economy.csv.3 'name,age'

echo "A save and a series of release 0.1 go on to the numbers that it gave"
cp "$files/economy-0.1.csv" economy.csv
run 0 --headless --load "$files/economy-0.1.inlay" --ticks 195
says economy.csv '^5,1123,100152,0.037037,26378,3,0,0,,,,$'
says economy.csv '^200,1013,97699,[0-9.]+,28906,3,3,3,[0-9]'
[[ $(wc -l <economy.csv) == 201 ]] || fail "the series has not 200 rows"
cp economy.csv upgraded.csv
run 0 --headless --load "$files/economy-0.1.inlay" --ticks 195
same economy.csv upgraded.csv

echo "A recording of release 0.1 replays, with no output or wage bill, and a save of it gains them"
run 0 --headless --replay "$files/economy-0.1.replay" --save replayed.inlay
says out '^hash 99598fcd4cdbd228$'
says economy.csv '^5,1123,100152,[0-9.]+,26378,3,0,0,,,[0-9]+,0\.[0-9]+$'
run 0 --headless --load replayed.inlay --ticks 195
same <(tail -n 195 economy.csv) <(tail -n 195 upgraded.csv)

echo "Each seed that is given, even the default, branches into a future of its own"
for seed in 1 2 3; do
  cp whole.csv "seed$seed.csv"
  run 0 --headless --load 10.inlay --ticks 10 --seed $seed --csv "seed$seed.csv"
  same <(head -n 11 "seed$seed.csv") <(head -n 11 whole.csv)
done
[[ $(tail -qn 1 whole.csv seed?.csv | sort -u | wc -l) == 4 ]] || fail "two futures are the same"

echo "A branch can be repeated, and its recording replays"
run 0 --headless --load 10.inlay --ticks 10 --seed 2 --csv new.csv
same new.csv <(sed 2,11d seed2.csv)
run 0 --headless --load 10.inlay --ticks 10 --seed 2 --set rent=5 --csv new.csv --record branch.replay
run 0 --headless --replay branch.replay
same economy.csv new.csv

echo "A save keeps its parameters, and those that are given replace them"
run 0 --headless --agents 1000 --ticks 10 --set rent=4 --set first_price=900 --save rent.inlay
run 0 --load rent.inlay --set quit_chance=0.5 --list-parameters
says out '^rent = 4$'
says out '^quit_chance = 0.5$'
run 0 --headless --load rent.inlay --ticks 10 --set quit_chance=0.5
says out '^unemployment +[3-9][0-9]\.'

echo "What only a new economy reads may be repeated, but not changed"
run 0 --headless --load rent.inlay --ticks 1 --agents 1000 --set first_price=900
run 1 --headless --load rent.inlay --set first_price=1100
says err 'first_price applies only to a new economy. The save began with 900'
for flag in --agents --entities; do
  run 1 --headless --load rent.inlay $flag 100000
  says err 'apply only to a new economy. rent.inlay has 990 households'
done
