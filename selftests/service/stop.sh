#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# SIGSTOP and cgroup.freeze hold a private runtime's tasks, which then go on with nothing lost.

# shellcheck source=selftests/service/common.bash
. "$(dirname "$0")/common.bash"

counts=$scratch/counts

hold_by_signal() { kill -STOP "$pid"; }
release_by_signal() { kill -CONT "$pid"; }
is_held_by_signal() { [[ $(field State) == "T (stopped)" ]]; }

hold_by_freezer() { echo 1 >"$inner/cgroup.freeze"; }
release_by_freezer() { echo 0 >"$inner/cgroup.freeze"; }
is_held_by_freezer() { grep -q 'frozen 1' "$inner/cgroup.events"; }

# The rounds of each activity, and the runs that the module has counted.
progress() {
	stat -c %s "$counts"/{computing,timers,sockets,host-calls,blocking-calls} 2>/dev/null &&
		awk '$2 == "total" && $3 == "run" { print $4 }' "$debugfs/private/stats"
}

# all_pass COUNT...: each number of the progress is above the matching COUNT.
all_pass() {
	local counts_now count

	counts_now=$(progress) || return
	for count in $counts_now; do
		((count > ${1:-0})) || return
		shift
	done
	true
}

start_waits() {
	rm -rf "$counts"
	mkdir "$counts"
	mkfifo "$counts/fifo"
	launch kgmp run --private "$KGMP_BUILD/selftests/service/tasks/waits.kgmp" "$counts" Makefile
	eventually all_pass
}

# The functions below take "signal" or "freezer".
holds_and_releases() {
	local before

	"hold_by_$1" && eventually "is_held_by_$1" || return
	mapfile -t before < <(progress)
	sleep 0.3
	equal "${before[*]}" "$(progress | xargs)" && "release_by_$1" && eventually all_pass "${before[@]}"
}

# A release may come at any point of the hold.
flickers() {
	local before round

	for round in {1..30}; do
		"hold_by_$1" && sleep "0.00$((round % 10))" && "release_by_$1" || return
	done
	mapfile -t before < <(progress)
	eventually all_pass "${before[@]}"
}

ends_with_nothing_lost() {
	echo "a late writer" | timeout 120 tee "$counts/fifo" && dismiss &&
		equal "a late writer" "$(cat <&"$answers")"
}

is_killed_while_held() {
	"hold_by_$1" && eventually "is_held_by_$1" && kill -KILL "$pid" || return
	dismiss
	equal 137 $? && eventually exits 1 "" grep waits.kgmp "$debugfs/runtimes"
}

for means in signal freezer; do
	check "every activity starts" start_waits
	check "the $means holds every task, and then all go on" holds_and_releases $means
	check "they go on after many brief holds" flickers $means
	check "and after another long one" holds_and_releases $means
	check "no wait or call was lost or repeated" ends_with_nothing_lost
	start_waits
	check "a runtime that the $means holds can be killed" is_killed_while_held $means
done
finish
