#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2
#
# Runs the manual's C samples, against the output that the page shows.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

samples=$KGMP_BUILD/selftests/manual/samples
pages=(docs/tutorial.md docs/tasks.md)

shown_after() {
	awk -v title="/* $1.c */" '$0 == title { found = 1 }
		inside && /^```/ { exit }
		inside
		found && /^```text/ { inside = 1 }' "${pages[@]}"
}

prints_what_is_shown() {
	local shown

	shown=$(shown_after "$1")
	[[ $shown ]] && equal "$shown" "$(kgmp run "$samples/$1.kgmp" 2>&1 | sed '/^$/,$d')"
}

echoes() {
	local server reply

	kgmp run "$samples/echo.kgmp" &
	server=$!
	until exec 3<>/dev/tcp/127.0.0.1/7000; do
		kill -0 "$server" && sleep 0.1 || return
	done
	echo ping >&3
	read -r reply <&3
	kill "$server"
	wait "$server"
	equal ping "$reply"
}

check "the README's server echoes" echoes
while read -r name; do
	check "$name.c prints what the manual shows" prints_what_is_shown "$name" </dev/null
done < <(sed -n 's,^/\* \(.*\)\.c \*/$,\1,p' "${pages[@]}")
check "the fragments do what the manual says" exits 0 "bytes of heap in use" \
	env LD_LIBRARY_PATH="$KGMP_BUILD" "$samples/fragments_host" "$samples/fragments.kgmp"
finish
