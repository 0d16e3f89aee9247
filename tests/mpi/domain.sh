#!/usr/bin/env bash
# usage: domain.sh MPI_TEST
source "$(dirname "$0")/environment.sh"
source "$(dirname "$0")/../games/program.sh"
trap 'cat out err; rm -rf "$scratch"' EXIT

on 7 0 "$program" --gtest_brief=1
says out 'PASSED'
