#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=debug cpus=2,8 quick=no
#
# Usage: torture.sh [SECONDS [SEED]]
#
# Owners on both kinds of scheduler run work with exact totals, while they and everything around
# them are disturbed. Each epoch ends with one owner of each kind killed, the books checked and the
# module reloaded.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

duration=${1:-60}
RANDOM=${2:-1}
cpus=$(nproc)
failslab=/sys/kernel/debug/failslab
program=$KGMP_BUILD/selftests/stress/tasks/mixed.kgmp
cgroups=/sys/fs/cgroup/torture
abuses=(change_maxprocs change_affinity unplug_a_cpu fail_allocations freeze_and_thaw
	stop_and_continue freeze_a_cgroup read_debugfs)
# Indexes of owners, the odd ones private. Victims run until they are killed.
victims=(0 1)
survivors=(2 3)
# glibc aborts if it cannot unmap the stack of an M that has left, so it must keep them all.
export GLIBC_TUNABLES=glibc.pthread.stack_cache_size=$((1 << 32))

change_maxprocs() {
	for _ in {1..10}; do
		echo $((RANDOM % (cpus + 1))) >/sys/module/kgmp/parameters/maxprocs || return
	done
}

# A private scheduler's Ps follow it.
change_affinity() {
	local owner

	for owner in 1 3; do
		taskset -pc "0-$((RANDOM % cpus))" "${owners[owner]}" >/dev/null 2>&1 || true
	done
}

unplug_a_cpu() {
	local online

	((cpus > 1)) || return 0
	online=/sys/devices/system/cpu/cpu$((1 + RANDOM % (cpus - 1)))/online
	echo 0 >"$online" && sleep 0.2 && echo 1 >"$online"
}

# Only in the schedulers' threads, or the test itself would not survive.
fail_allocations() {
	local thread

	for thread in $(pgrep '^kgmp[/-]') $(pgrep -wx kgmp-m); do
		echo 1 2>/dev/null >"/proc/$thread/make-it-fail"
	done
	echo 5 >"$failslab"/probability && sleep 1 && echo 0 >"$failslab"/probability
}

freeze_and_thaw() {
	echo freeze >/sys/power/state
}

# The owner may have ended by now.
stop_and_continue() {
	local owner=${owners[RANDOM % ${#owners[@]}]}

	for _ in {1..5}; do
		kill -STOP "$owner" && sleep "0.0$((RANDOM % 10))" && kill -CONT "$owner"
	done 2>/dev/null
	return 0
}

freeze_a_cgroup() {
	local freeze=$cgroups/$((RANDOM % ${#owners[@]}))/cgroup.freeze

	for _ in {1..5}; do
		echo 1 >"$freeze" && sleep "0.0$((RANDOM % 10))" && echo 0 >"$freeze" || return
	done
}

read_debugfs() {
	find /sys/kernel/debug/kgmp -type f -exec cat {} + >/dev/null
}

start_owner() {
	local owner=$1 seconds=$2 command=(kgmp run)

	# Victims and survivors take turns at using kgmp_call().
	(((owner / 2 + epochs) % 2 == 0)) || command=("$KGMP_BUILD/selftests/stress/helpers/caller")
	((owner % 2 == 0)) || command+=(--private)
	(
		echo 0 >"$cgroups/$owner/cgroup.procs" &&
			exec "${command[@]}" "$program" "$seconds"
	) >"$scratch/rounds$owner" 2>"$scratch/errors$owner" &
	owners[owner]=$!
}

has_started() {
	[[ -s $scratch/rounds$1 || -s $scratch/errors$1 ]]
}

# Its death finds it running, stopped or frozen, each in turn.
kill_owner() {
	local pid=${owners[$1]} freeze=$cgroups/$1/cgroup.freeze status=0

	case $(((epochs + $1) % 3)) in
	1) kill -STOP "$pid" ;;
	2) echo 1 >"$freeze" ;;
	esac
	sleep 0.1
	if kill -KILL "$pid"; then
		wait "$pid"
	else
		ended_well "$1" || status=1
	fi
	echo 0 >"$freeze" && return "$status"
}

# Stack growth cannot be tried again, so a failed allocation there is a panic.
ended_well() {
	local errors=$scratch/errors$1

	wait "${owners[$1]}" || grep -q 'out of memory for the task' "$errors" ||
		{ echo "owner $1 failed" && cat "$errors" && false; }
}

books_balance() {
	awk '$1 == "total" { n[$2] = $3 }
	     END { print n["spawn"], n["exit"]; exit n["spawn"] != n["exit"] }' \
		/sys/kernel/debug/kgmp/stats && equal "" "$(</sys/kernel/debug/kgmp/private/sched)"
}

epoch() {
	local owners=() owner abuse failed=0

	for owner in "${victims[@]}"; do start_owner "$owner" 3600; done
	for owner in "${survivors[@]}"; do start_owner "$owner" 15; done
	for owner in "${victims[@]}"; do
		until has_started "$owner"; do sleep 0.5; done
	done
	# Each abuse comes at least once.
	for abuse in "${abuses[@]}"; do "$abuse" || failed=1; done
	while kill -0 "${owners[2]}" 2>/dev/null || kill -0 "${owners[3]}" 2>/dev/null; do
		"${abuses[RANDOM % ${#abuses[@]}]}" || failed=1
	done
	for owner in "${victims[@]}"; do kill_owner "$owner" || failed=1; done
	for owner in "${survivors[@]}"; do ended_well "$owner" || failed=1; done
	epochs=$((epochs + 1))
	rounds=$((rounds + $(cat "$scratch"/rounds? | wc -l)))
	rm "$scratch"/rounds? "$scratch"/errors?
	books_balance && rmmod kgmp && insmod "$KGMP_MODULE" && ((!failed))
}

set_up() {
	mkdir -p "$cgroups"/{0..3} || return
	echo Y >"$failslab"/task-filter && echo N >"$failslab"/ignore-gfp-wait &&
		echo 0 >"$failslab"/verbose && echo -1 >"$failslab"/times &&
		echo freezer >/sys/power/pm_test && echo 0 >/sys/module/suspend/parameters/pm_test_delay
}

check "the kernel can inject faults and test its freezer" set_up
rounds=0 epochs=0
while ((epochs == 0 || SECONDS < duration)); do
	check "epoch from second $SECONDS" epoch
done
check "$rounds rounds had exact totals" test "$rounds" -gt 0
check "no process is left in the owners' cgroups" rmdir "$cgroups"/{0..3} "$cgroups"
finish
