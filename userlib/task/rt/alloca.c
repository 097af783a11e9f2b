// SPDX-License-Identifier: MIT
/*
 * Memory for variable-length arrays, alloca() and very large locals. A function keeps its blocks on
 * a list, and frees them as it leaves the C blocks that declared them.
 *
 * The compiler adds the calls after it has optimized, so both functions are marked as used. They
 * must not touch a thread-local variable, since the memory for a task's thread-local variables may
 * itself come from here.
 */
#include "heap/cache.h"
#include "heap/large.h"
#include "heap/locals.h"

#define MAX_LOCAL (1UL << 31)

__attribute__((used)) void *__kgmp_locals_take(struct local **list, unsigned long size,
					       unsigned long alignment)
{
	unsigned long overhead = MAX(alignment, ALIGNMENT);
	struct block *block;
	struct local *local;

	if (unlikely(size > MAX_LOCAL - overhead))
		__kgmp_trap(KGMP_TRAP_PANIC, KGMP_CAUSE_STACK_OVERFLOW, 0, 0);
	size += overhead;
	block = size <= MAX_SMALL ? small_take(class_of(size, LOCALS)) :
				    __kgmp_large_take(size, LOCALS);
	if (unlikely(!block)) {
		__kgmp_trap(KGMP_TRAP_PANIC, KGMP_CAUSE_STACK_MEMORY, 0, 0);
		__builtin_unreachable();
	}
	local = memory_of(block);
	local->next = *list;
	*list = local;
	return (void *)(((uintptr_t)local + overhead) & -overhead);
}

__attribute__((used)) void __kgmp_locals_release(struct local **list, struct local *mark)
{
	while (*list != mark) {
		struct block *block = block_of(*list);

		*list = (*list)->next;
		if (is_small(block))
			small_give(block);
		else
			__kgmp_large_give(block, LOCALS);
	}
}
