#!/usr/bin/env bash
source "$(dirname "$0")/program.sh"

echo "A replay needs neither the map nor the blueprints, and a save resumes exactly"
printf 'x = slug\n##########\n#1.....xE#\n#........#\n##########\n' >small.map
echo '{"name": "slug", "extends": "crawler", "components": {"Health": {"points": 30}}}' >mods.json
start=(--headless --bots 2 --seed 4 --map small.map --blueprints mods.json)
run 0 "${start[@]}" --ticks 150 --save half.inlay
run 0 "${start[@]}" --ticks 300 --record game.replay --view 3d --screenshot shot.png
is_png shot.png
says out '^score +[1-9]'
hash=$(tail -n 1 out)
rm small.map mods.json
run 0 --replay game.replay
says out "^$hash$"
run 0 --headless --load half.inlay --ticks 150
says out "^$hash$"

echo "Bad files give their line and cause"
printf '{"width": 2,\n"height": }' >bad.json
run 1 --headless --map bad.json
says err 'bad.json:2: it is not valid JSON'
echo '<Blueprint Name="dud" Extends="shotgun"><Component Type="Weapon" Value="{bullet: medkit}"/></Blueprint>' >bad.xml
run 1 --headless --blueprints bad.xml
says err 'bad.xml: "dud" fires "medkit"'
