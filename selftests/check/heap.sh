#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each report of --check=heap.

# shellcheck source=selftests/check/common.bash
. "$(dirname "$0")/common.bash"

fixture=heap
block="a block of 13 bytes, allocated at $(at block)"
copy="a block of 5 bytes, allocated at $(at copy), freed at $(at "first free")"

fault() {
	check "$1" reports "$@"
}

fault write-after "heap overflow: write of 1 byte, 0 bytes after $block"
fault read "heap overflow: write of 14 bytes, 0 bytes after $block"
fault stale "use after free: read of 1 byte, 2 bytes into $copy"
fault twice "double free: a free or realloc, at the start of $copy"
if [[ ${KGMP_TEST_ALL-} ]]; then
	fault read-before "heap overflow: read of 1 byte, 1 byte before $block"
	fault strcpy "heap overflow: write of 1 byte, 0 bytes after $block"
	fault memcpy "write of 5000 bytes, 0 bytes after a block of 4096 bytes, allocated at $(at aligned)"
	fault straddle "heap overflow: read of 8 bytes, 0 bytes after $block"
	fault strlen "after $block"
	fault memchr "heap overflow: read of 1 byte, 0 bytes after $block"
	fault writev "heap overflow: read of 4 bytes, 2 bytes before $block"
	fault inside "no block starts at this pointer, 4 bytes into $block"
	fault realloc "use after free: write of 1 byte, at the start of $block, freed at $(at moved)"
fi
check "a sound program gets no report" exits 0 sound kgmp run --max-memory 8M "$built/sound.kgmp"
finish
