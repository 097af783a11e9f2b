#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock cpus=2
#
# The task C library gives the results of the system's.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/libc/lib/compare.sh
. "$(dirname "$0")/lib/compare.sh"

export GREETING='grüß dich' TZ=Europe/Berlin

check "text and integers" as_native 50 text -v --name=kgmp -n 2 rest
check "floating point and 128-bit integers" as_native 29 numbers
check "streams, dates and clocks" as_native 30 files "$scratch"
check "time zones come from their files" contains "$(<"$scratch/tasks")" "11:46 CEST +0200"
check "the ways to end a task" as_native 7 endings
check "its destructors run inside it" equal 4 "$(grep -c 'slept 0, same task 1' "$scratch/tasks")"
finish
