#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Under Arm's own memory model, an exchange on a word that nobody shares is a full barrier.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

unstable=$KGMP_TOP/selftests/vm/unstable
herd_library=$("$unstable" herdtools7)/usr/share/herdtools7/herd

outcome_of() {
	"$unstable" herdtools7 herd7 -set-libdir "$herd_library" "$1" |
		awk '$1 == "Observation" { print $3 }'
}

for test in "$KGMP_TOP"/selftests/arm64/fixtures/*.litmus; do
	name=$(basename "$test" .litmus)
	check "$name holds" equal Never "$(outcome_of "$test")"
	for nth in 1 2; do
		sed -z "s/SWPAL/SWP/$nth" "$test" >"$scratch/weak.litmus"
		check "$name fails without barrier $nth" \
			equal Sometimes "$(outcome_of "$scratch/weak.litmus")"
	done
done
finish
