#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no timeout=3600
#
# Perfetto's trace processor loads what kgmp trace writes, and finds in it what the kernel counted.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/common.bash"

processor=$KGMP_TOP/selftests/observe/trace-processor

# query TRACE SQL: prints the rows without their heading, as words.
query() {
	"$processor" -q <(echo "$2") "$scratch/$1.json" 2>"$scratch/processor.log" |
		tail -n +2 | tr -d '"' | tr , ' ' | grep .
}

has_no_errors() {
	equal "0 none" "$(query "$1" "SELECT count(*), ifnull(group_concat(name || '=' || value), 'none')
		FROM stats WHERE severity IN ('error', 'data_loss') AND value > 0")"
}

# The counts that the manual's query gives are those that the guest left in TRACE.counts.
counts_agree() {
	cat "$scratch/$1.counts"
	grep -q '^steal [1-9]' "$scratch/$1.counts" && grep -q '^handoff [1-9]' "$scratch/$1.counts" &&
		equal "$(grep -v ' 0$' "$scratch/$1.counts" | sort)" "$(query "$1" "$(sample_with 'FROM slice')")"
}

# written TRACE PHASES: how many records of the JSON have one of those letters as their "ph".
written() {
	jq --arg phases "$2" '[.traceEvents[] | select(.ph | inside($phases))] | length' "$scratch/$1.json"
}

keeps_everything() {
	equal "$(written "$1" Xi) $(written "$1" s)" \
		"$(query "$1" 'SELECT (SELECT count(*) FROM slice), (SELECT count(*) FROM flow)')"
}

check "the processor is built" "$processor" --version
check "a guest records traces" selftests/vm/run --tracing --share "$scratch" --append norandmaps -- \
	selftests/observe/record-traces "$scratch"
for trace in shared mixed lossy; do
	check "$trace: it loads with no error and no loss" has_no_errors $trace
	check "$trace: every slice, mark and arrow is kept" keeps_everything $trace
	check "$trace: no run of a task is taken to lie within another" equal 0 \
		"$(query $trace "SELECT count(*) FROM slice WHERE category IN ('task', 'call') AND depth > 0")"
done
check "steals and hand-offs equal the scheduler's counters" counts_agree shared
check "with private schedulers, they equal the events in another trace buffer" counts_agree mixed
check "the tracks have their names" equal $'P0\nP1' \
	"$(query shared "SELECT name FROM thread WHERE name GLOB 'P*' ORDER BY name")"

# This shows that the checks above can fail.
jq '.traceEvents += [{ph: "s", cat: "flow", name: "wake", id: 999999, pid: 1, tid: 1, ts: 1}]' \
	"$scratch/shared.json" >"$scratch/broken.json"
check "an arrow from outside any slice is an error" exits 1 flow_no_enclosing has_no_errors broken
finish
