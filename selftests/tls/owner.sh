#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock schedulers=private quick=no
#
# The same calls on a kernel that has no TLS.

# shellcheck source=selftests/tls/lib/checks.sh
. "$(dirname "$0")/lib/checks.sh"

check "the kernel has no TLS" eventually unload_kernel_tls
check "between tasks" between_tasks owner 50
check "an exit loses nothing" sends_all_at_exit
finish
