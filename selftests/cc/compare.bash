# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

matches_native() {
	local stem=$KGMP_BUILD/selftests/cc/$1 output

	[[ -s $stem.expected ]] && output=$(kgmp run "$stem$2.kgmp") &&
		diff "$stem.expected" - <<<"$output"
}

# check_ways PROGRAM WAY...: PROGRAM's images print what its native build did.
check_ways() {
	local program=$1 way

	shift
	for way; do
		check "$program$way" matches_native "$program" "$way"
	done
}

# The count of an image's code section, from its header.
instructions() {
	echo $(($(od -An -tu4 -j44 -N4 "$1")))
}

# How many shards an image has.
shards() {
	(($(od -An -tu4 -j8 -N4 "$1") == 1)) && echo 1 || echo $(($(od -An -tu4 -j116 -N4 "$1")))
}
