/* SPDX-License-Identifier: GPL-2.0-only */
/* A first-in first-out list of Gs, linked through the Gs. The caller locks it. */
#ifndef _KGMP_SCHED_QUEUE_H
#define _KGMP_SCHED_QUEUE_H

#include <kgmp/kernel.h>

struct kgmp_queue {
	struct llist_node *first;
	struct llist_node *last;
	unsigned int length;
};

static inline void kgmp_queue_push(struct kgmp_queue *queue, struct kgmp_g *g)
{
	if (queue->length++)
		queue->last->next = &g->link;
	else
		queue->first = &g->link;
	queue->last = &g->link;
}

static inline void kgmp_queue_push_front(struct kgmp_queue *queue, struct kgmp_g *g)
{
	if (queue->length++)
		g->link.next = queue->first;
	else
		queue->last = &g->link;
	queue->first = &g->link;
}

/* Appends what llist_del_all() has taken, oldest first. */
static inline void kgmp_queue_push_stack(struct kgmp_queue *queue, struct llist_node *newest)
{
	struct llist_node *oldest = NULL, *node = newest, *next;
	unsigned int count = 0;

	if (!newest)
		return;
	for (; node; node = next, count++) {
		next = node->next;
		node->next = oldest;
		oldest = node;
	}
	if (queue->length)
		queue->last->next = oldest;
	else
		queue->first = oldest;
	queue->last = newest;
	queue->length += count;
}

static inline struct kgmp_g *kgmp_queue_first(const struct kgmp_queue *queue)
{
	return queue->length ? container_of(queue->first, struct kgmp_g, link) : NULL;
}

static inline struct kgmp_g *kgmp_queue_pop(struct kgmp_queue *queue)
{
	struct llist_node *node = queue->first;

	if (!queue->length)
		return NULL;
	queue->length--;
	queue->first = node->next;
	return container_of(node, struct kgmp_g, link);
}

/* Takes @g out if it is among the first @depth. */
static inline bool kgmp_queue_remove(struct kgmp_queue *queue, struct kgmp_g *g, unsigned int depth)
{
	struct llist_node **link = &queue->first, *before = NULL;

	for (depth = min(depth, queue->length); depth && *link != &g->link; depth--) {
		before = *link;
		link = &before->next;
	}
	if (!depth)
		return false;
	*link = g->link.next;
	if (queue->last == &g->link)
		queue->last = before;
	queue->length--;
	return true;
}

#endif
