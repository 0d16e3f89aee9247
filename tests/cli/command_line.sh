#!/usr/bin/env bash
# usage: command_line.sh INLAY SWARM
tests=$(cd "$(dirname "$0")/.." && pwd)
swarm=$(realpath "$2")
source "$tests/games/program.sh"
cp "$tests"/io/files/town-1.* "$tests"/history/files/town-1.replay .

echo "Help, and bad command lines"
run 0 --help
for command in info dump sql convert diff check; do says out "^  $command "; done
run 0 sql --help
says out --format
run 2
run 2 frobnicate
says err "unknown command 'frobnicate'"
run 2 info
run 2 convert town-1.inlay out.txt
run 3 info missing.inlay
says err 'missing.inlay: cannot open it: No such file'

echo "info and dump need no code of the game's"
run 0 info town-1.inlay
says out '^hash +[0-9a-f]{16}$'
says out '^Citizen +[0-9]+  awake: bool, street: i32, coins: f64$'
run 0 dump town-1.sqlite
says out '^entity 0v1 "mayor"$'
says out '^resource Gate \{arrivals: 1\}$'
says out 'Likes'

echo "convert keeps every bit, and diff finds one change"
run 0 convert town-1.inlay a.sqlite
run 0 convert a.sqlite b.JSON
run 0 convert b.JSON c.inlay
run 0 diff town-1.json c.inlay
[[ ! -s out ]] || fail "equal saves differ"
sed 's/"Life": {"points": 3}/"Life": {"points": 4}/' town-1.json >edited.json
run 1 diff c.inlay edited.json
[[ $(<out) == 'entity 0v1: Life.points: 3 -> 4' ]] || fail "the difference"

echo "sql prints a table, CSV and JSON"
query="SELECT name, points, '=1+1' AS sum, -2 AS n, 'a,\"b' AS q, NULL AS z FROM entities JOIN Life ON entity = id"
run 0 sql town-1.inlay "$query"
says out '^mayor +3  =1\+1 +-2  a,"b  NULL$'
run 0 sql town-1.inlay "$query" --format csv
says out "^mayor,3,\"'=1\\+1\",-2,\"a,\"\"b\",$"
run 0 sql town-1.inlay "$query" --json
says out '\{"name": "mayor", "points": 3, "sum": "=1\+1", "n": -2, "q": "a,\\"b", "z": null\}'
run 0 sql town-1.inlay "SELECT count(*) FROM entities JOIN Likes ON target = id" --csv
says out '^[1-9]'
run 0 sql town-1.inlay "SELECT 'of ' || count(*) || ', ' || count(mass) FROM Everything" --nan-as-null
says out '^of 1, 0$'
run 4 sql town-1.inlay "DELETE FROM Life"
run 4 sql town-1.inlay "SELECT * FROM Citizn"
says err 'Citizen'

echo "A recording is read at its keyframes"
run 0 info town-1.replay
says out '^keyframes +3, 40, 50$'
run 0 sql town-1.replay --tick 40 "SELECT value ->> 'tick' FROM resources WHERE name = 'inlay::Time'" --csv
says out '^40$'
run 3 sql town-1.replay --tick 41 "SELECT 1"
says err 'nearest is at 40 or 50'

echo "A limit that a file passes is named as the flag that raises it"
for file in town-1.inlay town-1.json town-1.sqlite town-1.replay; do
  run 3 info $file --max-bytes 1000
  says err 'Raise --max-bytes'
done
run 3 diff town-1.json c.inlay --max-slots 2
says err 'Raise --max-slots'
run 1 check town-1.replay --max-slots 2
says err 'Raise --max-slots'
run 0 sql town-1.inlay "SELECT 1" --max-bytes 18446744073709551615 --max-slots 4294967295

echo "check reads saves, and blueprints against a save's types"
"$swarm" --headless --entities 50 --ticks 5 --save swarm.inlay >/dev/null
run 0 check swarm.inlay "$tests/../games/swarm/swarm.xml" town-1.replay
says out '^ok, [0-9]+ blueprints$'
sed 's/"36"/"1,000"/' "$tests/../games/swarm/swarm.xml" >bad.xml
run 1 check bad.xml swarm.inlay
says err '^bad.xml:[0-9]+: Lifetime.ticks.*ambiguous'
run 2 check bad.xml
head -c 300 swarm.inlay >cut.inlay
run 1 check cut.inlay
says err 'cut.inlay: it is cut short'
