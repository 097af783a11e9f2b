// SPDX-License-Identifier: GPL-2.0-only
/* The traps of the page pool. Work that needs an owner's thread is a chore: see hostcall.h. */
#include <linux/nospec.h>

#include "trap/pages.h"

/* A flag in the low bit of the address that a chore returns. */
#define ALL_ZERO 1

static bool is_for_tasks(u64 kind)
{
	return kind == KGMP_MEMORY_HEAP || kind == KGMP_MEMORY_LOCALS;
}

static s64 pass_result(struct kgmp_task *task, s64 result)
{
	return result;
}

static s64 supply_zeroed(struct kgmp_runtime *rt, const u64 *args)
{
	return kgmp_supply_zeroed(rt, args[0], KGMP_MEMORY_HEAP);
}

s64 kgmp_trap_memory(struct kgmp_task *task)
{
	return task->step.args[0] ? kgmp_await_chore(task, supply_zeroed, pass_result) : -EINVAL;
}

static int check_pages(const u64 *args, bool placed)
{
	if (!args[0] || !PAGE_ALIGNED(args[0]) || !is_for_tasks(args[1]))
		return -EINVAL;
	return placed && !PAGE_ALIGNED(args[2]) ? -EINVAL : 0;
}

/* Numbers that are out of range come out as a page or a count that no arena has. */
static struct kgmp_page_request request_from(struct kgmp_runtime *rt, const u64 *args, bool placed)
{
	u64 first = PFN_DOWN(min_t(u64, args[2] - rt->arena.start, SZ_8G));

	return (struct kgmp_page_request){
		.first = placed ? first : KGMP_ANY_PAGE,
		.count = PFN_DOWN(min_t(u64, args[0], SZ_8G)),
		.kind = args[1],
	};
}

static s64 granted(struct kgmp_runtime *rt, const struct kgmp_page_request *request)
{
	return kgmp_arena_address(&rt->arena, request->first) | (request->zeroed ? ALL_ZERO : 0);
}

static s64 pass_pages(struct kgmp_task *task, s64 result)
{
	task->step.value = result >= 0 && result & ALL_ZERO;
	return result - task->step.value;
}

static s64 supply_anywhere(struct kgmp_runtime *rt, const u64 *args)
{
	struct kgmp_page_request request = request_from(rt, args, false);

	return kgmp_supply_pages(rt, &request) ?: granted(rt, &request);
}

static s64 supply_in_place(struct kgmp_runtime *rt, const u64 *args)
{
	struct kgmp_page_request request = request_from(rt, args, true);

	return kgmp_supply_pages(rt, &request) ?: granted(rt, &request);
}

static s64 get_pages(struct kgmp_task *task, bool placed)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	const u64 *args = task->step.args;
	struct kgmp_page_request request = request_from(rt, args, placed);
	int err = check_pages(args, placed);

	/* The arena has no gap below its highest page. */
	if (!err && placed && !kgmp_arena_holds(&rt->arena, args[2], 0))
		err = -EBUSY;
	err = err ?: kgmp_pool_get(rt, &request);
	if (err == -ENOBUFS)
		return kgmp_await_chore(task, placed ? supply_in_place : supply_anywhere,
					pass_pages);
	return pass_pages(task, err ?: granted(rt, &request));
}

s64 kgmp_trap_pages_get(struct kgmp_task *task)
{
	return get_pages(task, false);
}

s64 kgmp_trap_pages_get_at(struct kgmp_task *task)
{
	return get_pages(task, true);
}

s64 kgmp_trap_pages_put(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_page_request request = request_from(rt, task->step.args, true);

	return check_pages(task->step.args, true) ?:
		       kgmp_pool_put(rt, request.first, request.count, request.kind);
}

static s64 trim(struct kgmp_runtime *rt, const u64 *args)
{
	return kgmp_supply_trim(rt);
}

s64 kgmp_trap_trim(struct kgmp_task *task)
{
	return kgmp_await_chore(task, trim, pass_result);
}

s64 kgmp_trap_count_use(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	u64 kind = task->step.args[0], address = task->step.args[1];

	if (!is_for_tasks(kind))
		return -EINVAL;
	if (!kgmp_arena_word(&rt->arena, address, sizeof(u64)))
		return -EFAULT;
	WRITE_ONCE(rt->pool.counters[array_index_nospec(kind, KGMP_MEMORY_IDLE)], address);
	return 0;
}

static s64 supply_page_map(struct kgmp_runtime *rt, const u64 *args)
{
	return kgmp_supply_page_map(rt);
}

static s64 pass_page_map(struct kgmp_task *task, s64 result)
{
	task->step.value = kgmp_task_runtime(task)->pool.capacity;
	return result;
}

s64 kgmp_trap_page_map(struct kgmp_task *task)
{
	return kgmp_await_chore(task, supply_page_map, pass_page_map);
}
