#!/usr/bin/env bash
source "$(dirname "$0")/window.sh"

echo "Keys move and fire, switch the view, save and load, and the blueprints reload as it runs"
echo '<Blueprint Name="slug" Extends="crawler"/>' >mods.xml
open_game --blueprints mods.xml --record game.replay --screenshot shot.png
xdotool keydown Right keydown w key v
keep_pressing F5 grep -q Saved out
keep_pressing F9 grep -q Loaded out
echo '<Blueprint Name="slug" Extends="crawlr"/>' >mods.xml
keep_pressing s grep -q '^mods.xml:1: .*crawlr' err
echo '<Blueprint Name="snail" Extends="crawler"/>' >mods.xml
keep_pressing s grep -q reloaded out
quit_game
xdotool keyup Right keyup w
says out '^most bullets +[1-9]'
is_png shot.png
hash=$(tail -n 1 out)
run 0 --headless --replay game.replay --save end.json
says out "^$hash$"
says end.json snail
