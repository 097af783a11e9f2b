#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# --check=heap in a native build, and what it refuses.

# shellcheck source=selftests/check/common.bash
. "$(dirname "$0")/common.bash"

fixture=heap
check "natively, AddressSanitizer reports with the line" \
	exits 2 "$(at stale):" "$built/heap.native" stale
check "and a leak is no fault" "$built/heap.native" nothing

echo 'void free(void *memory) {}' >"$scratch/own.c"
check "a program's own allocator is refused" exits 1 "own.c:1: error: --check=heap needs" \
	kgmp build --check=heap "$scratch/own.c" -o "$scratch/own.kgmp"
check "kgmp build refuses another check" exits 1 "not 'stack'" kgmp build --check=stack "$scratch/own.c"
check "kgmp run passes the choice on" exits 1 "--check=heap needs" kgmp run --check=heap "$scratch/own.c"
check "but not for an image" exits 1 "already built" kgmp run --check=heap "$built/heap.kgmp"
finish
