// SPDX-License-Identifier: GPL-2.0-only
/* The life of a runtime: it is attached, ended by whoever asks first, torn down, and freed. */
#include <linux/bpf.h>
#include <linux/memcontrol.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>

#include "runtime/program.h"
#include "runtime/task.h"
#include "sched/private.h"

/* How long an owner waits for a teardown that has stopped making progress. */
#define STUCK_TIMEOUT (20 * HZ)

static unsigned int max_runtimes = 1024;
module_param(max_runtimes, uint, 0644);
MODULE_PARM_DESC(max_runtimes, "Runtimes at once (default 1024)");

static atomic_t nr_runtimes;
static struct workqueue_struct *teardown_queue;

static int check_limits(const struct kgmp_limits *limits, struct kgmp_why *why)
{
	const struct {
		const char *name;
		u64 value;
		u64 max;
	} checks[] = {
		{ "stack", limits->stack, SZ_2G },
		{ "tasks", limits->tasks, 16000000 },
		{ "chans", limits->chans, 16000000 },
		{ "chan_capacity", limits->chan_capacity, SZ_64M },
		{ "select_cases", limits->select_cases, SZ_64K },
		{ "fds", limits->fds, KGMP_SLOTS },
	};

	for (int i = 0; i < ARRAY_SIZE(checks); i++) {
		if (checks[i].value > checks[i].max)
			return kgmp_refuse(why, -ERANGE, "max_%s is %llu, and can be %llu at most",
					   checks[i].name, checks[i].value, checks[i].max);
	}
	return 0;
}

static int set_limits(struct kgmp_limits *limits, const struct kgmp_ioc_attach *attach,
		      struct kgmp_why *why)
{
	*limits = (struct kgmp_limits){
		.stack = attach->max_stack ?: SZ_64M,
		.tasks = attach->max_tasks ?: SZ_4M,
		.blocking = attach->max_blocking ?: KGMP_DEFAULT_MAX_BLOCKING,
		.chans = attach->max_chans ?: SZ_4M,
		.chan_capacity = attach->max_chan_capacity ?: SZ_1M,
		.select_cases = attach->max_select_cases ?: SZ_1K,
		.fds = min_t(u64, attach->max_fds ?: SZ_1M, rlimit(RLIMIT_NOFILE)),
	};
	return check_limits(limits, why);
}

static int check_attach(const struct kgmp_ioc_attach *attach, struct kgmp_why *why)
{
	/* Checked here, since the descriptors of the device and the program can be passed on. */
	if (!bpf_capable() || !perfmon_capable())
		return kgmp_refuse(why, -EPERM, "tasks need CAP_BPF and CAP_PERFMON; run as root");
	if (attach->version != KGMP_STEP_VERSION)
		return kgmp_refuse(why, -EPROTONOSUPPORT,
				   "the program has step version %u and the module %u; upgrade it",
				   attach->version, KGMP_STEP_VERSION);
	if (attach->flags &
	    ~(KGMP_ATTACH_DETECT_DEADLOCK | KGMP_ATTACH_PRIVATE | KGMP_ATTACH_RELEASE))
		return kgmp_refuse(why, -EINVAL, "unknown flags %#x", attach->flags);
	if (attach->release_fd && !(attach->flags & KGMP_ATTACH_RELEASE))
		return kgmp_refuse(why, -EINVAL, "release_fd is only for KGMP_ATTACH_RELEASE");
	if (attach->pad || attach->pad2 || attach->shards_pad)
		return kgmp_refuse(why, -EINVAL, "the padding is not zero");
	if (!is_power_of_2(attach->first_stack) || attach->first_stack < KGMP_SEGMENT_MIN ||
	    attach->first_stack > KGMP_FIRST_SEGMENT_MAX)
		return kgmp_refuse(why, -EINVAL, "first_stack must be a power of two from %u to %u",
				   KGMP_SEGMENT_MIN, KGMP_FIRST_SEGMENT_MAX);
	return 0;
}

static int choose_scheduler(struct kgmp_runtime *rt, const struct kgmp_ioc_attach *attach,
			    struct kgmp_why *why)
{
	if (!(attach->flags & KGMP_ATTACH_PRIVATE)) {
		if (attach->procs)
			return kgmp_refuse(why, -EINVAL, "procs is only for a private scheduler");
		rt->memcg = get_mem_cgroup_from_mm(rt->mm);
		return 0;
	}
	if (!attach->procs || attach->procs > num_possible_cpus())
		return kgmp_refuse(why, -ERANGE,
				   "procs is %u, and must be from 1 to %u on this machine",
				   attach->procs, num_possible_cpus());
	return kgmp_private_create(&rt->group, attach->procs);
}

static void tear_down(struct work_struct *work)
{
	struct kgmp_runtime *rt = container_of(work, struct kgmp_runtime, teardown);

	/* 1. Every task ends, and every job has its result. */
	kgmp_group_drain(&rt->group);
	if (kgmp_group_is_private(&rt->group))
		kgmp_private_close(rt->group.sched);
	kgmp_deadlock_stop(&rt->deadlock);
	/* 2. What the tasks held is let go, so that ports and locks are free. */
	kgmp_fdtable_end(&rt->fds);

	/* 3. The owner may go on. Unloading waits for the rest of this function. */
	module_put(THIS_MODULE);
	complete_all(&rt->ended);
	wake_up_all(&rt->results.collectors);
	kgmp_runtime_put(rt);
}

/* Also works on a runtime that was only partly set up. */
static void free_runtime(struct kref *refs)
{
	struct kgmp_runtime *rt = container_of(refs, struct kgmp_runtime, refs);

	kgmp_reclaim_stop(rt);
	kgmp_group_withdraw(&rt->group);
	if (kgmp_group_is_private(&rt->group))
		kgmp_private_destroy(rt->group.sched);
	for (u32 index = 1; index <= kgmp_ids_last(&rt->group.ids); index++) {
		struct kgmp_g *g = kgmp_ids_find(&rt->group.ids, index);

		if (g)
			kgmp_task_free(kgmp_task_of(g));
		cond_resched();
	}
	kgmp_fdtable_fini(&rt->fds);
	kgmp_sync_fini(&rt->sync);
	kgmp_clocks_fini(&rt->clocks);
	kgmp_stacks_fini(&rt->stacks);
	kgmp_limbo_fini(&rt->supply.limbo);
	kgmp_pool_fini(&rt->pool);
	kgmp_arena_fini(&rt->arena);
	kgmp_program_fini(&rt->program);
	put_pid(rt->owner);
	mem_cgroup_put(rt->memcg);
	mmdrop(rt->mm);
	kgmp_group_fini(&rt->group);
	kfree(rt);
	atomic_dec(&nr_runtimes);
}

/* Gets the first runtime whose id is *@id or higher, and stores its id there. NULL if none is. */
struct kgmp_runtime *kgmp_runtime_get_next(unsigned long *id)
{
	struct kgmp_group *group;

	guard(spinlock)(&kgmp_groups.xa_lock);
	xa_for_each_start(&kgmp_groups, *id, group, *id) {
		struct kgmp_runtime *rt = kgmp_group_runtime(group);

		if (rt && kref_get_unless_zero(&rt->refs))
			return rt;
	}
	return NULL;
}

void kgmp_runtime_put(struct kgmp_runtime *rt)
{
	kref_put(&rt->refs, free_runtime);
}

static struct kgmp_runtime *alloc_runtime(const struct kgmp_ioc_attach *attach)
{
	struct kgmp_runtime *rt = kzalloc(sizeof(*rt), KGMP_GFP);

	if (!rt || kgmp_group_init(&rt->group, &kgmp_task_ops, current->group_leader->comm)) {
		kfree(rt);
		return NULL;
	}
	rt->mm = current->mm;
	mmgrab(rt->mm);
	rt->owner = get_pid(task_tgid(current));
	rt->image = attach->image;
	rt->image_size = attach->image_size;
	kgmp_deadlock_init(&rt->deadlock, attach->flags & KGMP_ATTACH_DETECT_DEADLOCK);
	kgmp_hostcalls_init(&rt->hostcalls);
	kgmp_results_init(&rt->results);
	kgmp_scopes_init(&rt->scopes);
	kgmp_clocks_init(&rt->clocks);
	kgmp_reclaim_init(rt);
	mutex_init(&rt->supply.lock);
	kgmp_limbo_init(&rt->supply.limbo, &rt->group);
	spin_lock_init(&rt->calls.lock);
	spin_lock_init(&rt->status_lock);
	INIT_WORK(&rt->teardown, tear_down);
	init_completion(&rt->ended);
	kref_init(&rt->refs);
	return rt;
}

static int set_up_memory(struct kgmp_runtime *rt, const struct kgmp_ioc_attach *attach,
			 struct kgmp_why *why)
{
	struct bpf_map *map = kgmp_program_arena(&rt->program);
	struct bpf_prog *release = NULL;

	if (attach->flags & KGMP_ATTACH_RELEASE)
		release = kgmp_release_program_get(attach->release_fd, rt->program.shards[0], why);
	if (IS_ERR(release))
		return PTR_ERR(release);
	rt->arena.release = release;
	rt->group.budget.squeeze = release ? &rt->squeeze : NULL;
	rt->group.budget.limit = attach->max_memory;
	return kgmp_arena_init(&rt->arena, map) ?: kgmp_pool_init(&rt->pool, map->max_entries);
}

/*
 * The Ps' pools keep 1/64 of this many tasks, which no review frees. So under max_memory it is
 * chosen to hold them to an eighth of that limit.
 */
static u32 tasks_for_pools(const struct kgmp_limits *limits, const struct kgmp_ioc_attach *attach)
{
	u64 fit = attach->max_memory / (sizeof(struct kgmp_task) + attach->first_stack);

	return attach->max_memory ? min_t(u64, limits->tasks, 8 * fit) : limits->tasks;
}

static int set_up(struct kgmp_runtime *rt, const struct kgmp_ioc_attach *attach,
		  struct kgmp_why *why)
{
	int err = set_limits(&rt->limits, attach, why);

	if (err)
		return err;
	rt->group.max_blocking = rt->limits.blocking;
	kgmp_fdtable_init(&rt->fds, &rt->group.budget, rt->limits.fds);
	kgmp_gpool_size(&rt->group, tasks_for_pools(&rt->limits, attach));
	err = kgmp_program_init(&rt->program, attach, why) ?: set_up_memory(rt, attach, why);
	if (err)
		return err;
	err = kgmp_sync_init(&rt->sync, &rt->group.budget, rt->limits.chans,
			     rt->limits.chan_capacity);
	if (err)
		return err;
	err = kgmp_stacks_init(&rt->stacks, attach->first_stack, rt->pool.capacity) ?:
		      kgmp_stacks_read_sizes(&rt->stacks, attach, why);
	if (err)
		return err;

	return choose_scheduler(rt, attach, why) ?: kgmp_group_publish(&rt->group);
}

struct kgmp_runtime *kgmp_runtime_create(const struct kgmp_ioc_attach *attach, kgmp_step_fn step,
					 struct kgmp_why *why)
{
	struct kgmp_runtime *rt;
	int err = check_attach(attach, why);

	if (err)
		return ERR_PTR(err);
	if (atomic_inc_return(&nr_runtimes) > READ_ONCE(max_runtimes))
		err = kgmp_refuse(why, -EMFILE, "too many runtimes; raise kgmp's max_runtimes");
	rt = err ? NULL : alloc_runtime(attach);
	if (!rt) {
		atomic_dec(&nr_runtimes);
		return ERR_PTR(err ?: -ENOMEM);
	}
	rt->step = step;
	err = set_up(rt, attach, why);
	if (err) {
		kgmp_runtime_put(rt);
		return ERR_PTR(err);
	}
	return rt;
}

/* Starts the teardown, unless someone was first. @task is the running one that asks, or NULL. */
void kgmp_runtime_end(struct kgmp_runtime *rt, enum kgmp_ending ending, int code,
		      const struct kgmp_task *task, const char *text)
{
	/* Held to the end: a second caller may rely on the stop, and drop its reference. */
	guard(spinlock)(&rt->status_lock);
	if (rt->status.ending)
		return;
	rt->status.ending = ending;
	rt->status.code = code;
	strscpy(rt->status.text, text);
	if (task)
		kgmp_task_describe(task, &rt->status.task);
	kgmp_group_stop(&rt->group);
	wake_up_all(&rt->hostcalls.servers);
	/* A task can be stuck in I/O for longer than the device stays open. */
	kref_get(&rt->refs);
	__module_get(THIS_MODULE);
	queue_work(teardown_queue, &rt->teardown);
}

/* The status of a job that the runtime's end has cut short. */
int kgmp_runtime_error(struct kgmp_runtime *rt)
{
	guard(spinlock)(&rt->status_lock);
	return rt->status.ending == KGMP_ENDING_PANIC ? -ENOTRECOVERABLE : -ESHUTDOWN;
}

/* Ends the runtime and waits. -ETIMEDOUT if a task is in I/O that cannot be interrupted. */
int kgmp_runtime_shut_down(struct kgmp_runtime *rt)
{
	struct kgmp_group_counts before, after;

	kgmp_runtime_end(rt, KGMP_ENDING_SHUTDOWN, 0, NULL, "");
	do {
		kgmp_group_read_counts(&rt->group, KGMP_ALL_PROCS, &before);
		if (wait_for_completion_timeout(&rt->ended, STUCK_TIMEOUT))
			return 0;
		kgmp_group_read_counts(&rt->group, KGMP_ALL_PROCS, &after);
	} while (after.exited != before.exited);
	return -ETIMEDOUT;
}

int kgmp_runtimes_init(void)
{
	teardown_queue = alloc_workqueue("kgmp", WQ_UNBOUND, WQ_MAX_ACTIVE);
	return teardown_queue ? 0 : -ENOMEM;
}

void kgmp_runtimes_exit(void)
{
	destroy_workqueue(teardown_queue);
}
