#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# TLS with the records in the kernel.

# shellcheck source=selftests/tls/lib/checks.sh
. "$(dirname "$0")/lib/checks.sh"

all_closed() {
	! grep -E '^TlsCurr.*[1-9]' /proc/net/tls_stat
}

check "the kernel has TLS" load_kernel_tls
[[ $KGMP_KERNEL == stock ]] && silent=1000 || silent=50
check "between tasks" between_tasks kernel "$silent"
check "no connection is left in the kernel" eventually all_closed
finish
