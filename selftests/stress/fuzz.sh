#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=debug cpus=2
#
# A short, seeded run of the fuzzer. "make fuzz" runs a long one.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

happened() {
	grep "^total $1 [1-9]" /sys/kernel/debug/kgmp/stats
}

fuzz() {
	"$KGMP_BUILD/selftests/stress/helpers/fuzz" 20000 1 >"$scratch/counts"
}

check "garbled ioctls and traps do no harm" fuzz
check "careless threads ran tasks and made their host calls" \
	grep -E ' [1-9][0-9]* private runs, [1-9][0-9]* host calls' "$scratch/counts"
check "channels had rings to write it over" grep '^[1-9][0-9]* rounds made rings' "$scratch/counts"
check "control messages went out and came in" grep '^[1-9][0-9]* times control' "$scratch/counts"
for event in park timer stack_grow pool_hit; do
	check "the garbage got as far as $event" happened "$event"
done
finish
