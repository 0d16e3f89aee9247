#!/bin/bash
# usage: compile_errors.sh CXX INCLUDE_DIR FILE
#
# Compiles each case of FILE alone, and expects exactly one error, which holds the stated words:
#   #if defined(CASE_NAME)  // error: words
set -u
cxx=$1 file=$3
flags=(-std=c++20 -I "$2" -I "$(dirname "$0")/.." -I "$(dirname "$file")" -fdiagnostics-color=never)
export LC_ALL=C
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

sed -nE 's,^#(el)?if defined\((CASE_\w+)\) *// error: (.*),\2 \3,p' "$file" >"$work/cases"
stated=$(wc -l <"$work/cases")
if ((stated == 0 || stated != $(grep -cE '^#(el)?if.*CASE_' "$file"))); then
  echo "$file: every case must start with: #if defined(CASE_NAME)  // error: words"
  exit 1
fi

# The headers are most of the work, so they are compiled once.
sed -n '/CASE_/q; /^#include/p' "$file" >"$work/headers.hpp"
"$cxx" "${flags[@]}" -x c++-header "$work/headers.hpp" -o "$work/headers.hpp.gch" || exit 1
compile() { "$cxx" "${flags[@]}" -include "$work/headers.hpp" -fsyntax-only "$@" "$file"; }

compile || { echo "$file must compile when no case is chosen"; exit 1; }
failed=0
while read -r name words; do
  compile "-D$name" >"$work/output" 2>&1
  grep -E '^[^ ].*: (fatal )?error: ' "$work/output" >"$work/errors"
  count=$(wc -l <"$work/errors")
  if ((count != 1)) || ! grep -qF -- "$words" "$work/errors"; then
    echo "$name: expected one error with \"$words\", and got $count:"
    cut -c 1-400 "$work/errors" | head
    failed=$((failed + 1))
  fi
done <"$work/cases"
echo "$((stated - failed)) of $stated cases gave their one error"
((failed == 0))
