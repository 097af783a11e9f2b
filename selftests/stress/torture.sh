#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=debug cpus=2,8
#
# Usage: torture.sh [SECONDS [SEED]]
#
# Owners run work with exact totals while everything around them is disturbed.
# Each epoch ends with one owner killed, the books checked and the module reloaded.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

duration=${1:-${KGMP_TEST_ALL:+60}}
: "${duration:=15}"
RANDOM=${2:-1}
cpus=$(nproc)
failslab=/sys/kernel/debug/failslab
program=$KGMP_BUILD/selftests/stress/tasks/mixed.kgmp
abuses=(change_maxprocs unplug_a_cpu fail_allocations freeze_and_thaw read_debugfs)

change_maxprocs() {
	for _ in {1..10}; do
		echo $((RANDOM % (cpus + 1))) >/sys/module/kgmp/parameters/maxprocs || return
	done
}

unplug_a_cpu() {
	local online=/sys/devices/system/cpu/cpu$((1 + RANDOM % (cpus - 1)))/online

	echo 0 >"$online" && sleep 0.2 && echo 1 >"$online"
}

# Only in the module's threads, or the test itself would not survive.
fail_allocations() {
	local thread

	for thread in $(pgrep '^kgmp[/-]'); do
		echo 1 2>/dev/null >"/proc/$thread/make-it-fail"
	done
	echo 5 >"$failslab"/probability && sleep 1 && echo 0 >"$failslab"/probability
}

freeze_and_thaw() {
	echo freeze >/sys/power/state
}

read_debugfs() {
	cat /sys/kernel/debug/kgmp/* >/dev/null
}

# Stack growth cannot be tried again, so a failed allocation there is a panic.
ended_well() {
	local status=0

	wait "$1" || status=$?
	((status == 0)) || grep -q 'out of memory for the task' "$2" || { cat "$2" && false; }
}

books_balance() {
	awk '$1 == "total" { n[$2] = $3 }
	     END { print n["spawn"], n["exit"]; exit n["spawn"] != n["exit"] }' \
		/sys/kernel/debug/kgmp/stats
}

epoch() {
	local owners=() owner abuse failed=0

	for owner in 0 1 2; do
		kgmp run "$program" $((owner ? 15 : 3600)) >"$scratch/rounds$owner" \
			2>"$scratch/errors$owner" &
		owners+=($!)
	done
	until [[ -s $scratch/rounds0 || -s $scratch/errors0 ]]; do sleep 0.5; done
	# Each abuse comes at least once.
	for abuse in "${abuses[@]}"; do "$abuse" || failed=1; done
	while kill -0 "${owners[1]}" 2>/dev/null; do
		"${abuses[RANDOM % ${#abuses[@]}]}" || failed=1
	done
	if kill -KILL "${owners[0]}"; then
		wait "${owners[0]}"
	else
		ended_well "${owners[0]}" "$scratch/errors0" || failed=1
	fi
	for owner in 1 2; do
		ended_well "${owners[owner]}" "$scratch/errors$owner" || failed=1
	done
	rounds=$((rounds + $(cat "$scratch"/rounds? | wc -l)))
	rm "$scratch"/rounds? "$scratch"/errors?
	books_balance && rmmod kgmp && insmod "$KGMP_MODULE" && ((!failed))
}

set_up() {
	echo Y >"$failslab"/task-filter && echo N >"$failslab"/ignore-gfp-wait &&
		echo 0 >"$failslab"/verbose && echo -1 >"$failslab"/times &&
		echo freezer >/sys/power/pm_test && echo 0 >/sys/module/suspend/parameters/pm_test_delay
}

check "the kernel can inject faults and test its freezer" set_up
rounds=0
while ((SECONDS < duration)); do
	check "epoch from second $SECONDS" epoch
done
check "$rounds rounds had exact totals" test "$rounds" -gt 0
finish
