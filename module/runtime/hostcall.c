// SPDX-License-Identifier: GPL-2.0-only
/*
 * A host call is a trap that must be served in user space. The module only carries it: a libkgmp
 * thread takes the request, makes the real system call under the owner's seccomp filter, namespaces
 * and LSM, and replies. A chore (see hostcall.h) travels the same way, but the thread does it here,
 * without leaving the kernel.
 *
 * On a private scheduler that thread is the task's own M, which takes the request
 * out of KGMP_IOC_WORK and brings the reply back in.
 *
 * Once a request is taken, the host may be writing to the task's stack. So a task that is
 * interrupted tells the host so, and still waits for the reply.
 */
#include <linux/fdtable.h>
#include <linux/file.h>

#include "io/netpoll.h"
#include "runtime/task.h"
#include "sched/private.h"

/* In task->request_state. */
enum request_state {
	NO_REQUEST,
	PENDING, /* on the list */
	TAKEN,
	INTERRUPTING, /* taken, and on the list again */
};

struct request {
	struct list_head link;
	union {
		u64 id; /* from when it is taken */
		s64 result; /* from the reply */
	};
	kgmp_chore_fn chore; /* NULL for a host call */
	union {
		struct {
			pid_t thread; /* of the M that took the call, or 0 */
			struct kgmp_watch
				*watch; /* for its descriptor's close, in the first wait */
		};
		s64 (*then)(struct kgmp_task *task, s64 result);
	};
};

static struct request *request_of(struct kgmp_task *task)
{
	return kgmp_task_wait(task, struct request);
}

void kgmp_hostcalls_init(struct kgmp_hostcalls *calls)
{
	spin_lock_init(&calls->lock);
	INIT_LIST_HEAD(&calls->pending);
	init_waitqueue_head(&calls->servers);
}

void kgmp_hostcalls_want_release(struct kgmp_hostcalls *calls)
{
	if (READ_ONCE(calls->release))
		return;
	WRITE_ONCE(calls->release, true);
	wake_up(&calls->servers);
}

static void open_wait(struct kgmp_task *task, bool interruptible)
{
	enum kgmp_wait_reason reason = request_of(task)->chore ? KGMP_WAIT_MEMORY : KGMP_WAIT_HOST;

	if (interruptible)
		kgmp_wait_open(&task->g, reason, KTIME_MAX);
	else
		kgmp_wait_open_uninterruptible(&task->g, reason);
}

/* Returns the id by which the reply will find the task. */
static u64 mark_taken(struct kgmp_hostcalls *calls, struct kgmp_task *task)
{
	lockdep_assert_held(&calls->lock);
	if (task->request_state != INTERRUPTING) {
		calls->serial += KGMP_ID_GENERATION;
		request_of(task)->id = calls->serial | (task->g.id & KGMP_ID_INDEX_MAX);
	}
	task->request_state = TAKEN;
	return request_of(task)->id;
}

static void enqueue(struct kgmp_task *task, enum request_state state, bool interruptible)
{
	struct kgmp_hostcalls *calls = &kgmp_task_runtime(task)->hostcalls;
	struct request *request = request_of(task);

	lockdep_assert_held(&calls->lock);
	open_wait(task, interruptible);
	task->request_state = state;
	/* Interruptions and chores go first: every other thread of the host may be busy. */
	if (state == INTERRUPTING || request->chore)
		list_add(&request->link, &calls->pending);
	else
		list_add_tail(&request->link, &calls->pending);
	wake_up(&calls->servers);
	kgmp_step_woke_thread(&task->g);
}

static void withdraw(struct kgmp_task *task)
{
	if (task->request_state != TAKEN)
		list_del(&request_of(task)->link);
	task->request_state = NO_REQUEST;
}

static s64 collect_reply(struct kgmp_task *task)
{
	guard(spinlock)(&kgmp_task_runtime(task)->hostcalls.lock);
	if (task->request_state == NO_REQUEST)
		return request_of(task)->result;
	if (task->request_state == TAKEN && task->g.wait_result != -ESHUTDOWN) {
		enqueue(task, INTERRUPTING, false);
		return kgmp_task_park(task, collect_reply);
	}
	withdraw(task);
	return task->g.wait_result;
}

static s64 ask(struct kgmp_task *task, kgmp_chore_fn chore, bool interruptible, kgmp_trap_fn resume)
{
	request_of(task)->chore = chore;
	guard(spinlock)(&kgmp_task_runtime(task)->hostcalls.lock);
	enqueue(task, PENDING, interruptible);
	return kgmp_task_park(task, resume);
}

static s64 ask_own_m(struct kgmp_task *task, struct kgmp_ioc_work *work, bool interruptible,
		     kgmp_trap_fn resume)
{
	struct kgmp_hostcalls *calls = &kgmp_task_runtime(task)->hostcalls;

	work->call = task->step.args[0];
	memcpy(work->args, &task->step.args[1], sizeof(work->args));
	request_of(task)->chore = NULL;
	request_of(task)->thread = task_pid_vnr(current);
	guard(spinlock)(&calls->lock);
	open_wait(task, interruptible);
	work->id = mark_taken(calls, task);
	return kgmp_task_park(task, resume);
}

static s64 ask_host(struct kgmp_task *task, bool interruptible, kgmp_trap_fn resume)
{
	struct kgmp_ioc_work *work = kgmp_step_send_on_errand(&task->g);

	if (work)
		return ask_own_m(task, work, interruptible, resume);
	request_of(task)->thread = 0;
	return ask(task, NULL, interruptible, resume);
}

static s64 collect_after_close(struct kgmp_task *task)
{
	s64 result = collect_reply(task);

	if (task->resume)
		return kgmp_task_park(task, collect_after_close);
	return result == -EINTR ? -EBADF : result;
}

static s64 collect_on_fd(struct kgmp_task *task)
{
	kgmp_watch_stop(request_of(task)->watch);
	kfree(request_of(task)->watch);
	if (task->g.wait_result != KGMP_WATCH_WOKEN)
		return collect_reply(task);
	task->g.wait_result = -EINTR;
	return collect_after_close(task);
}

/* May sleep. */
static struct kgmp_watch *make_watch(struct kgmp_fdtable *fds, int fd)
{
	struct kgmp_file *file = kgmp_fd_get(fds, fd);
	struct kgmp_watch *watch;

	if (!file)
		return ERR_PTR(-EBADF);
	watch = kmalloc(sizeof(*watch), KGMP_GFP);
	if (watch) {
		kgmp_watch_init_for_close(watch, fd);
		kgmp_watch_bind(watch, file);
	}
	kgmp_file_put(file);
	return watch ?: ERR_PTR(-ENOMEM);
}

static s64 ask_host_on_fd(struct kgmp_task *task)
{
	struct kgmp_fdtable *fds = &kgmp_task_runtime(task)->fds;
	struct kgmp_watch *watch;

	kgmp_call_begin(&task->g);
	watch = make_watch(fds, task->step.args[1]);
	kgmp_call_end(&task->g);
	if (IS_ERR(watch))
		return PTR_ERR(watch);
	request_of(task)->watch = watch;
	ask_host(task, true, collect_on_fd);
	kgmp_watch_start(watch, fds, &task->g);
	return 0;
}

s64 kgmp_trap_host(struct kgmp_task *task)
{
	u64 flags = task->step.args[0] & ~(u64)U32_MAX;
	int err = flags ? kgmp_g_interrupted(&task->g) : 0;

	if (flags == (KGMP_HOST_INTERRUPTIBLE | KGMP_HOST_ON_FD))
		return err ?: ask_host_on_fd(task);
	if (flags & ~KGMP_HOST_INTERRUPTIBLE)
		return -EINVAL;
	return err ?: ask_host(task, flags, collect_reply);
}

static s64 chore_done(struct kgmp_task *task)
{
	return request_of(task)->then(task, collect_reply(task));
}

s64 kgmp_await_chore(struct kgmp_task *task, kgmp_chore_fn chore,
		     s64 (*then)(struct kgmp_task *task, s64 result))
{
	request_of(task)->then = then;
	return ask(task, chore, false, chore_done);
}

/* Ends the request with @id. @m is the calling thread's M, or NULL if it is not one. */
static int reply(struct kgmp_runtime *rt, struct kgmp_m *m, u64 id, s64 result, bool from_host)
{
	struct kgmp_task *task;
	struct kgmp_g *g;

	/* The lock keeps the task from being freed, as even one that is still being made can be. */
	guard(spinlock)(&rt->group.ids.lock);
	g = kgmp_ids_find(&rt->group.ids, id);
	if (!g)
		return -ESRCH;
	task = kgmp_task_of(g);
	guard(spinlock)(&rt->hostcalls.lock);
	if (task->request_state < TAKEN || request_of(task)->id != id ||
	    (bool)request_of(task)->chore == from_host)
		return -ESRCH;
	withdraw(task);
	request_of(task)->result = result;
	if (!kgmp_claim(g, 0))
		return 0;
	if (m)
		kgmp_private_ready(m, g);
	else
		kgmp_ready(NULL, g);
	return 0;
}

long kgmp_ioctl_reply(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_reply *in = arg;

	return reply(rt, NULL, in->id, in->result, true);
}

/* KGMP_IOC_DUP_IN and close(), without their two system calls. */
static int move_fd(struct kgmp_runtime *rt, u64 owners)
{
	struct file *file = owners <= INT_MAX ? file_close_fd(owners) : NULL;
	int fd;

	if (!file)
		return -EBADF;
	fd = kgmp_fd_add(&rt->fds, 0, file, NULL);
	if (fd < 0)
		filp_close(file, current->files);
	else
		fput(file);
	return fd;
}

long kgmp_ioctl_work(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_work *work = arg;
	struct kgmp_m *m;

	if (!kgmp_group_is_private(&rt->group) || work->flags & ~KGMP_WORK_MOVE_FD || work->pad)
		return -EINVAL;
	if (work->flags)
		work->result = move_fd(rt, work->result);
	work->flags = 0;
	m = kgmp_private_enter(rt->group.sched, &work->m);
	if (IS_ERR(m))
		return PTR_ERR(m);
	if (work->id)
		reply(rt, m, work->id, work->result, true);
	work->id = 0;
	return kgmp_private_work(m, work);
}

/* Takes the next request, or returns false. For a chore, @args gets all the trap's arguments. */
static bool take(struct kgmp_hostcalls *calls, struct kgmp_ioc_request *out, kgmp_chore_fn *chore,
		 u64 *args)
{
	struct request *request;
	struct kgmp_task *task;

	guard(spinlock)(&calls->lock);
	request = list_first_entry_or_null(&calls->pending, struct request, link);
	if (!request)
		return false;
	task = container_of((void *)request, struct kgmp_task, wait);
	list_del(&request->link);
	if (!list_empty(&calls->pending))
		wake_up(&calls->servers);
	*chore = request->chore;
	out->call = task->step.args[0];
	out->flags = task->request_state == INTERRUPTING ? KGMP_REQUEST_INTERRUPT : 0;
	memcpy(out->args, &task->step.args[1], sizeof(out->args));
	if (request->chore) {
		memcpy(args, task->step.args, sizeof(task->step.args));
	} else if (request->thread) {
		out->flags |= KGMP_REQUEST_ON_M;
		out->args[0] = request->thread;
	}
	out->id = mark_taken(calls, task);
	return true;
}

static bool server_needed(struct kgmp_runtime *rt)
{
	return !list_empty(&rt->hostcalls.pending) || READ_ONCE(rt->hostcalls.release) ||
	       READ_ONCE(rt->group.stopping);
}

long kgmp_ioctl_request(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_hostcalls *calls = &rt->hostcalls;
	struct kgmp_ioc_request *out = arg;

	while (!wait_event_freezable_exclusive(calls->servers, server_needed(rt))) {
		u64 args[KGMP_TRAP_ARGS];
		kgmp_chore_fn chore;

		if (READ_ONCE(rt->group.stopping))
			return -ESHUTDOWN;
		if (xchg(&calls->release, false))
			kgmp_supply_release_surplus(rt);
		if (take(calls, out, &chore, args)) {
			if (!chore)
				return 0;
			reply(rt, NULL, out->id, chore(rt, args), false);
		}
		if (signal_pending(current))
			break;
		cond_resched();
	}
	/* This thread may have used up a wake-up, so it passes that on to another server. */
	wake_up(&calls->servers);
	return -ERESTARTSYS;
}
