#!/usr/bin/env bash
# Edits a paused game as a user of the inspector might. The game must then still run and draw.
source "$(dirname "$0")/inspector.sh"

# `essentials` are the components by which the code outside the tick finds a player.
demo=$(basename "$program") search=player
case $demo in
  arena) flags=() place=Position essentials='Hero|Look' ;;
  bomber) flags=(--players 1) place=Position essentials='Bomber|Controller' ;;
  flock) flags=(--agents 100) place=Position essentials=Position search=Heading ;;
  space) flags=() place=Body essentials='Pilot|Look' ;;
  swarm) flags=(--entities 100) place=Position essentials=Sprite ;;
esac

find_player() {
  player=$(api "entities?search=$search&limit=1" | field id)
  [[ -n $player ]]
}
components() { api "entity?id=$player" | grep -oP '\{"name":"\K[^"]+(?=","value")'; }
remove() { post remove "{\"id\": \"$player\", \"component\": \"$1\"}"; }

spawn_every_blueprint() {
  local names name
  names=$(api blueprints | grep -oP '[[,]"\K[^"]+')
  while read -r name; do post spawn "{\"blueprint\": \"$name\"}"; done <<<"$names"
}
strip_the_player() {
  local names name
  names=$(components | grep -vxE "$place|$essentials")
  for name in $names; do remove "$name"; done
}
take_its_place() { remove "$place"; }
set_y() { post set "{\"id\": \"$player\", \"path\": \"$place.y\", \"text\": \"$1\"}"; }
move_it_far_away() { set_y -1e6; }
destroy_it() { post destroy "{\"id\": \"$player\"}"; }

# after EDIT...: pauses a new game, makes the edits, runs two ticks and draws.
after() {
  echo "$*"
  inspect "${flags[@]}" --screenshot shot.png
  eventually find_player
  pause true
  for edit; do "$edit"; done
  step
  step
  api status >status.json
  stop_game
  is_png shot.png
  rm shot.png
}

if [[ $demo == flock ]]; then after destroy_it; else after destroy_it spawn_every_blueprint; fi
after strip_the_player
after take_its_place
after move_it_far_away

# A tick that fails pauses the game, which still draws.
if [[ $demo =~ arena|bomber ]]; then
  break_the_map() { post set '{"path": "TileMap.width", "text": "0"}'; }
  after break_the_map
fi

# A search refuses a position that is no number, and says whose it is.
if [[ $demo =~ arena|bomber|flock ]]; then
  end_the_countdown() { [[ $demo != bomber ]] || post set '{"path": "Match.phase", "text": "playing"}'; }
  lose_its_place() { set_y nan; }
  after end_the_countdown move_it_far_away
  says status.json '"failure":null'
  after end_the_countdown lose_its_place
  says status.json "\"failure\":\".*(Neighbours|Grid).* $player .*is at"
fi
