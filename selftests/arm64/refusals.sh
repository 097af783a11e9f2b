#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: timeout=1800
#
# On an arm64 machine that cannot run kgmp, the doctor and the load both say why.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# In the guest. A copy of kgmp with no compiler beside it spares the doctor a slow build.
# shellcheck disable=SC2016 # The guest's shell expands it.
try='insmod "$KGMP_MODULE"
	dmesg | sed -n "s/.*] kgmp: /log: /p"
	cp "$KGMP_BUILD/kgmp" /tmp
	PATH=/none /tmp/kgmp doctor
	echo "doctor: $?"
	kgmp run selftests/interface/fixtures/version-1.kgmp
	echo "run: $?"'

# refused OUTPUT CHECK REASON
refused() {
	contains "$1" "$(printf 'FAIL  %-16s%s' "$2" "$3")" && contains "$1" "doctor: 1" &&
		grep "^kgmp: .*$3" <<<"$1" && contains "$1" "run: 1"
}

check "the module builds" selftests/vm/module arm64
output=$(selftests/vm/run --arch arm64 --processor cortex-a72 --no-module -- sh -c "$try" 2>&1)
check "on Armv8.0 it says why it does not load" \
	contains "$output" "log: this processor or kernel lacks the LSE atomics"
check "and so do the doctor and the load" \
	refused "$output" processor "this processor lacks the LSE atomics"

reason="this kernel has pages of 16 KiB: boot one with pages of 4 KiB"
check "the module builds for pages of 16 KiB" selftests/vm/module arm64-16k
output=$(selftests/vm/run --kernel arm64-16k --no-module -- sh -c "$try" 2>&1)
check "there it says why it does not load" contains "$output" "log: $reason"
check "and so do the doctor and the load" refused "$output" kernel "$reason"
finish
