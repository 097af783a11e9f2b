# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the tests of this area share.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/tap.sh"

debugfs=/sys/kernel/debug/kgmp
work=$KGMP_BUILD/selftests/observe/tasks/work.kgmp
squares=${KGMP_MODULE%/*}/examples/squares/squares.ko
PATH=$PATH:/usr/sbin

exec {silent}<> <(:)

# pause SECONDS: as sleep, which is slow to start in an emulated machine that is busy.
pause() {
	! read -r -t "$1" -u "$silent"
}

# eventually COMMAND...: COMMAND succeeds within two minutes.
eventually() {
	local deadline=$((SECONDS + 120))

	until "$@"; do
		((SECONDS < deadline)) || return
		pause 0.2
	done
}

# counter NAME
counter() {
	awk -v name="$1" '$1 == "total" && $2 == name { print $3 }' "$debugfs/stats"
}

# park COUNT [IMAGE]: process $parker has COUNT tasks in line, and two others, until "unpark".
park() {
	rm -f "$scratch/in" "$scratch/parker"
	mkfifo "$scratch/in"
	kgmp run "${2:-$work}" park "$1" <"$scratch/in" >"$scratch/parker" 2>&1 &
	parker=$!
	exec {parker_input}>"$scratch/in"
	eventually grep -qs . "$scratch/parker"
}

unpark() {
	exec {parker_input}>&-
	wait "$parker" && equal $'parked\nfinished' "$(<"$scratch/parker")"
}

# holds FILE FILTER: jq's FILTER is true of the JSON in FILE.
holds() {
	jq -e "$2" "$1" || { head -c 3000 "$1" && false; }
}

# sample_with TEXT: prints the manual's first block of code that holds TEXT, and fails if none does.
sample_with() {
	awk -v text="$1" '/^```/ { if (inside && index(block, text)) exit; inside = !inside; block = ""; next }
		inside { block = block $0 "\n" }
		END { if (inside) printf "%s", block; exit !inside }' "$KGMP_TOP/docs/observability.md"
}
