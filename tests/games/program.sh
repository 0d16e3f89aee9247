# shellcheck shell=bash
# Sourced by the tests of a demo's command line, which get the program's path as their argument.
# It leaves them in a scratch folder with no display.
set -euo pipefail

program=$(realpath "$1")
scratch=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
unset DISPLAY WAYLAND_DISPLAY SDL_VIDEODRIVER

fail() {
  echo "FAILED: $*"
  tail -n 20 out err
  exit 1
}

# run STATUS ARGS...: runs the program, which must exit with STATUS, into the files out and err.
run() {
  local expected=$1 status=0
  shift
  timeout 60 "$program" "$@" >out 2>err || status=$?
  ((status == expected)) || fail "'$*' exited with $status, not $expected"
}

# says FILE PATTERN
says() { grep -Eq -- "$2" "$1" || fail "$1 lacks '$2'"; }

is_png() { [[ $(head -c 4 "$1" | tail -c 3) == PNG ]] || fail "$1 is not a PNG"; }

# host ARGS...: starts the program as a host on a free port, writing to the file host_out. It sets
# $host to the process and $address to where it listens.
host() {
  : >host_out
  timeout 100 "$program" --host 0 "$@" >>host_out 2>&1 &
  host=$!
  started+=("$host")
  until grep -q '^public key' host_out; do
    kill -0 "$host" || { cat host_out; fail "the host did not start"; }
    sleep 0.05
  done
  address=$(sed -n 's/^listening on //p' host_out)
}
