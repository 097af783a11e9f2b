/* SPDX-License-Identifier: GPL-2.0-only */
/* Waiting for a word in memory to change, as with a futex. The tasks' locks are built on this. */
#ifndef _KGMP_SYNC_WORD_H
#define _KGMP_SYNC_WORD_H

#include <linux/rbtree.h>

#include "sched/step.h"

struct kgmp_word_bucket;

/* The waiters of one runtime. */
struct kgmp_word_table {
	struct kgmp_word_bucket *buckets;
};

/* All under the lock of the bucket for @key. */
struct kgmp_word_waiter {
	struct rb_node node; /* empty unless it is first in its queue */
	struct list_head link; /* a ring of the waiters for one key, without a head */
	u64 key;
	struct kgmp_g *g; /* NULL once it is out of the queue */
};

/* To wait for @key while (*@word & @mask) == @expected. */
struct kgmp_word_wait {
	u64 key;
	const u32 *word;
	u32 mask;
	u32 expected;
	enum kgmp_wait_reason reason;
	bool interruptible;
	bool at_front;
};

int kgmp_word_table_init(struct kgmp_word_table *table);
void kgmp_word_table_fini(struct kgmp_word_table *table);

/*
 * Gives -EAGAIN if the word differs, or an interruption. Or -EINPROGRESS: the wait is open, so the
 * G parks and then has its result from kgmp_word_finish().
 */
int kgmp_word_begin(struct kgmp_word_table *table, struct kgmp_g *self,
		    struct kgmp_word_waiter *waiter, const struct kgmp_word_wait *wait);
int kgmp_word_finish(struct kgmp_word_table *table, struct kgmp_g *self,
		     struct kgmp_word_waiter *waiter);

/* Both return how many they woke. */
long kgmp_word_wake_one(struct kgmp_word_table *table, struct kgmp_g *self, u64 key);
long kgmp_word_wake_all(struct kgmp_word_table *table, struct kgmp_g *self, u64 key);

#endif
