// SPDX-License-Identifier: GPL-2.0-only
/*
 * The netpoller. It has no thread: a callback on the file's own wait queues
 * readies the parked G, from whichever context made the file ready.
 *
 * The callback is there from open to close, and counts its calls. A G reads the
 * count, looks at the file, and joins the file's list of watches only if the
 * count is still the same, under the lock that the callback takes. So an event
 * is either seen by the look, or changes the count in time, or finds the watch.
 * A wait therefore needs no arming.
 */
#include "io/fdtable.h"
#include "io/netpoll.h"
#include "sched/step.h"

#define EVERY_EVENT ((__force __poll_t)~0U)

struct hooking {
	poll_table table;
	struct kgmp_file *file;
	unsigned int count;
};

/* Once off the list the watch may vanish, but a G that has been claimed may not. */
static bool watch_fire(struct kgmp_watch *watch)
{
	struct kgmp_g *g = watch->g;
	bool claimed = kgmp_claim(g, KGMP_WATCH_WOKEN);

	list_del(&watch->link);
	/* Pairs with the acquire in kgmp_watch_stop(). */
	smp_store_release(&watch->file, NULL);
	if (claimed)
		kgmp_ready(NULL, g);
	return claimed;
}

/* Wakes those that wait for @events, but in each direction only one exclusive watch. */
static void fire_watches(struct kgmp_file *file, __poll_t events)
{
	bool everyone = events & (EPOLLERR | EPOLLHUP);
	struct kgmp_watch *watch, *next;
	__poll_t served = 0;

	lockdep_assert_held(&file->lock);
	list_for_each_entry_safe(watch, next, &file->watches, link) {
		bool exclusive = !everyone && watch->events & EPOLLEXCLUSIVE;
		__poll_t hit = watch->events & events;

		/* Exclusive watches come last, so a long queue of them is not walked. */
		if (exclusive && !(events & ~served & (EPOLLIN | EPOLLOUT)))
			break;
		if (!hit || (exclusive && hit & served))
			continue;
		if (watch_fire(watch) && exclusive)
			served |= hit;
	}
}

/* A waker names one event of a kind and means them all. */
static __poll_t events_of_key(void *key)
{
	__poll_t events = key_to_poll(key);

	if (!events)
		return EVERY_EVENT;
	if (events & (EPOLLIN | EPOLLRDNORM | EPOLLPRI))
		events |= EPOLLIN | EPOLLRDNORM | EPOLLRDHUP;
	if (events & (EPOLLOUT | EPOLLWRNORM))
		events |= EPOLLOUT | EPOLLWRNORM;
	return events;
}

/* Runs under the wait queue's lock, often in an interrupt, so it must not poll the file. */
static int netpoll_callback(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	struct kgmp_file *file = entry->private;

	guard(spinlock_irqsave)(&file->lock);
	/* Pairs with the acquire in kgmp_file_wakeups(). */
	smp_store_release(&file->wakeups, file->wakeups + 1);
	if (!list_empty(&file->watches))
		fire_watches(file, events_of_key(key));
	return 0;
}

/* An exclusive waiter that is done lets the next one see what it left. */
void kgmp_netpoll_pass_on(struct kgmp_file *file, __poll_t events)
{
	/* Whoever joins the list from now on has had its own look since the event. */
	if (list_empty_careful(&file->watches))
		return;
	guard(spinlock_irqsave)(&file->lock);
	fire_watches(file, events);
}

static void hook_queue(struct file *filp, struct wait_queue_head *queue, poll_table *table)
{
	struct hooking *hooking = container_of(table, struct hooking, table);
	struct kgmp_hook *hook;

	if (hooking->count == KGMP_FILE_HOOKS) {
		hooking->file->pollable = false;
		return;
	}
	hook = &hooking->file->hooks[hooking->count++];
	hook->queue = queue;
	init_waitqueue_func_entry(&hook->entry, netpoll_callback);
	hook->entry.private = hooking->file;
	add_wait_queue(queue, &hook->entry);
}

void kgmp_netpoll_attach(struct kgmp_file *file)
{
	struct hooking hooking = { .file = file };

	spin_lock_init(&file->lock);
	INIT_LIST_HEAD(&file->watches);
	if (!file->pollable)
		return;
	init_poll_funcptr(&hooking.table, hook_queue);
	vfs_poll(file->file, &hooking.table);
}

/* The file has left the table. Its waiters wake, and find that out. */
void kgmp_netpoll_evict(struct kgmp_file *file)
{
	guard(spinlock_irqsave)(&file->lock);
	file->closed = true;
	fire_watches(file, EVERY_EVENT);
}

void kgmp_netpoll_detach(struct kgmp_file *file)
{
	for (int i = 0; i < KGMP_FILE_HOOKS && file->hooks[i].queue; i++)
		remove_wait_queue(file->hooks[i].queue, &file->hooks[i].entry);
}

void kgmp_watch_bind(struct kgmp_watch *watch, const struct kgmp_file *file)
{
	watch->serial = file->serial;
	watch->seen = kgmp_file_wakeups(file);
}

struct kgmp_file *kgmp_watch_get(struct kgmp_watch *watch, struct kgmp_fdtable *fds)
{
	struct kgmp_file *file = kgmp_fd_get(fds, watch->fd);

	if (!file)
		return NULL;
	if (unlikely(watch->serial && watch->serial != file->serial)) {
		kgmp_file_put(file);
		return NULL;
	}
	kgmp_watch_bind(watch, file);
	return file;
}

__poll_t kgmp_watch_poll(struct kgmp_watch *watch, struct kgmp_fdtable *fds, struct kgmp_g *self)
{
	struct kgmp_file *file = kgmp_watch_get(watch, fds);
	poll_table table = { ._key = watch->events };
	__poll_t ready = DEFAULT_POLLMASK;
	bool may_block;

	if (!file)
		return EPOLLNVAL;

	/* A terminal's poll takes sleeping locks. */
	may_block = file->kind == KGMP_FILE_REMOTE;
	if (may_block)
		kgmp_call_begin(self);
	if (file->pollable)
		ready = vfs_poll(file->file, &table);
	kgmp_file_put(file);
	if (may_block)
		kgmp_call_end(self);
	return ready & watch->events;
}

static bool watch_link(struct kgmp_watch *watch, struct kgmp_file *file)
{
	guard(spinlock_irqsave)(&file->lock);
	if (file->closed || (u32)file->wakeups != watch->seen)
		return false;

	watch->file = file;
	if (watch->events & EPOLLEXCLUSIVE)
		list_add_tail(&watch->link, &file->watches);
	else
		list_add(&watch->link, &file->watches);
	return true;
}

void kgmp_watch_start(struct kgmp_watch *watch, struct kgmp_fdtable *fds, struct kgmp_g *self)
{
	struct kgmp_file *file;

	guard(rcu)();
	watch->g = self;
	file = kgmp_fd_peek(fds, watch->fd);
	if (file && file->serial == watch->serial && watch_link(watch, file))
		return;
	if (kgmp_claim(self, KGMP_WATCH_WOKEN))
		kgmp_ready(NULL, self);
}

void kgmp_watch_stop(struct kgmp_watch *watch)
{
	struct kgmp_file *file;

	/* A file is freed a grace period after its last watch has left. */
	guard(rcu)();
	/* Pairs with the release in watch_fire(). */
	file = smp_load_acquire(&watch->file);
	if (!file)
		return;

	guard(spinlock_irqsave)(&file->lock);
	if (watch->file)
		list_del(&watch->link);
	watch->file = NULL;
}
