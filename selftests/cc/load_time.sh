#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no
#
# Ten times the code takes at most twelve times as long to load, counted in guest instructions.
. "$(dirname "$0")/../lib/tap.sh"

# The last two programs that it measures are the ones in shards.
is_linear() {
	make -s -C "$KGMP_TOP" bench-load VM=--icount | grep '^load of' | tail -n 2 |
		awk '{ print; size[NR] = $3; time[NR] = $5 }
		     END { exit !(NR == 2 && size[2] > 9 * size[1] &&
				  time[2] / size[2] <= 1.2 * time[1] / size[1]) }'
}

check "load time is linear" is_linear
finish
