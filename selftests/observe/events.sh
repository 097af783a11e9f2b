#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: tracing=yes
# Each event is made to happen, and its counter and its tracepoint must agree.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/common.bash"

tracing=/sys/kernel/tracing/instances/events_test
trace=$scratch/trace

# No event can come any more: every P is idle, and the spare Ms have retired.
is_quiet() {
	grep -Eq 'gomaxprocs=(.) idleprocs=\1 threads=[0-2] ' "$debugfs/sched"
}

is_parked() {
	[[ $(grep -c ' waiting ' "$debugfs/tasks") == "$1" ]]
}

# Prints each event with how much its counter grew, and how often it was traced.
compare() {
	awk 'FILENAME != trace { if ($1 == "total" && $2 != "alive") grew[$2] = $3 - grew[$2]; next }
		{ sub(/.*: kgmp_/, ""); sub(/:/, ""); sub(/count=/, "") }
		{ traced[$1] += $1 == "global_pull" ? $3 : 1 }
		END { for (event in grew) print event, grew[event], traced[event] + 0 }' \
		trace="$trace" "$scratch/before" "$debugfs/stats" "$trace" | sort
}

agree() {
	echo "counted $1, traced $2"
	(($1 > 0 && $1 == $2))
}

traced() {
	grep -Eqm1 "kgmp_$1" "$trace"
}

latency_runs() {
	awk '$1 ~ /^[0-9]/ { runs += $3 } END { print runs + 0 }' "$debugfs/latency"
}

mkdir "$tracing"
echo 4096 >"$tracing/buffer_size_kb"
check "the histogram starts off" exits 0 "# off" cat "$debugfs/latency"
eventually is_quiet
cp "$debugfs/stats" "$scratch/before"
echo 1 >"$debugfs/latency"
echo 'kgmp:*' >"$tracing/set_event"
echo 'trap == 33 || trap == 5' | tee "$tracing"/events/kgmp/kgmp_trap{,_return}/filter >/dev/null

check "a program makes events" kgmp run "$work" events 100 "$scratch/file"
# With no thief about, the local queue must overflow, and a sleeping M must lose its P.
echo 1 >/sys/module/kgmp/parameters/maxprocs
insmod "$squares" tasks=3 && rmmod squares
for _ in {1..10}; do
	insmod "$squares" tasks=1000 && rmmod squares
	(($(counter overflow))) && break
done
echo 0 >/sys/module/kgmp/parameters/maxprocs
sleep 0.5
eventually is_quiet
echo 0 >"$debugfs/latency"
cp "$tracing/trace" "$trace"
rmdir "$tracing"

compare >"$scratch/events"
check "every event has a counter" equal 20 "$(wc -l <"$scratch/events")"
while read -r event counted traced; do
	check "$event" agree "$counted" "$traced"
done <"$scratch/events"

check "a steal names its victim" traced 'steal: (proc=0 .* victim=1|proc=1 .* victim=0) scheduler=0$'
check "a spawn names its parent" traced 'spawn: .* fn=[1-9][0-9]+ parent=[1-9]'
check "a park has its reason" traced 'park: .* reason=sleep scheduler=0$'
check "a wake-up names its waker" traced 'wake: .* reason=waitgroup waker=[1-9][0-9]* result=0 scheduler=0$'
check "a runtime has its name" traced 'attach: runtime=1 name=work.kgmp scheduler=0$'
check "a trap has its arguments" traced 'trap: .* trap=WRITE args=3,[0-9a-f]+,5,'
check "a trap has its result" traced 'trap_return: .* trap=WRITE result=5 '
check "a trap that parks returns once" equal 1 "$(grep -c 'trap_return: runtime=1 .*=SLEEP' "$trace")"

runs=$(counter run)
check "the histogram has every run" equal "$runs" "$(latency_runs)"
check "it takes only a boolean" exits 1 "Invalid argument" tee "$debugfs/latency" <<<maybe

park 50
eventually is_parked 52
check "spawned = exited + alive" equal "$(counter spawn)" \
	$(($(counter exit) + $(tail -n +2 "$debugfs/tasks" | wc -l)))
check "stats has the living" equal 52 "$(counter alive)"
check "runtimes has them too" grep -Eq "^ +[0-9]+ +$parker +52 .* work.kgmp$" "$debugfs/runtimes"
check "tasks has their reasons" equal 50 "$(grep -Ec ' waiting +[01] recv ' "$debugfs/tasks")"
check "tasks has the age of a wait" grep -Eq ' sleep +([3-9][0-9]{2}|[0-9]{4,6}) ' "$debugfs/tasks"
check "small reads see the same tasks" equal "$(cut -c-20 "$debugfs/tasks")" \
	"$(dd if=$debugfs/tasks bs=7 status=none | cut -c-20)"
check "they all end" unpark
check "spawned = exited" equal "$(counter spawn)" "$(counter exit)"
check "the histogram stays still while off" equal "$runs" "$(latency_runs)"
finish
