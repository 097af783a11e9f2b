// SPDX-License-Identifier: MIT
/*
 * A kernel module that runs its own tasks on kgmp's scheduler. Loading it adds up the squares from
 * 1 to `tasks`, with a task for each. Its listener tasks then wait until it is unloaded, and a
 * timer interrupt wakes them once a second.
 *
 *	insmod squares.ko tasks=100000
 *	cat /sys/module/squares/parameters/sum
 */
#include <kgmp/kernel.h>
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timer.h>

/* The sum of more would not fit in 64 bits. */
#define MAX_TASKS 3000000
#define LISTENERS 100
#define SLOW_EVERY 10000

struct term {
	struct kgmp_g g;
	u64 n;
};

static unsigned int tasks = 100000;
module_param(tasks, uint, 0444);
MODULE_PARM_DESC(tasks, "How many squares to add (default 100000)");

static unsigned long long sum;
module_param(sum, ullong, 0444);
MODULE_PARM_DESC(sum, "The result");

static unsigned int heartbeats;
module_param(heartbeats, uint, 0444);
MODULE_PARM_DESC(heartbeats, "How often the first listener has run");

static struct kgmp_group *group;

/* The leader spawns the terms, and waits for them. */
static struct kgmp_g leader;
static unsigned int spawned;
static atomic_t unfinished;
static atomic64_t total;
static int outcome;
static DECLARE_COMPLETION(added);

static struct kgmp_g listeners[LISTENERS];
static struct timer_list heart;

/* A few terms stand for work that sleeps. Returns as kgmp_block_begin() does. */
static int fetch_slowly(struct term *term)
{
	int err = 0;

	if (term->n % SLOW_EVERY == 1) {
		/* For a call that seldom sleeps: other tasks get the P only if it does. */
		kgmp_call_begin(&term->g);
		msleep(100);
		kgmp_call_end(&term->g);
	} else if (term->n % SLOW_EVERY == 2) {
		/* For a call that will sleep: another thread takes over the P at once. */
		err = kgmp_block_begin(&term->g);
		if (!err) {
			msleep_interruptible(100);
			kgmp_block_end(&term->g);
		}
	}
	return err;
}

static enum kgmp_next add_term(struct kgmp_g *self)
{
	struct term *term = container_of(self, struct term, g);

	if (fetch_slowly(term) == -EAGAIN)
		return KGMP_PARK;
	atomic64_add(term->n * term->n, &total);
	if (atomic_dec_and_test(&unfinished))
		kgmp_wake_from(self, &leader);
	return KGMP_EXIT;
}

static int spawn_term(struct kgmp_g *self, u64 n)
{
	struct term *term = kzalloc(sizeof(*term), GFP_KERNEL);
	s64 id;

	if (!term)
		return -ENOMEM;
	term->n = n;
	id = kgmp_spawn(self, &term->g, add_term);
	if (id < 0)
		kfree(term);
	return min(id, 0LL);
}

/* The function starts from its top each time that it runs, so @spawned keeps its progress. */
static enum kgmp_next lead(struct kgmp_g *self)
{
	while (spawned < tasks && !outcome) {
		if (kgmp_should_yield(self))
			return KGMP_AGAIN;
		outcome = spawn_term(self, ++spawned);
	}
	if (outcome || kgmp_interrupted(self) || !atomic_read_acquire(&unfinished)) {
		complete(&added);
		return KGMP_EXIT;
	}
	kgmp_park_prepare(self, KTIME_MAX);
	/* The last term may have finished just before the wait was open. */
	if (!atomic_read(&unfinished))
		kgmp_wake(self);
	return KGMP_PARK;
}

static enum kgmp_next listen(struct kgmp_g *self)
{
	if (kgmp_interrupted(self))
		return KGMP_EXIT;
	if (self == listeners)
		WRITE_ONCE(heartbeats, heartbeats + 1);
	kgmp_park_prepare(self, KTIME_MAX);
	return KGMP_PARK;
}

static void beat(struct timer_list *timer)
{
	for (int i = 0; i < LISTENERS; i++)
		kgmp_wake(&listeners[i]);
	mod_timer(timer, jiffies + HZ);
}

static void release(struct kgmp_g *g)
{
	bool is_listener = g >= listeners && g < listeners + LISTENERS;

	if (g != &leader && !is_listener)
		kfree(container_of(g, struct term, g));
}

static int start_tasks(void)
{
	s64 id = kgmp_start(group, &leader, lead);

	for (int i = 0; i < LISTENERS && id > 0; i++)
		id = kgmp_start(group, &listeners[i], listen);
	return min(id, 0LL);
}

static int __init squares_init(void)
{
	int err;

	if (tasks > MAX_TASKS) {
		pr_err("squares: tasks can be %u at most\n", MAX_TASKS);
		return -ERANGE;
	}
	group = kgmp_group_create("squares", release);
	if (IS_ERR(group))
		return PTR_ERR(group);
	atomic_set(&unfinished, tasks);
	err = start_tasks() ?: wait_for_completion_killable(&added) ?: outcome;
	if (err) {
		kgmp_group_destroy(group);
		return err;
	}
	sum = atomic64_read(&total);
	timer_setup(&heart, beat, 0);
	mod_timer(&heart, jiffies + HZ);
	return 0;
}

static void __exit squares_exit(void)
{
	timer_shutdown_sync(&heart);
	/* Wakes the listeners, and returns once none of this module's code can run. */
	kgmp_group_destroy(group);
}

module_init(squares_init);
module_exit(squares_exit);

MODULE_DESCRIPTION("An example of tasks in another module");
MODULE_LICENSE("Dual MIT/GPL");
