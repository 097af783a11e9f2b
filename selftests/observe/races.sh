#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=debug tracing=yes quick=no
# Every debugfs file and every tracepoint, during load, the exits of runtimes, and rmmod.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/common.bash"

# Notes each file that it could read. The files are gone for part of the time.
read_forever() {
	renice -n 10 -p "$BASHPID" >/dev/null
	until [[ -e $scratch/stop ]]; do
		for file in "$@"; do
			: "$(<"$debugfs/$file")" && [[ $_ ]] && : >"$scratch/read.$file"
		done
		# An open file holds the module, so rmmod needs a gap.
		[[ ! -e $scratch/unloading ]] || sleep 0.3
	done 2>/dev/null
}

unload() {
	: >"$scratch/unloading"
	eventually rmmod kgmp 2>/dev/null
}

mapfile -t files < <(find "$debugfs" -type f -printf '%P\n')
mkdir "$scratch/read.private"
read_forever "${files[@]}" &
read_forever tasks &

echo 1 >"$debugfs/latency"
echo 1 >/sys/kernel/tracing/events/kgmp/enable
check "a runtime exits while it is read and traced" kgmp run "$work" churn 1
check "so does a private one" kgmp run --private "$work" churn 1
echo 0 >/sys/kernel/tracing/events/kgmp/enable
kgmp run --private "$work" burn 600000 &
burner=$!
eventually test -e "$scratch/read.private/sched" -a -e "$scratch/read.private/stats"
kill -KILL "$burner"
wait "$burner" 2>/dev/null
park 100
kgmp dump "$parker" >/dev/null 2>&1 &
kill -KILL "$parker"
wait "$parker" 2>/dev/null
check "another module's tasks come" insmod "$squares" tasks=300
check "and go" rmmod squares
for round in 1 2; do
	check "rmmod, round $round" unload
	check "insmod, round $round" insmod "$KGMP_MODULE"
	echo 1 >"$debugfs/latency"
done
: >"$scratch/stop"
wait
for file in "${files[@]}"; do
	check "$file was read" test -e "$scratch/read.$file"
done
check "the kernel has not complained" equal 0 $(($(</proc/sys/kernel/tainted) & (1 << 9 | 1 << 7 | 1 << 5)))
finish
