/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An hlist that knows its end. It does what a list_head would, without the function call that
 * kernels with list checking add to every insertion and removal.
 */
#ifndef _KGMP_SYNC_FIFO_H
#define _KGMP_SYNC_FIFO_H

#include <linux/list.h>

struct kgmp_fifo {
	struct hlist_head head;
	struct hlist_node **end;
};

static inline void kgmp_fifo_init(struct kgmp_fifo *fifo)
{
	INIT_HLIST_HEAD(&fifo->head);
	fifo->end = &fifo->head.first;
}

static inline void kgmp_fifo_push(struct kgmp_fifo *fifo, struct hlist_node *node)
{
	node->next = NULL;
	node->pprev = fifo->end;
	*fifo->end = node;
	fifo->end = &node->next;
}

/* hlist_unhashed() then holds for @node. */
static inline void kgmp_fifo_remove(struct kgmp_fifo *fifo, struct hlist_node *node)
{
	if (!node->next)
		fifo->end = node->pprev;
	__hlist_del(node);
	/* @node may be reused after this. Pairs with the acquire in kgmp_fifo_holds(). */
	smp_store_release(&node->pprev, NULL);
}

/* Needs no lock. If it is false, whoever removed @node is done with it. */
static inline bool kgmp_fifo_holds(const struct hlist_node *node)
{
	/* Pairs with the release in kgmp_fifo_remove(). */
	return smp_load_acquire(&node->pprev);
}

static inline struct hlist_node *kgmp_fifo_last(const struct kgmp_fifo *fifo)
{
	return hlist_empty(&fifo->head) ? NULL : container_of(fifo->end, struct hlist_node, next);
}

#endif
