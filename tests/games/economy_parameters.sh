#!/usr/bin/env bash
# Economy's parameters, from flags and from a file.
manual=$(realpath "$(dirname "$0")/../../docs/economy.md")
source "$(dirname "$0")/program.sh"

small=(--headless --agents 500 --ticks 10)

echo "The list can be read again, and the manual has each default and range"
run 0 --list-parameters
says out '^# The weekly chance that a worker quits \(0 to 1\)$'
says out '^quit_chance = 0.012$'
cp out defaults.txt
run 0 --list-parameters --parameters defaults.txt
cmp out defaults.txt
while read -r comment && read -r name _ value; do
  [[ $comment =~ ^#\ (.*)\ \((.*)\)$ ]] || fail "no range in '$comment'"
  row="| \`$name\` | $value | ${BASH_REMATCH[2]} | ${BASH_REMATCH[1]} |"
  grep -Fqx -- "$row" "$manual" || fail "the manual lacks '$row'"
done <defaults.txt

echo "A file and flags give the same run, however the file was saved, and flags override it"
run 0 "${small[@]}" --csv default.csv
run 0 "${small[@]}" --set quit_chance=0.05 --set rent=4 --csv flags.csv
! cmp -s default.csv flags.csv || fail "the parameters changed nothing"
printf '\xef\xbb\xbf# A restless town\r\n\r\n\tQuit_Chance = 0,05  # weekly\r\nRENT=9' >town.txt
run 0 "${small[@]}" --set rent=4 --parameters town.txt
cmp economy.csv flags.csv

echo "A mistake is refused with its place and its cause, before anything is written"
refuses() {
  printf 'rent = 4\n\n%s\n' "$1" >bad.txt
  run 1 "${small[@]}" --parameters bad.txt
  says err "^economy: bad.txt:3: .*$2"
}
refuses 'quit_chanse = 0.1' 'Did you mean "quit_chance"'
refuses 'quit_chance 0.1' "expected NAME=VALUE, not 'quit_chance 0.1'"
refuses 'quit_chance = 5%' 'expected a number'
refuses 'quit_chance =' 'expected a number'
refuses 'quit_chance = 1.5' 'quit_chance must be from 0 to 1, not 1.5'
refuses 'quit_chance = nan' 'quit_chance must be from 0 to 1'
refuses 'firms_asked = 2.5' 'expected a whole number'
refuses 'first_wage = 100,000' 'ambiguous'
refuses 'Rent = 5' 'rent was already set, by bad.txt:1'
refuses 'seed = 5' 'Give it as --seed'
run 1 "${small[@]}" --set weeks_of_savings=0
says err '^economy: --set weeks_of_savings=0: weeks_of_savings must be from 1 to 500'
run 1 "${small[@]}" --set min_markup=0.5
says err 'min_markup must not be above max_markup'
run 1 "${small[@]}" --set agents_per_firm=501
says err 'agents_per_firm must not be above the number of agents'
run 1 "${small[@]}" --parameters missing.txt
says err 'missing.txt'
: >empty.txt
run 1 "${small[@]}" --parameters empty.txt
says err 'empty.txt: the file is empty'
run 2 --replay any.replay --set rent=4
says err '--replay excludes --set|--set excludes --replay'
cmp economy.csv flags.csv
