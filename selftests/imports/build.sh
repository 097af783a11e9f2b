#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# What cannot be imported, and imports in native builds.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

built=$KGMP_BUILD/selftests/imports
source=selftests/imports/fixtures/refused.c

# refuses OPTION...: each line of the source that has a comment gets the error that it quotes.
refuses() {
	local errors number text count=0

	errors=$(kgmp build "$@" "$source" -o "$scratch/out" 2>&1) && return 1
	while read -r number text; do
		contains "$(grep "^$source:$number: error: cannot import" <<<"$errors")" "$text" ||
			return
		count=$((count + 1))
	done < <(grep -n '^KGMP_IMPORT.*/\*' "$source" | sed 's,:.*/\* \(.*\) \*/, \1,')
	equal "$count" "$(wc -l <<<"$errors")"
}

check "refusals have their file and line" refuses
check "without optimization too" refuses -O0
check "and in a native build" refuses --native
check "an image takes no --library" exits 1 "kgmp run" kgmp build --library libz.so.1 "$source"

check "a native program gets its libraries" exits 0 "cbf43926" "$built/checksum.native"
mkdir "$scratch/lib" && : >"$scratch/lib/libz.so.1"
check "and names one that it cannot load" exits 1 "the library 'libz.so.1'" \
	env LD_LIBRARY_PATH="$scratch/lib" "$built/checksum.native"
check "a native host offers libraries and functions" exits 0 "all passed" "$built/host.native"
check "its load names a missing function" exits 3 "imports 'swap_errno'" "$built/host.native" none
finish
