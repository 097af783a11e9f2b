#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: schedulers=shared
#
# kgmp run --library, on the manual's sample.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

built=$KGMP_BUILD/selftests/imports
shown=$(awk '/^```/ { inside = /text/; next } inside' docs/imports.md)

# checksum OPTION...
checksum() {
	kgmp run "$@" "$built/checksum.kgmp"
}

check "the sample prints what the manual shows" \
	exits 0 "$shown" checksum --library libz.so.1 --library=libm.so.6
check "a missing library is named" \
	exits 1 "cannot load the library 'libnone.so.9'" checksum --library libnone.so.9
check "so is an empty name" exits 1 "its name is empty" checksum --library=
check "a missing function is named" exits 1 "imports 'log'" checksum --library libz.so.1
check "nothing is offered by default" exits 1 "with --library" checksum
check "a library does not offer its dependencies" \
	exits 1 "add libc.so.6" kgmp run --library libz.so.1 "$built/tasks/stuck.kgmp"
for option in "" --private; do
	check "the end of main() waits for no import $option" \
		exits 7 "" timeout 60 kgmp run $option --library libc.so.6 "$built/tasks/stuck.kgmp"
done

install -m 600 "/lib/$(uname -m)-linux-gnu/libz.so.1" "$scratch/root's zlib é.so"
check "names are bound before --user drops root" exits 0 "$shown" \
	checksum --user nobody --library "$scratch/root's zlib é.so" --library libm.so.6
finish
