#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock,latest
#
# A program of over 50,000 instructions is cut into shards, and is right across them.
# Kept in one, it is right across its far jumps.
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/compare.bash"

large=$KGMP_BUILD/selftests/cc/large

count=$(instructions "$large/whole.kgmp")
check "it has $count instructions" test "$count" -ge 50000
check "it is cut into shards" test "$(shards "$large/310.kgmp")" -ge 4
check_ways large/310 ""
check "it can be kept in one" equal 1 "$(shards "$large/whole.kgmp")"
check "and gives the same" equal "$(<"$large/310.expected")" "$(kgmp run "$large/whole.kgmp")"
finish
