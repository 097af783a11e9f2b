/* SPDX-License-Identifier: GPL-2.0-only */
/* Pages that have left the arena, but that a step under way may still be using. */
#ifndef _KGMP_RUNTIME_LIMBO_H
#define _KGMP_RUNTIME_LIMBO_H

#include <linux/llist.h>
#include <linux/workqueue.h>

struct kgmp_group;

/* Holds a reference to each of its pages. */
struct kgmp_limbo_batch {
	struct llist_node link;
	struct page *table; /* the table that listed the pages, if it is to be freed too */
	unsigned int count;
	struct page *pages[] __counted_by(count);
};

struct kgmp_limbo {
	struct kgmp_group *group; /* its budget counts the pages as idle */
	atomic_long_t nr_pages;
	bool stalled; /* a step has kept pages here for a long time */
	struct llist_head added;
	struct delayed_work work; /* only this work uses the fields below */
	struct llist_node *waiting; /* the batches that wait for the current grace period */
	unsigned long pause;
};

void kgmp_limbo_init(struct kgmp_limbo *limbo, struct kgmp_group *group);
void kgmp_limbo_fini(struct kgmp_limbo *limbo);
struct kgmp_limbo_batch *kgmp_limbo_batch_alloc(unsigned int count);
void kgmp_limbo_add(struct kgmp_limbo *limbo, struct kgmp_limbo_batch *batch);
void kgmp_limbo_flush(struct kgmp_limbo *limbo);

#endif
