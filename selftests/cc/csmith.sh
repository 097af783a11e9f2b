#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: csmith.sh [COUNT]
#
# Random programs give the checksums of native builds, stopped at every safe point
# on the smallest first stack, and every other one in small shards. Every tenth also
# runs as it is, with --check, and in small shards without the stops.
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/compare.bash"

for ((number = 1; number <= ${1:-20}; number++)); do
	((number % 2)) && way=.shards-stress || way=.stress
	check_ways "csmith/$number" "$way"
	((number % 10)) || check_ways "csmith/$number" "" .check .shards
done
finish
