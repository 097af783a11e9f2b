// SPDX-License-Identifier: GPL-2.0-only
/*
 * The netpoller, which lets a G wait for a descriptor without tying up its M. It has no thread: a
 * callback on the file's own wait queues readies the parked G, from whichever context made the file
 * ready.
 *
 * The callback is there from open to close, and counts its calls. A G reads the count and then
 * looks at the file, by polling it or by trying its call. It joins the file's list of watches only
 * if the count is still the same, under the lock that the callback takes. So each event is seen by
 * the look, or changes the count in time, or finds the watch. A wait therefore never has to join a
 * wait queue.
 */
#include "io/netpoll.h"
#include "io/socket.h"
#include "io/unread.h"
#include "sched/step.h"

#define EVERY_EVENT ((__force __poll_t)~0U)
#define WRITE_EVENTS (EPOLLOUT | EPOLLWRNORM | EPOLLWRBAND)
#define READ_EVENTS (EPOLLIN | EPOLLRDNORM | EPOLLRDBAND | EPOLLPRI | EPOLLRDHUP)

/* The most watches of one list that are fired with interrupts off. A list can hold a million. */
#define FIRE_BATCH 32

struct hooking {
	poll_table table;
	struct kgmp_file *file;
	unsigned int count;
};

static void watch_unlink(struct kgmp_watch *watch)
{
	list_del(&watch->link);
	WRITE_ONCE(watch->file->nr_watches, watch->file->nr_watches - 1);
}

/* The watch may be freed once it is off the list, but a claimed G cannot be. */
static __always_inline bool watch_fire(struct kgmp_watch *watch)
{
	struct kgmp_g *g = watch->g;
	bool claimed = kgmp_claim(g, KGMP_WATCH_WOKEN);

	watch_unlink(watch);
	/* Pairs with the acquires in kgmp_watch_stop() and kgmp_watch_withdraw(). */
	smp_store_release(&watch->file, NULL);
	if (claimed)
		kgmp_ready(NULL, g);
	return claimed;
}

/* False if watches are left after a whole batch. Exclusive watches come last in a list. */
static bool fire_batch(struct list_head *watches, bool everyone)
{
	for (int count = 0; !list_empty(watches); count++) {
		struct kgmp_watch *watch = list_first_entry(watches, struct kgmp_watch, link);
		bool exclusive = !everyone && watch->events & EPOLLEXCLUSIVE;

		if (count == FIRE_BATCH)
			return false;
		if (watch_fire(watch) && exclusive)
			break;
	}
	return true;
}

static void fire_overdue(struct work_struct *work)
{
	struct kgmp_file *file = container_of(work, struct kgmp_file, fire_overdue);
	bool done = false;

	while (!done) {
		scoped_guard(spinlock_irqsave, &file->lock)
			done = fire_batch(&file->watches[KGMP_OVERDUE], true);
		cond_resched();
	}
}

/* A worker fires all that one batch leaves, even exclusive watches: their Gs only look again. */
static __always_inline void fire_list(struct kgmp_file *file, enum kgmp_watch_list list,
				      bool everyone)
{
	if (list_empty(&file->watches[list]) || likely(fire_batch(&file->watches[list], everyone)))
		return;
	list_splice_tail_init(&file->watches[list], &file->watches[KGMP_OVERDUE]);
	file->had_overdue = true;
	queue_work(system_long_wq, &file->fire_overdue);
}

/* Wakes those that wait for @events, but in each direction only one exclusive watch. */
static __always_inline void fire_watches(struct kgmp_file *file, __poll_t events)
{
	bool everyone = events & (EPOLLERR | EPOLLHUP);

	lockdep_assert_held(&file->lock);
	if (everyone || events & READ_EVENTS)
		fire_list(file, KGMP_READERS, everyone);
	if (everyone || events & WRITE_EVENTS)
		fire_list(file, KGMP_WRITERS, everyone);
	fire_list(file, KGMP_EITHER, everyone);
}

/* Runs under the wait queue's lock, often in an interrupt, so it must not poll the file. */
static int netpoll_callback(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	struct kgmp_file *file = entry->private;

	guard(spinlock_irqsave)(&file->lock);
	/* Pairs with the acquire in kgmp_file_wakeups(). */
	smp_store_release(&file->wakeups, file->wakeups + 1);
	if (file->nr_watches)
		fire_watches(file, key_to_poll(key) ?: EVERY_EVENT);
	return 0;
}

void kgmp_netpoll_fire(struct kgmp_file *file, __poll_t events)
{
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
	for (int list = 0; list < KGMP_WATCH_LISTS; list++)
		INIT_LIST_HEAD(&file->watches[list]);
	INIT_WORK(&file->fire_overdue, fire_overdue);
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
	fire_list(file, KGMP_CLOSE_ONLY, true);
}

void kgmp_netpoll_detach(struct kgmp_file *file)
{
	for (int i = 0; i < KGMP_FILE_HOOKS && file->hooks[i].queue; i++)
		remove_wait_queue(file->hooks[i].queue, &file->hooks[i].entry);
	if (file->had_overdue)
		flush_work(&file->fire_overdue);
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
	if (unlikely(kgmp_has_unread(file)))
		ready |= EPOLLIN | EPOLLRDNORM;
	kgmp_file_put(file);
	if (may_block)
		kgmp_call_end(self);
	return ready & watch->events;
}

static enum kgmp_watch_list list_for(__poll_t events)
{
	if (!events)
		return KGMP_CLOSE_ONLY;
	if (!(events & WRITE_EVENTS))
		return KGMP_READERS;
	return events & READ_EVENTS ? KGMP_EITHER : KGMP_WRITERS;
}

static __always_inline void watch_add(struct kgmp_watch *watch, struct kgmp_file *file,
				      __poll_t events)
{
	struct list_head *watches = &file->watches[list_for(events)];

	lockdep_assert_held(&file->lock);
	watch->file = file;
	WRITE_ONCE(file->nr_watches, file->nr_watches + 1);
	if (events & EPOLLEXCLUSIVE)
		list_add_tail(&watch->link, watches);
	else
		list_add(&watch->link, watches);
}

static bool watch_link(struct kgmp_watch *watch, struct kgmp_file *file)
{
	guard(spinlock_irqsave)(&file->lock);
	if (file->closed || (watch->events && (u32)file->wakeups != watch->seen))
		return false;
	watch_add(watch, file, watch->events);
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

ktime_t kgmp_watch_await_data(struct kgmp_watch *watch, struct kgmp_file *file, struct kgmp_g *self)
{
	ktime_t until;

	guard(spinlock_irqsave)(&file->lock);
	/* Until the file is closed, the table's reference keeps its socket. */
	if (file->closed || !kgmp_socket_is_drained(file))
		return 0;
	until = kgmp_socket_timeout(file, EPOLLIN);
	kgmp_wait_open(self, KGMP_WAIT_READ, until);
	watch->g = self;
	watch->serial = file->serial;
	watch_add(watch, file, EPOLLIN | EPOLLEXCLUSIVE);
	return until;
}

void kgmp_watch_withdraw(struct kgmp_watch *watch)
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
		watch_unlink(watch);
	watch->file = NULL;
}
