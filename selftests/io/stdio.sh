#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2
#
# Standard input and output of each kind.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

copy=(kgmp run "$KGMP_BUILD/selftests/io/tasks/copy.kgmp")
cd "$scratch" || exit
head -c 1000000 /dev/urandom >data

through_pipes() {
	"${copy[@]}" < <(cat data) | cmp - data
}

through_fifos() {
	mkfifo in out
	cat data >in &
	"${copy[@]}" <in >out &
	cmp out data && wait $!
}

# The shell shares the position with the tasks.
through_files() {
	{ echo before && "${copy[@]}" <data && echo after; } >file
	cmp file <(echo before && cat data && echo after)
}

through_null() {
	"${copy[@]}" <data >/dev/null && equal "" "$("${copy[@]}" </dev/null)"
}

through_a_terminal() {
	local shown

	shown=$(printf 'typed\n\004' | script -qec "$(printf '%q ' "${copy[@]}")" /dev/null) &&
		equal $'typed\r\ntyped\r' "$shown"
}

ends_with_its_reader() {
	"${copy[@]}" </dev/zero | head -c 1 >/dev/null
	equal $((128 + 13)) "${PIPESTATUS[0]}"
}

check "pipes" through_pipes
check "FIFOs" through_fifos
check "files" through_files
check "/dev/null" through_null
check "a terminal" through_a_terminal
check "a broken stdout ends the program" ends_with_its_reader
finish
