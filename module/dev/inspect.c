// SPDX-License-Identifier: GPL-2.0-only
/* Listing runtimes and their tasks, which keep running: locks are held for one task at a time. */
#include "dev/inspect.h"
#include "runtime/task.h"
#include "runtime/usercopy.h"

/* False if no live task has that index. */
static bool describe(struct kgmp_runtime *rt, u32 index, struct kgmp_task_info *info)
{
	struct kgmp_g *g;

	guard(spinlock)(&rt->group.ids.lock);
	g = kgmp_ids_find_alive(&rt->group.ids, index);
	if (g)
		kgmp_task_describe(kgmp_task_of(g), info);
	return g;
}

long kgmp_ioctl_tasks(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_tasks *in = arg;
	void __user *next = u64_to_user_ptr(in->tasks);
	u64 index = in->cursor;
	long count = 0;

	if (!in->count ||
	    !kgmp_array_is_valid(in->count, in->stride, offsetofend(struct kgmp_task_info, reason)))
		return -EINVAL;
	while (count < in->count && index < kgmp_ids_last(&rt->group.ids)) {
		struct kgmp_task_info info;

		cond_resched();
		if (!describe(rt, ++index, &info))
			continue;
		if (kgmp_copy_struct_out(next, in->stride, &info, sizeof(info)))
			return -EFAULT;
		next += in->stride;
		count++;
	}
	in->cursor = index;
	return count;
}

long kgmp_ioctl_inspect(void *arg)
{
	struct kgmp_ioc_inspect *in = arg;
	unsigned long id = in->id;
	struct kgmp_group *group;
	struct kgmp_runtime *rt;

	guard(spinlock)(&kgmp_groups.xa_lock);
	group = xa_find(&kgmp_groups, &id, ULONG_MAX, XA_PRESENT);
	if (!group)
		return -ENOENT;
	*in = (struct kgmp_ioc_inspect){ .id = id,
					 .scheduler = kgmp_group_is_private(group) ? id : 0 };
	strscpy(in->name, group->name);
	rt = kgmp_group_runtime(group);
	/* A child may keep the file of a runtime that ended with its owner, or at an exec. */
	if (rt && atomic_read(&rt->mm->mm_users)) {
		in->pid = pid_vnr(rt->owner);
		in->image = rt->image;
		in->image_size = rt->image_size;
		in->arena = rt->arena.start;
		in->arena_bytes = READ_ONCE(rt->arena.extent);
	}
	return 0;
}

long kgmp_ioctl_inspect_tasks(void *arg)
{
	struct kgmp_ioc_inspect_tasks *in = arg;
	unsigned long id = in->id;
	struct kgmp_runtime *rt;
	long count;

	if (in->pad)
		return -EINVAL;
	rt = kgmp_runtime_get_next(&id);
	if (!rt)
		return -ENOENT;
	count = id == in->id ? kgmp_ioctl_tasks(rt, &in->list) : -ENOENT;
	kgmp_runtime_put(rt);
	return count;
}
