// SPDX-License-Identifier: MIT
/* Tasks as threads: starting, sleeping, cancelling and panicking. */
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "native.h"

#define PANIC_STATUS 2

struct start {
	struct task task; /* first, since it is freed as a task */
	long (*fn)(long a0, long a1, long a2, long a3);
	long args[4];
	void (*finish)(void *context, long value);
	void *context;
};

_Thread_local struct task *native_task;

static void *tasks;
static pthread_key_t ending;
static uint64_t nr_spawned, nr_exited;

int native_compare_ids(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static long add_task(struct task *task, struct kgmp_scope_words *scope)
{
	static long last_id;
	long id;

	native_lock();
	*task = (struct task){ .id = ++last_id, .deadline = KGMP_FOREVER };
	pthread_cond_init(&task->wakeup, NULL);
	id = tsearch(task, &tasks, native_compare_ids) ? task->id : -ENOMEM;
	if (scope)
		native_scope_add(scope, task);
	nr_spawned++;
	native_unlock();
	return id;
}

static void remove_task(struct task *task, int error)
{
	native_lock();
	if (task->scope)
		native_scope_leave(task, error);
	tdelete(task, &tasks, native_compare_ids);
	nr_exited++;
	native_unlock();
	if (task->has_timer)
		timer_delete(task->timer);
	pthread_cond_destroy(&task->wakeup);
}

static void become(struct task *task)
{
	task->thread = gettid();
	task->outer = native_task;
	native_task = task;
}

void native_enter(struct task *task)
{
	add_task(task, NULL);
	become(task);
}

void native_leave(void)
{
	remove_task(native_task, (int)native_task->result);
	native_task = native_task->outer;
}

/*
 * A key's destructor runs however the thread ends. The program's own destructors must still be in
 * the task, so this one waits for a later round. The last round is the sanitizers'.
 */
static void end_task(void *argument)
{
	struct task *task = argument;

	kgmp_shield(1);
	if (++task->rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1 &&
	    !pthread_setspecific(ending, task))
		return;
	if (task->finish)
		task->finish(task->context, task->result);
	native_leave();
	free(task);
}

void native_leave_with_thread(void (*finish)(void *context, long value), void *context)
{
	native_task->finish = finish;
	native_task->context = context;
	if (pthread_setspecific(ending, native_task))
		kgmp_panic("no memory is left to start a task");
}

void native_count_tasks(uint64_t *spawned, uint64_t *exited)
{
	native_lock();
	*spawned = nr_spawned;
	*exited = nr_exited;
	native_unlock();
}

/* main is a task too, and what it prints is written at once, as in the kernel. */
__attribute__((constructor(101))) static void start_main_task(void)
{
	/* It is never freed, since its finish ends the process. */
	static struct task task;

	pthread_key_create(&ending, end_task);
	native_enter(&task);
	if (!__kgmp_native_imports.has_host)
		native_leave_with_thread(native_exit_after_threads, NULL);
	setvbuf(stdout, NULL, _IONBF, 0);
}

/* The function takes at most four arguments, each of which fits the register that it comes in. */
__attribute__((no_sanitize("undefined"))) static void *run_task(void *argument)
{
	struct start *start = argument;

	become(&start->task);
	native_leave_with_thread(start->finish, start->context);
	start->task.result = start->fn(start->args[0], start->args[1], start->args[2],
				       start->args[3]);
	return NULL;
}

static long launch(struct start model, const long args[4], struct kgmp_scope_words *scope)
{
	struct start *start = malloc(sizeof(*start));
	pthread_t thread;
	long id;

	if (!start)
		return -ENOMEM;
	*start = model;
	memcpy(start->args, args, sizeof(start->args));
	id = add_task(&start->task, scope);
	if (id > 0 && !REAL(pthread_create)(&thread, NULL, run_task, start)) {
		pthread_detach(thread);
		return id;
	}
	remove_task(&start->task, 0);
	free(start);
	return id > 0 ? -EAGAIN : id;
}

long native_spawn(long fn, const long args[4], void (*finish)(void *context, long value),
		  void *context)
{
	return launch((struct start){ .fn = (void *)fn, .finish = finish, .context = context },
		      args, NULL);
}

long native_spawn_child(struct kgmp_scope_words *scope, long fn, const long args[4])
{
	return launch((struct start){ .fn = (void *)fn }, args, scope);
}

long __kgmp_spawn(void (*fn)(void), long a0, long a1, long a2, long a3)
{
	return native_spawn((long)fn, (long[]){ a0, a1, a2, a3 }, NULL, NULL);
}

long kgmp_self(void)
{
	return native_task->id;
}

int kgmp_maxprocs(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void kgmp_yield(void)
{
	sched_yield();
}

/* Nice values cannot stand in for priorities: without privilege, one could not be lowered again. */
int kgmp_set_priority(int priority)
{
	return priority < KGMP_LOW || priority > KGMP_HIGH ? -EINVAL : 0;
}

int64_t kgmp_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * KGMP_SECOND + now.tv_nsec;
}

int kgmp_sleep(int64_t duration)
{
	int64_t until = native_after(duration);
	int err;

	native_lock();
	while (!(err = native_interrupted()) && kgmp_now() < until)
		native_park(NULL, 0, until);
	native_unlock();
	return err;
}

void kgmp_panic(const char *why)
{
	fprintf(stderr, "panic: %s\n", why ?: "");
	_exit(PANIC_STATUS);
}

int kgmp_cancel(long task)
{
	struct task **found;

	native_lock();
	found = tfind(&task, &tasks, native_compare_ids);
	if (found)
		native_cancel(*found);
	native_unlock();
	return found ? 0 : -ESRCH;
}

int64_t kgmp_set_deadline(int64_t when)
{
	int64_t previous = native_task->deadline;

	native_lock();
	native_task->deadline = when;
	native_unlock();
	return previous;
}

int kgmp_shield(int on)
{
	bool previous = native_task->shielded;

	native_lock();
	native_task->shielded = on;
	native_unlock();
	return previous;
}

int kgmp_interrupted(void)
{
	int err;

	native_lock();
	err = native_interrupted();
	native_unlock();
	return err;
}
