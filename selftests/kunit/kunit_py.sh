#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no timeout=3600
#
# The kernel's kunit.py builds a kernel with the suites in it, boots it, and finds no failure.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

report=$scratch/report
cases=$(cat module/tests/*.c | grep -o 'KUNIT_CASE[A-Z_]*(' | wc -l)

run_tool() {
	selftests/kunit/tool --timeout=1200 >"$report" 2>&1 || { cat "$report" && false; }
}

# The last line lists any failed, crashed or skipped tests after those that passed.
all_passed() {
	local summary

	summary=$(grep 'Testing complete' "$report")
	echo "$summary; the sources have $cases cases"
	[[ $summary =~ Ran\ ([0-9]+)\ tests:\ passed:\ ([0-9]+)$ ]] &&
		((cases > 0 && BASH_REMATCH[1] >= cases && BASH_REMATCH[1] == BASH_REMATCH[2]))
}

check "kunit.py run succeeds" run_tool
check "it reports every case as passed" all_passed
finish
