/* SPDX-License-Identifier: GPL-2.0-only */
/* What one descriptor names: an open file, and what Ms need to know to use it. */
#ifndef _KGMP_IO_FILE_H
#define _KGMP_IO_FILE_H

#include <linux/fs.h>
#include <linux/poll.h>
#include <linux/refcount.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

enum kgmp_file_kind {
	KGMP_FILE_SOCKET, /* TCP, UDP or unix */
	KGMP_FILE_PIPE, /* or a FIFO */
	KGMP_FILE_CACHED, /* in the page cache, in front of storage */
	KGMP_FILE_MEMORY, /* with no storage to wait for */
	KGMP_FILE_REMOTE, /* it acts on its caller, so only the host may use it */
};

/* Pipes and terminals have one wait queue for each direction. */
#define KGMP_FILE_HOOKS 2

struct kgmp_hook {
	struct wait_queue_entry entry;
	struct wait_queue_head *queue;
};

/* A file's lists of watches (see netpoll.h). An event concerns all watches of a list, or none. */
enum kgmp_watch_list {
	KGMP_READERS,
	KGMP_WRITERS,
	KGMP_EITHER,
	KGMP_CLOSE_ONLY,
	KGMP_OVERDUE, /* due to be fired by a worker: see fire_list() */
	KGMP_WATCH_LISTS
};

struct kgmp_file {
	struct file *file;
	const struct cred *cred; /* the owner's when it handed the file in, like @size_limit */
	refcount_t refs; /* the table's, and one for each call under way */
	u32 serial; /* never 0; tells it from later files of the same number */
	enum kgmp_file_kind kind;
	bool pollable; /* if false, the file is always ready */
	bool closed; /* under @lock */
	bool had_overdue; /* under @lock; once set, it stays */
	unsigned long wakeups; /* written under @lock */
	struct kgmp_tls *tls; /* NULL, or set once: see tls.h */
	unsigned long drained_at; /* there is nothing to read while @wakeups equals it */
	spinlock_t lock; /* taken in interrupts, inside the lock of a wait queue */
	unsigned int nr_watches; /* written under @lock */
	struct list_head watches[KGMP_WATCH_LISTS]; /* under @lock */
	struct kgmp_hook hooks[KGMP_FILE_HOOKS];
	unsigned long size_limit;
	struct kgmp_unread *unread; /* bytes put back; NULL if the file allows a peek instead */
	const void *disk; /* stands for its file system, and is only compared */
	union {
		struct work_struct fire_overdue;
		struct rcu_head rcu;
	};
};

/* Returned by a call that was told not to block, and cannot go on without blocking its thread. */
#define KGMP_IO_BLOCKS (-MAX_ERRNO - 1)

int kgmp_file_cache_init(void);
void kgmp_file_cache_exit(void);

struct kgmp_file *kgmp_file_create(struct file *file, const struct kgmp_file *origin);
void kgmp_file_release(struct kgmp_file *file);
int kgmp_file_flush(struct kgmp_file *file);
bool kgmp_file_is_full(const struct kgmp_file *file);
bool kgmp_file_lingers(const struct kgmp_file *file);
void kgmp_file_close(struct kgmp_file *file);

/* The last put closes the file, which may sleep. */
static inline void kgmp_file_put(struct kgmp_file *file)
{
	if (refcount_dec_and_test(&file->refs))
		kgmp_file_release(file);
}

static inline bool kgmp_file_is_regular(const struct kgmp_file *file)
{
	return file->kind == KGMP_FILE_CACHED || file->kind == KGMP_FILE_MEMORY;
}

/* Read this before polling the file. Pairs with the release in netpoll_callback(). */
static inline unsigned long kgmp_file_wakeups(const struct kgmp_file *file)
{
	return smp_load_acquire(&file->wakeups); /* see above */
}

/* A hint, since the file may be closed: see kgmp_socket_is_drained(). */
static inline bool kgmp_file_seems_drained(const struct kgmp_file *file)
{
	return READ_ONCE(file->drained_at) == kgmp_file_wakeups(file);
}

#endif
