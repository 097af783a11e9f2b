#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock cpus=2
#
# Sleeps keep to their clocks, while the guest's time is set back and forth.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/libc/lib/compare.sh
. "$(dirname "$0")/lib/compare.sh"

# Prints the program's last word, and leaves the time as it found it.
serve_jumps() {
	local word seconds total=0

	while read -r word seconds && [[ $word == jump ]]; do
		date -s "$seconds seconds" >/dev/null && total=$((total + seconds))
		echo >&3
	done
	date -s "$((-total)) seconds" >/dev/null
	echo "$word"
}

keeps_time() {
	equal "done" "$("$@" <&3 | serve_jumps)"
}

mkfifo "$scratch/replies"
exec 3<>"$scratch/replies"
check "as tasks" keeps_time kgmp run "$programs/clocks.kgmp"
check "natively" keeps_time "$programs/clocks.native"
finish
