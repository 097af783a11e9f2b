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
is_held_by_freezer() { [[ $(<"$inner/cgroup.events") == *"frozen 1"* ]]; }

# Sets $progress to the runs that the module has counted, and the rounds of each activity.
read_progress() {
	[[ $(<"$debugfs/private/stats") =~ total\ run\ ([0-9]+) ]] || return
	progress=("${BASH_REMATCH[1]}")
	mapfile -t -O 1 progress < <(stat -c %s "$counts"/{computing,timers,sockets,host-calls,blocking-calls})
	((${#progress[@]} == 6))
}

# all_pass COUNT...: each number of the progress is above the matching COUNT, or else above 0.
all_pass() {
	local counts_before=("$@") i

	read_progress || return
	for i in "${!progress[@]}"; do
		((progress[i] > counts_before[i])) || return
	done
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

	"hold_by_$1" && eventually "is_held_by_$1" && read_progress || return
	before=${progress[*]}
	pause 0.3
	read_progress && equal "$before" "${progress[*]}" && "release_by_$1" &&
		eventually all_pass "${progress[@]}"
}

# A release may come at any point of the hold.
flickers() {
	local round

	for round in {1..30}; do
		"hold_by_$1" && pause "0.00$((round % 10))" && "release_by_$1" || return
	done
	read_progress && eventually all_pass "${progress[@]}"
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

# This shell goes first, or it would wait for the CPU at every step.
echo 10 >"$outer/cpu.weight"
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
