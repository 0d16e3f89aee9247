#!/usr/bin/env bash
source "$(dirname "$0")/program.sh"

echo "The help lists every flag, and a bad value is refused by name"
run 0 --help
for text in --agents --ticks --seed --threads --headless --csv; do says out "$text"; done
run 2 --agents 99
says err "--agents.*'99'"
run 2 --threads 0
says err "--threads.*'0'"

echo "With no display it runs headless, and writes a row for each tick and a chart"
run 0 --agents 2000 --ticks 20
says err 'no display'
says out '^money +([0-9]+) cents, from \1$'
says economy.csv '^tick,price_cents,wage_cents,unemployment,goods_sold,firms,founded,bankrupt,'
says economy.csv ',output,wage_bill_cents,vacancies,gini$'
[[ $(wc -l <economy.csv) == 21 ]] || fail "the CSV has not 20 rows"
is_png economy.png

echo "Threads change nothing, and the seed does"
for threads in 1 7; do
  run 0 --headless --agents 2000 --ticks 20 --threads $threads --csv other.csv
  cmp -s economy.csv other.csv || fail "$threads threads gave another economy"
done
run 0 --headless --agents 2000 --ticks 20 --seed 2 --csv other.csv
! cmp -s economy.csv other.csv || fail "two seeds gave one economy"

echo "The smallest run works, with a trace and a graph"
run 0 --headless --agents 100 --ticks 1 --trace trace.json --graph graph.dot
says trace.json '"name":"trade"'
says graph.dot 'Wallet: written, then read'

echo "An unwritable file is refused before the run, and a full disk after it"
run 1 --headless --ticks 1000000000 --csv missing/series.csv
says err "cannot write 'missing/series.csv': No such file"
run 1 --headless --agents 100 --ticks 2 --csv /dev/full
says err "cannot write '/dev/full': No space"

echo "The sync test passes"
run 0 --headless --agents 300 --ticks 10 --sync-test
says out '^hash [0-9a-f]{16}$'
