#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What --check catches, and the traces that come of it: in one shard, and in one for each function.
. "$(dirname "$0")/../lib/tap.sh"

source=selftests/cc/fixtures/faults.c

# The file and line that has the comment $1.
at() {
	echo "$source:$(grep -nF "/* $1 */" "$KGMP_TOP/$source" | cut -d: -f1)"
}

# The frames of a report, without their PCs.
frames() {
	sed -n 's/^ *\(.*\) (pc [0-9]*)$/\1/p' <<<"$1"
}

# panics FAULT CAUSE
panics() {
	local report status=0

	report=$(kgmp run "$image" "$1" 2>&1) || status=$?
	equal 2 "$status" && contains "$report" "$2" &&
		equal "main at $(at "$1")" "$(frames "$report" | tail -n 1)"
}

image=$KGMP_BUILD/selftests/cc/fixtures/faults.kgmp
check "a sound program passes" kgmp run "$image" nothing
for fault in store field outside atomic library; do
	check "bad access: $fault" panics "$fault" "access"
done
check "division by zero" panics divide "division by zero"
check "128-bit remainder by zero" panics remainder "division by zero"
check "call of a null pointer" panics call "function"
check "longjmp to a jmp_buf that was never set" panics jump "jmp_buf"
check "__builtin_trap" panics trap "unreachable"

report=$(kgmp run "$image" child 2>&1)
expected=$(
	echo "inlined_load at $(at "inlined load")"
	echo "descend at $(at bottom)"
	for _ in {1..12}; do echo "descend at $(at descend)"; done
	echo "child at $(at child)"
)
check "a trace crosses segments, and shows inlined calls" \
	equal "$expected" "$(frames "$report" | grep -v spawned)"
check "a trace says where the task was spawned" contains "$report" "in main at $(at spawn) "

# The source line of the innermost PC in $report.
innermost_line() {
	local pc

	pc=$(sed -n 's/.*inlined_load.*(pc \([0-9]*\))$/\1/p' <<<"$report")
	kgmp objdump "$image" "$pc" | sed '/^=>/q' | grep '^;' | tail -n 1
}
check "objdump shows the source of a trace's PC" contains "$(innermost_line)" "return *p;"

report=$(kgmp run "$image" endless 2>&1)
check "a stack overflow is named" contains "$report" "stack overflow"
check "its trace runs from the recursion to main" equal "endless main" \
	"$(frames "$report" | cut -d' ' -f1 | uniq | xargs)"

image=$KGMP_BUILD/selftests/cc/fixtures/faults.shards.kgmp
check "call of a pointer to no function of its shard" panics call "function"
check "call of a pointer past all shards" panics wild "function"
report=$(kgmp run "$image" child 2>&1)
check "a trace crosses shards" equal "$expected" "$(frames "$report" | grep -v spawned)"
check "objdump finds its PC" contains "$(innermost_line)" "return *p;"
finish
