#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest cpus=2
#
# The socket calls give a task, and a native build, what they give a plain Linux process.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

program=$KGMP_BUILD/selftests/io/tasks/like_linux

printf '127.0.0.1 four.test alias.test\n::1 six.test alias.test\n' >"$scratch/hosts"
echo 'hosts: files' >"$scratch/nsswitch.conf"

# Runs a command for which names come from those two files alone.
with_names() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount --bind "$0/hosts" /etc/hosts &&
		mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf && exec "$@"' "$scratch" "$@"
}

record() {
	with_names timeout 100 "$program.plain" >"$scratch/linux" && grep -qx "all rows ran" "$scratch/linux"
}

agrees() {
	with_names timeout 100 "$@" >"$scratch/results"
	diff -U0 "$scratch/linux" "$scratch/results"
}

check "a plain process runs every row" record
check "a task gets the same results" agrees kgmp run "$program.kgmp"
[[ $KGMP_SCHEDULER == private ]] || check "so does a native build" agrees "$program.native"
finish
