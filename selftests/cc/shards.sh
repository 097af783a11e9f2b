#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,debug cpus=2
#
# Tasks that keep crossing between shards are preempted, and the tools see through it.

# shellcheck source=selftests/observe/common.bash
. "$(dirname "$0")/../observe/common.bash"
. "$(dirname "$0")/compare.bash"

image=$KGMP_BUILD/selftests/cc/fixtures/crossings.kgmp

shard_of() {
	echo $(($(kgmp objdump "$image" "$1" | awk '$1 ~ /^[0-9]+$/ { print $1; exit }') >> 20))
}

apart() {
	equal 5 "$(for name in spin pointed named wait_here waiter; do shard_of "$name"; done | sort -u | wc -l)"
}

# Nearly every stop of such a task is halfway through a call or a return.
profiles() {
	kgmp profile -- kgmp run "$image" brief | tee "$scratch/folded" &&
		grep -q '^spin;pointed;named ' "$scratch/folded" &&
		! grep -E 'spin|pointed|named' "$scratch/folded" | grep -vE '^spin(;pointed(;named)?)? [0-9]+$'
}

dumps() {
	local dump

	dump=$(kgmp dump "$1") || return
	echo "$dump"
	[[ $(awk '/^    / { printf "%s ", $1 }' <<<"$dump") == *"wait_here waiter "* ]]
}

check "each function has a shard of its own" apart
check "objdump lists every shard" equal "$(shards "$image")" "$(kgmp objdump "$image" | grep -c '^Shard ')"
check "more tasks than Ps all get their turns" exits 0 "" kgmp run "$image" brief
check "a profile has only true stacks" profiles
kgmp run "$image" &
owner=$!
check "a dump crosses shards" eventually dumps $owner
kill $owner
wait $owner
finish
