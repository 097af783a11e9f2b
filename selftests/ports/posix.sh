#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,debug cpus=2 schedulers=shared,private timeout=120
#
# Threads, record locks and other calls of portable programs give tasks what they give a process.
. "$(dirname "$0")/../lib/tap.sh"
programs=$KGMP_BUILD/selftests/ports/tasks

matches_process() {
	"$programs/$1" "$scratch/file" >"$scratch/expected" 2>&1 && [[ -s $scratch/expected ]] &&
		kgmp run "$programs/$1.kgmp" "$scratch/file" 2>&1 | sed "s/^$1.kgmp:/$1:/" |
		diff "$scratch/expected" -
}

set -o pipefail
for program in threads record_locks system; do
	check "$program" matches_process "$program"
done
finish
