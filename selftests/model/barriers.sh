#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host quick=no
#
# Checks each litmus test against the kernel's memory model, and then again with each of its
# barriers taken out in turn. A test describes an outcome that must never be.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

unstable=$KGMP_TOP/selftests/vm/unstable
model=$("$KGMP_TOP/selftests/vm/kernel" source)/tools/memory-model
herd_library=$("$unstable" herdtools7)/usr/share/herdtools7/herd

# Takes the ordering out of one line.
weaken='s/^\t*smp_r\?mb();//
	s/smp_store_mb(/WRITE_ONCE(/
	s/smp_store_release(/WRITE_ONCE(*/
	s/smp_load_acquire(/READ_ONCE(*/
	s/atomic_read_acquire(/atomic_read(/
	s/= \(xchg\|cmpxchg\|atomic_xchg\|atomic_fetch_sub\)(/= \1_relaxed(/'

# outcome_is Never|Sometimes FILE
outcome_is() {
	local report

	report=$(cd "$model" &&
		"$unstable" herdtools7 herd7 -set-libdir "$herd_library" -conf linux-kernel.cfg "$2")
	equal "$1" "$(awk '$1 == "Observation" { print $3 }' <<<"$report")"
}

for test in "$KGMP_TOP"/selftests/model/litmus/*.litmus; do
	name=$(basename "$test" .litmus)
	check "$name holds" outcome_is Never "$test"
	for line in $(diff --unchanged-line-format= --old-line-format='%dn ' --new-line-format= \
		"$test" <(sed "$weaken" "$test")); do
		sed "$line{$weaken}" "$test" >"$scratch/weak.litmus"
		check "$name fails without its barrier on line $line" \
			outcome_is Sometimes "$scratch/weak.litmus"
	done
done
finish
