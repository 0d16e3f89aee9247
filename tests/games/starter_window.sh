#!/usr/bin/env bash
# Plays a build of starter/ with real key presses, and watches it through the inspector's API.
source_file=$(realpath "$(dirname "$0")/../../starter/blueprints.xml")
source "$(dirname "$0")/window.sh"
command -v curl >/dev/null || { echo "Skipped: it needs curl"; exit 77; }

export XDG_DATA_HOME=$PWD/data
save=data/gems/save.json
# A file beside the program replaces the one in its source folder.
mkdir shipped
cp "$program" shipped
program=$PWD/shipped/gems

open_gems() {
  timeout 100 "$program" --inspect >out 2>err &
  game=$!
  started+=("$game")
  window=$(timeout 30 xdotool search --sync --onlyvisible --name '^Gems') || fail "no window opened"
  xdotool windowfocus --sync "$window"
  eventually grep -q inspector out err
  url=$(sed -n 's/^inspector at //p' out)
}

eventually() {
  until "$@"; do
    kill -0 "$game" 2>/dev/null || fail "the game ended before '$*'"
    sleep 0.1
  done
}

# hold KEY COMMAND...: holds the key down until the command succeeds.
hold() {
  xdotool keydown "$1"
  eventually "${@:2}"
  xdotool keyup "$1"
}

# press KEY PATTERN: taps the key, and waits for the game to report something new that matches.
press() {
  local lines
  lines=$(wc -l <err)
  xdotool key "$1"
  eventually reported_after "$lines" "$2"
}
reported_after() { tail -n "+$(($1 + 1))" err | grep -E -- "$2" >/dev/null; }

titled() { [[ $(xdotool getwindowname "$window") =~ $1 ]]; }

sql() {
  curl -sS --fail --noproxy '*' "${url/\/\?//api/sql?}" -d "{\"sql\": \"$1\"}"
}
player_has() {
  [[ $(sql "SELECT 'yes' AS answer FROM Player JOIN Position USING (entity) WHERE $1") == *'"yes"'* ]]
}

echo "It finds its blueprints from any folder, and an arrow key collects the first gem"
open_gems
hold Right titled '^Gems: [1-9]'
if [[ -z $url ]]; then
  says err 'This build has no inspector'
  quit_game
  exit
fi
eventually player_has "speed = 340 AND x > 500"

echo "N reads edited blueprints, whose balls wait for long enough to leave the player alone"
sed 's/"340"/"400"/; s/"seconds" Value="1"/"seconds" Value="999"/' "$source_file" >shipped/blueprints.xml
press n '^New game'
eventually player_has "speed = 400 AND x = 400"

echo "Rewinding undoes a move"
hold Down player_has "y > 500"
hold r player_has "y = 300"

echo "A load brings back what was saved"
press n '^New game'
hold Up player_has "y < 200"
press F5 '^Saved'
press n '^New game'
eventually player_has "y = 300"
press F9 '^Loaded'
eventually player_has "y < 200"

echo "A ball that the inspector makes huge ends the round"
press n '^New game'
hold Right titled '^Gems: [1-9]'
sql "UPDATE Body SET radius = 400 WHERE entity IN (SELECT entity FROM Ball)" >/dev/null
sql "DELETE FROM Harmless" >/dev/null
eventually titled "Hit!"

echo "A bad file is reported, and the game goes on"
sed -i '/^    "Round": {"score"/d' "$save"
press F9 'not from this game'
echo nonsense >"$save"
press F9 'save\.json'
rm "$save"
press F9 'save\.json'
sed 's/"Gem"/"Gen"/' "$source_file" >shipped/blueprints.xml
press n 'blueprints\.xml:[0-9]+: .*"Gen"'
sed 's/Name="gem"/Name="jewel"/' "$source_file" >shipped/blueprints.xml
press n 'need .* "gem"'
player_has "speed = 400" || fail "a bad file changed the world"
quit_game

echo "At the start, bad blueprints or a missing display end it with a sentence"
run 1
says err 'need .* "gem"'
SDL_VIDEODRIVER=dummy run 1
says err 'no display'
