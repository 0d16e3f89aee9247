#!/bin/bash
# usage: portable_files.sh PROGRAM [RUNNER...] OTHER_PROGRAM
# Two builds of portable_files.cpp must reach the same hash, and each must read the other's files.
set -euo pipefail
own=$1
other=("${@:2}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir own other

"$own" write own | tee expected
[[ $(wc -l <expected) == 4 ]]
"${other[@]}" write other | diff --strip-trailing-cr expected -
"${other[@]}" read own | diff --strip-trailing-cr expected -
"$own" read other | diff expected -
