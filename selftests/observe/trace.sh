#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: tracing=yes
# kgmp trace and kgmp profile.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/common.bash"

json=$scratch/trace.json
folded=$scratch/folded
odd=$scratch/$'a"\\\x01\n\xff.kgmp'
slices='[.traceEvents[] | select(.cat == "task")]'
apart='group_by(.tid) |
	all(sort_by(.ts) | [.[:-1], .[1:]] | transpose | all(.[0].ts + .[0].dur <= .[1].ts + 0.003))'
export TMPDIR=$scratch/tmp
mkdir "$TMPDIR"

# Milliseconds of the stacks that match.
spent() {
	awk -v stack="^$1\$" '$1 ~ stack { ms += $2 } END { print ms + 0 }' "$folded"
}

mostly_heavy() {
	cat "$folded"
	(($(spent 'worker;heavy;burn') > 2 * $(spent 'worker;light;burn'))) &&
		(($(spent 'worker;light;burn') > 0))
}

buffers() {
	find /sys/kernel/tracing/instances -mindepth 1 -maxdepth 1
}

cp "$work" "$odd"
check "a brief command is traced" kgmp trace -o "$json" -- kgmp run "$odd" events 20 "$scratch/f"
check "the trace is UTF-8" iconv -f UTF-8 -t UTF-8 -o /dev/null "$json"
check "it is whole" holds "$json" '.otherData | .version == 1 and .lost_events == 0'
check "each P has a track" holds "$json" \
	'["P0", "P1"] - [.traceEvents[] | select(.name == "thread_name").args.name] == []'
check "slices have their functions' names" holds "$json" \
	"[\"main\", \"meet\", \"nothing\", \"write_through\"] - ($slices | map(.name)) == []"
check "a name that is not UTF-8 is escaped" holds "$json" \
	"$slices"' | all(.args.process == "a\"\\\\x01\\x0a\\xff.kgmp")'
check "a P's slices do not overlap" holds "$json" "$slices | $apart"
check "steals and hand-offs are marked" holds "$json" \
	'["steal", "handoff"] - [.traceEvents[] | select(.ph == "i").name] == []'
check "a blocking call has a slice" holds "$json" \
	'any(.traceEvents[]; .cat == "call" and .name == "write_through")'
# shellcheck disable=SC2016
check "arrows go forward, from a slice to a slice" holds "$json" '.traceEvents |
	map(select(.ph == "X")) as $slices | map(select(.cat == "flow")) | any(.name == "wake") and
	(group_by(.id) | all(map(.ph) == ["s", "f"] and .[0].ts <= .[1].ts)) and
	all(. as $tip | any($slices[]; .tid == $tip.tid and .ts <= $tip.ts and $tip.ts <= .ts + .dur + 0.002))'

check "three schedulers are traced at once" kgmp trace -o "$json" -- sh -ec "
	kgmp run $work events 20 $scratch/f & kgmp run --private $work events 20 $scratch/f &
	kgmp run --user nobody $work burn 300; wait"
check "each has its own tracks" holds "$json" "$slices"' | group_by(.args.scheduler) |
	length == 3 and (map(map(.pid) | unique) | flatten | length == 3 and (unique | length == 3))'
check "a private one has only its runtime's tasks" holds "$json" \
	"$slices"' | all(.args | .scheduler == 0 or .scheduler == .runtime)'
# shellcheck disable=SC2016
check "and is named after it" holds "$json" '.traceEvents |
	first(.[] | select(.name == "worker").args.runtime) as $id | map(select(.ph == "M").args.name) |
	any(. == "kgmp: Ps of runtime \($id) (work.kgmp)") and any(test("^P[01] of runtime \($id)$"))'
check "no track's slices overlap" holds "$json" "$slices | $apart"
check "a private scheduler's blocking call has a slice" holds "$json" \
	'any(.traceEvents[]; .cat == "call" and .name == "write_through" and .args.scheduler > 0)'

check "the command's status is kept" exits 7 "" kgmp trace -o "$json" -- sh -c \
	"kgmp run $KGMP_BUILD/selftests/observe/tasks/odd_file.kgmp; exit 7" $'\e"'
check "a file's name stays text" holds "$json" \
	"any(${slices}[]; .args.source | startswith(\"q\\\"\\\\\\u0001\\té.c:\"))"
check "so does an argument" holds "$json" '.otherData.command[3] == "\u001b\""'

# The recorder is stopped meanwhile, so that its buffer must overflow.
check "lost events are reported" exits 0 "raise --buffer" kgmp trace -b 8K -o "$json" -- sh -c \
	"kill -STOP \$PPID; kgmp run $work churn 10; kill -CONT \$PPID"
check "in the trace too" holds "$json" \
	'.otherData.lost_events > 1000 and any(.traceEvents[]; .name == "lost events")'
check "so are those past the limit" exits 0 "raise --max-events" \
	kgmp trace -n 10 -o "$json" -- kgmp run "$work" churn 1

kgmp profile -- sh -c "echo noise; kgmp run $work burn 1500" >"$folded" 2>/dev/null
check "a profile has the time where it was spent" mostly_heavy
check "and only folded stacks" equal "" "$(grep -Ev '^[^ ]+ [0-9]+$' "$folded")"
kgmp profile -- kgmp run --user nobody "$work" burn 1500 >"$folded"
check "a private runtime that changed its user is profiled too" mostly_heavy

kgmp run "$work" burn 600000 &
burner=$!
eventually grep -q ' running ' "$debugfs/tasks"
check "others' tasks are left out" exits 0 "no samples" kgmp profile -- sleep 0.5
check "--all names them" exits 0 "work.kgmp;worker;heavy;burn " kgmp profile --all -- sleep 1.5
kill "$burner"
wait "$burner"
kgmp run --user nobody "$work" burn 600000 &
burner=$!
eventually grep -q ' running ' "$debugfs/private/procs"
check "whatever their scheduler and user" exits 0 "work.kgmp;worker;heavy;burn " \
	kgmp profile --all -- sleep 1
kill "$burner"

# shellcheck disable=SC2016
kgmp trace -o "$json" -- sh -c 'rm -r "$KGMP_IMAGE_DIR"; kill -KILL $PPID' 2>/dev/null
# shellcheck disable=SC2016
check "a signal ends the command" exits 143 traceEvents \
	kgmp trace -o - -- sh -c 'kill $PPID; exec sleep 600'
check "no such command" exits 1 "cannot run absent: No such file" kgmp trace -o "$json" absent
check "no such directory" exits 1 "cannot write to /absent/x" kgmp trace -o /absent/x true
check "a full disk" exits 1 "No space left" kgmp trace -o /dev/full true
check "nothing is left behind, even by a recorder that was killed" equal "" "$(buffers; ls "$TMPDIR")"
finish
