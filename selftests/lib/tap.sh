# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For shell tests: source this, make checks, and end with "finish". It sets
# KGMP_TOP and KGMP_BUILD, puts kgmp on the PATH, and makes the directory $scratch.

: "${KGMP_TOP:=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)}"
: "${KGMP_BUILD:=$KGMP_TOP/build}"
PATH=$KGMP_BUILD:$PATH
export KGMP_BUILD
[[ ${KGMP_SCHEDULER-} != private ]] || PATH=$KGMP_TOP/selftests/lib/private:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tap_count=0
tap_failures=0

echo "TAP version 13"

# check NAME COMMAND...: passes if COMMAND succeeds; if not, shows its output.
check() {
	local name=$1 output=$scratch/.output

	shift
	tap_count=$((tap_count + 1))
	if "$@" >"$output" 2>&1; then
		echo "ok $tap_count $name"
	else
		awk '{ print "# " $0 }' "$output"
		echo "not ok $tap_count $name"
		tap_failures=$((tap_failures + 1))
	fi
}

# equal EXPECTED ACTUAL
equal() {
	[[ $1 == "$2" ]] && return
	printf 'expected: %s\n  actual: %s\n' "$1" "$2"
	return 1
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] && return
	printf 'expected to find: %s\nin: %s\n' "$2" "$1"
	return 1
}

# exits STATUS PART COMMAND...: COMMAND ends with STATUS, and its output holds PART.
exits() {
	local expected=$1 part=$2 output status=0

	shift 2
	output=$("$@" 2>&1) || status=$?
	contains "$output" "$part" || return
	equal "status $expected" "status $status" || { echo "$output" && false; }
}

finish() {
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}
