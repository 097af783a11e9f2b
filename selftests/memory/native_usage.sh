#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# A native build counts its heap.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

cat >"$scratch/usage.c" <<'END'
#include <assert.h>
#include <errno.h>
#include <kgmp/task.h>
#include <stdlib.h>

int main(void)
{
	struct kgmp_memory_stats with, without;
	void *block = malloc(8 << 20);

	assert(!kgmp_memory_stats(&with, sizeof(with)));
	free(block);
	assert(!kgmp_memory_stats(&without, sizeof(without)));
	assert(with.kinds[KGMP_MEMORY_HEAP].used >= 8 << 20 && with.total.held >= with.total.used);
	assert(without.total.used < 1 << 20 && without.total.peak == with.total.held);
	assert(kgmp_memory_stats(NULL, sizeof(with)) == -EFAULT);
}
END

check "it builds" kgmp build --native "$scratch/usage.c" -o "$scratch/usage"
check "it sees a block come and go" "$scratch/usage"
finish
