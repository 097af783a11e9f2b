#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Plain --check finds an access to an absent page of the arena.

# shellcheck source=selftests/check/common.bash
. "$(dirname "$0")/common.bash"

fixture=pages
for fault in store freed ${KGMP_TEST_ALL:+load atomic memcpy strlen}; do
	check "$fault" reports "$fault" "a page of the arena that was never allocated, or was freed"
done
check "zeros in pages that are there pass, in little memory" \
	kgmp run --max-memory 1M "$built/pages.kgmp" nothing
check "an address past max_memory is found" \
	exits 2 "$(at load) " kgmp run --max-memory 1M "$built/pages.kgmp" load
finish
