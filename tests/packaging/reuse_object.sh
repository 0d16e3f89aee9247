#!/bin/bash
# usage: reuse_object.sh INLAY_BUILD_DIR COMPILER ARGUMENT...
# A compiler launcher for a copy of bomber. Compiling app, common and kit again would take most of a
# minute, so for those it only preprocesses, which shows that the copy has every header and asks for
# C++20. It then takes the object file that Inlay's own build made from the same sources.
set -euo pipefail
built=$1
shift
[[ "$*" =~ \ -o\ ([^ ]+) ]]
object=${BASH_REMATCH[1]}

case $object in
  app/*) original=$built/$object ;;
  common/* | kit/*) original=$built/games/$object ;;
  *) original= ;;
esac
[[ -f $original ]] || exec "$@"

"$@" -E -dM
grep -q '^#define __cpp_concepts ' "$object" || { echo "$object is not compiled as C++20"; exit 1; }
cp "$original" "$object"
