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
