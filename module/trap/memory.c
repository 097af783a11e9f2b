// SPDX-License-Identifier: GPL-2.0-only
/* Copying and filling are traps because BPF moves only eight bytes at a time. */
#include "trap/memory.h"

static int check_block(struct kgmp_task *task, u64 address)
{
	u64 size = task->step.args[2];

	if (size > KGMP_BLOCK_MAX)
		return -EINVAL;
	return kgmp_arena_holds(&kgmp_task_runtime(task)->arena, address, size) ? 0 : -EFAULT;
}

static void *byte_at(struct kgmp_task *task, u64 address)
{
	return kgmp_arena_word(&kgmp_task_runtime(task)->arena, address, 1);
}

/* Adjacent pages of the arena have unrelated kernel addresses, so the work goes page by page. */
static u64 rest_of_page(u64 address)
{
	return PAGE_SIZE - offset_in_page(address);
}

static u64 page_so_far(u64 end)
{
	return offset_in_page(end - 1) + 1;
}

s64 kgmp_trap_copy(struct kgmp_task *task)
{
	u64 to = task->step.args[0], from = task->step.args[1], size = task->step.args[2], part;
	int err = check_block(task, to) ?: check_block(task, from);

	if (err)
		return err;
	if (to - from >= size) {
		for (; size; size -= part, to += part, from += part) {
			part = min3(size, rest_of_page(to), rest_of_page(from));
			memmove(byte_at(task, to), byte_at(task, from), part);
		}
	}
	/* If bytes are left, @to starts inside @from, so copy from the end. */
	for (; size; size -= part) {
		part = min3(size, page_so_far(to + size), page_so_far(from + size));
		memmove(byte_at(task, to + size - part), byte_at(task, from + size - part), part);
	}
	return 0;
}

s64 kgmp_trap_fill(struct kgmp_task *task)
{
	u64 to = task->step.args[0], size = task->step.args[2], part;
	int err = check_block(task, to);

	for (; !err && size; size -= part, to += part) {
		part = min(size, rest_of_page(to));
		memset(byte_at(task, to), task->step.args[1], part);
	}
	return err;
}
