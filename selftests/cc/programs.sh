#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest
#
# Each legalization gives what a native build gives: as it is, with --check,
# stopped at every safe point on the smallest first stack, and in small shards.
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/compare.bash"

for source in "$KGMP_TOP"/selftests/cc/fixtures/native/*.c; do
	name=$(basename "$source" .c)
	check_ways "native/$name" "" .check .stress .shards
done
finish
