#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2 quick=stock,latest
#
# What each release built, and ./store kept, runs unchanged on today's libkgmp and module.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

cd "$scratch" || exit

# hosts RELEASE DIRECTORY: runs its host program with the libkgmp in DIRECTORY.
hosts() {
	local -x LD_LIBRARY_PATH=$2
	local output

	contains "$(ldd "$1/host")" "$2/libkgmp.so.0" &&
		output=$("$1/host" "$1/tasks.kgmp") &&
		contains "$output" $'through the kernel\npanic: on purpose' &&
		contains "$output" "tasks.c:"
}

for release in "$KGMP_TOP"/selftests/interface/fixtures/release-*; do
	name=${release##*-}
	check "the image of $name runs" \
		exits 7 $'10100\nsome text' kgmp run "$release/tasks.kgmp" "some text"
	check "the host program of $name runs with today's libkgmp" hosts "$release" "$KGMP_BUILD"
	check "the libkgmp of $name runs on today's module" hosts "$release" "$release"
done
finish
