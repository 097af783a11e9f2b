#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock cpus=2
#
# A transfer that is cut short loses and repeats no byte, whatever the two descriptors are.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

program=$KGMP_BUILD/selftests/io/tasks/cut_short
trials=119 extent=()
[[ -z ${KGMP_TEST_ALL-} ]] || trials=476 extent=(all)

check "in a task" exits 0 "$trials trials passed" kgmp run "$program.kgmp" "${extent[@]}"
[[ $KGMP_SCHEDULER == private ]] ||
	check "natively" exits 0 "$trials trials passed" "$program.native" "${extent[@]}"
finish
