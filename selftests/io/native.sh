#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock cpus=2 schedulers=shared
#
# kgmp_forward passes the same cases in a native build.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

check "forward" exits 0 "all passed" "$KGMP_BUILD/selftests/io/tasks/forward.native"
finish
