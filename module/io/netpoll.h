/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The netpoller: how a G waits for a descriptor. A watch stands for one G's interest in one
 * descriptor, and firing it wakes the G.
 *
 *	kgmp_watch_init(watch, fd, events);
 * again:
 *	if (kgmp_watch_poll(watch, fds, g))
 *		done;
 *	open a wait, kgmp_watch_start(watch, fds, g), park;
 *	kgmp_watch_stop(watch);
 *	if (g->wait_result == KGMP_WATCH_WOKEN)
 *		goto again;
 *
 * A watch holds no reference, so a close never waits for a parked G, and there
 * is nothing to release. One G may start any number of watches in one wait.
 */
#ifndef _KGMP_IO_NETPOLL_H
#define _KGMP_IO_NETPOLL_H

#include "io/fdtable.h"

struct kgmp_g;

/* The result of a wait that a watch ended. It promises nothing: look again. */
#define KGMP_WATCH_WOKEN (-EAGAIN)

struct kgmp_watch {
	struct list_head link; /* under the lock of @file */
	struct kgmp_file *file; /* while it is on that file's list */
	struct kgmp_g *g;
	int fd;
	u32 serial; /* of the file that @fd named at the first look, or 0 before it */
	u32 seen; /* that file's count of wake-ups before the last look */
	__poll_t events;
};

/*
 * EPOLLERR and EPOLLHUP always count. An event wakes only the first of the
 * watches with EPOLLEXCLUSIVE, whose G must then call kgmp_netpoll_pass_on().
 */
static inline void kgmp_watch_init(struct kgmp_watch *watch, int fd, __poll_t events)
{
	watch->file = NULL;
	watch->fd = fd;
	watch->serial = 0;
	watch->events = events | EPOLLERR | EPOLLHUP;
}

/* A watch that only the descriptor's close fires. Bind it to its file before the start. */
static inline void kgmp_watch_init_for_close(struct kgmp_watch *watch, int fd)
{
	*watch = (struct kgmp_watch){ .fd = fd };
}

/*
 * The events that are ready, or EPOLLNVAL if the descriptor is not open or was
 * closed since the first look. It may sleep: hold no lock, and have no wait open.
 */
__poll_t kgmp_watch_poll(struct kgmp_watch *watch, struct kgmp_fdtable *fds, struct kgmp_g *self);

/*
 * Lets an event or a close end the wait that @self has open, at once if there
 * was one since the last look. Like kgmp_watch_stop(), it never sleeps.
 */
void kgmp_watch_start(struct kgmp_watch *watch, struct kgmp_fdtable *fds, struct kgmp_g *self);

/*
 * For an exclusive reader of a socket that is known to be drained: opens a wait and starts the
 * watch, with no poll. Under RCU. Returns the wait's time limit, or 0 if it has done nothing.
 */
ktime_t kgmp_watch_await_data(struct kgmp_watch *watch, struct kgmp_file *file,
			      struct kgmp_g *self);

void kgmp_watch_withdraw(struct kgmp_watch *watch);

/* Does nothing to a watch that is not started, or has fired. */
static inline void kgmp_watch_stop(struct kgmp_watch *watch)
{
	/* Pairs with the release in watch_fire(). */
	if (smp_load_acquire(&watch->file))
		kgmp_watch_withdraw(watch);
}

/* For a caller that tries its call instead of polling. Call it just before the try. */
static inline void kgmp_watch_bind(struct kgmp_watch *watch, const struct kgmp_file *file)
{
	watch->serial = file->serial;
	watch->seen = kgmp_file_wakeups(file);
}

/* Finds the watch's file, and binds the watch to it. Returns a reference to the file, or NULL. */
static __always_inline struct kgmp_file *kgmp_watch_get(struct kgmp_watch *watch,
							struct kgmp_fdtable *fds)
{
	u32 serial = watch->serial;
	struct kgmp_file *file = kgmp_fd_get(fds, watch->fd);

	if (unlikely(!file))
		return NULL;
	if (unlikely(serial && serial != file->serial)) {
		kgmp_file_put(file);
		return NULL;
	}
	kgmp_watch_bind(watch, file);
	return file;
}

void kgmp_netpoll_fire(struct kgmp_file *file, __poll_t events);

/* An exclusive waiter that is done wakes the next one, for the data or room that it left. */
static inline void kgmp_netpoll_pass_on(struct kgmp_file *file, __poll_t events)
{
	/* Whoever joins the list from now on has had its own look since the event. */
	if (READ_ONCE(file->nr_watches))
		kgmp_netpoll_fire(file, events);
}

/* The stages of a file's life. */
void kgmp_netpoll_attach(struct kgmp_file *file);
void kgmp_netpoll_evict(struct kgmp_file *file);
void kgmp_netpoll_detach(struct kgmp_file *file);

#endif
