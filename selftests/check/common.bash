# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of --check share. Each sets $fixture to the name of its program.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/tap.sh"

built=$KGMP_BUILD/selftests/check
fixture=

# The file and line that has the comment $1.
at() {
	local source=selftests/check/fixtures/$fixture.c

	echo "$source:$(grep -nF "/* $1 */" "$KGMP_TOP/$source" | cut -d: -f1)"
}

# reports FAULT TEXT: the program panics with TEXT, at the line that has the comment FAULT.
reports() {
	local report status=0

	report=$(kgmp run "$built/$fixture.kgmp" "$1" 2>&1) || status=$?
	contains "${report%%$'\n'*}" "$2" && contains "$report" "main at $(at "$1") " &&
		equal 2 "$status"
}
