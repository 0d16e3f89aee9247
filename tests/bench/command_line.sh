#!/usr/bin/env bash
# usage: command_line.sh BENCH BENCH_WITH_A_WRONG_SIDE
wrong=$(realpath "$2")
source "$(dirname "$0")/../games/program.sh"

echo "Every side does the same work in every scenario"
run 0 --quick
says out '^frame: '
says out '^  arrays '
says out '^  checksum +[0-9a-f]{8}'
run 0 --quick small
says out '^small: '

echo "Bad arguments are refused by name"
run 0 --help
says out 'snapshot-all'
run 2 --entities 5x
says err '--entities.*"5x"'
run 2 farme
says err 'farme'

echo "It draws a chart"
run 0 --quick dense --chart chart.svg
says chart.svg '</svg>'
run 1 --quick dense --chart missing/chart.svg

echo "A side that skips work fails the run"
program=$wrong
run 1 --quick
says err 'checksum mismatch in visit'
