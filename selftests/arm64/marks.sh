#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=first
#
# The compiler marks a barrier after each acquire and before each release, and nowhere else.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

image=$scratch/orders.kgmp

# accesses FUNCTION: its marks, and its loads and stores of 64 bits through a pointer.
accesses() {
	kgmp objdump "$image" "$1" | sed -n 's/.* r9 = r9$/mark/p
		s/.* = \*(u64 \*)(r[0-8] + 0)$/load/p
		s/.* \*(u64 \*)(r[0-8] + 0) = .*/store/p' | xargs
}

check "it builds" kgmp build selftests/arm64/fixtures/orders.c -o "$image"
while read -r function expected; do
	check "$function" equal "$expected" "$(accesses "$function")"
done <<-END
	relaxed_load load
	acquire_load load mark
	ordered_load load mark
	relaxed_store store
	release_store mark store
	acquire_fence mark
	release_fence mark
	signal_fence
END
finish
