// SPDX-License-Identifier: GPL-2.0-only
/*
 * Queues of Gs, by key. A key hashes to a bucket, whose tree holds the first waiter of each key, so
 * neither a long queue nor keys chosen to collide make a search long. Nothing is allocated.
 *
 * A waiter tests its word under the bucket's lock, and a waker takes that lock after changing the
 * word: either the waiter sees the change, or the waker sees the waiter.
 */
#include <kunit/visibility.h>
#include <linux/hash.h>
#include <linux/slab.h>

#include "sync/word.h"

#define BUCKET_BITS 10

struct kgmp_word_bucket {
	spinlock_t lock; /* for the tree and its waiters */
	struct rb_root firsts;
};

int kgmp_word_table_init(struct kgmp_word_table *table)
{
	table->buckets = kvcalloc(BIT(BUCKET_BITS), sizeof(*table->buckets), KGMP_GFP);
	if (!table->buckets)
		return -ENOMEM;
	for (int i = 0; i < BIT(BUCKET_BITS); i++)
		spin_lock_init(&table->buckets[i].lock);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_word_table_init);

/* No G may be left. A table that is all zero is fine. */
void kgmp_word_table_fini(struct kgmp_word_table *table)
{
	kvfree(table->buckets);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_word_table_fini);

static struct kgmp_word_bucket *bucket_for(struct kgmp_word_table *table, u64 key)
{
	return &table->buckets[hash_64(key, BUCKET_BITS)];
}

static struct kgmp_word_waiter *waiter_of(const struct rb_node *node)
{
	return rb_entry_safe(node, struct kgmp_word_waiter, node);
}

static int compare_key(const void *key, const struct rb_node *node)
{
	u64 a = *(const u64 *)key, b = waiter_of(node)->key;

	return a < b ? -1 : a > b;
}

static int compare_nodes(struct rb_node *a, const struct rb_node *b)
{
	return compare_key(&waiter_of(a)->key, b);
}

static struct kgmp_word_waiter *first_waiter(struct kgmp_word_bucket *bucket, u64 key)
{
	return waiter_of(rb_find(&key, &bucket->firsts, compare_key));
}

static void enqueue(struct kgmp_word_bucket *bucket, struct kgmp_word_waiter *waiter, bool at_front)
{
	struct rb_node *first = rb_find_add(&waiter->node, &bucket->firsts, compare_nodes);

	if (!first) {
		INIT_LIST_HEAD(&waiter->link);
		return;
	}
	list_add_tail(&waiter->link, &waiter_of(first)->link);
	if (at_front) {
		rb_replace_node(first, &waiter->node, &bucket->firsts);
		RB_CLEAR_NODE(first);
	} else {
		RB_CLEAR_NODE(&waiter->node);
	}
}

static struct kgmp_g *dequeue(struct kgmp_word_bucket *bucket, struct kgmp_word_waiter *waiter)
{
	struct kgmp_g *g = waiter->g;

	if (!RB_EMPTY_NODE(&waiter->node)) {
		if (list_empty(&waiter->link))
			rb_erase(&waiter->node, &bucket->firsts);
		else
			rb_replace_node(&waiter->node, &list_next_entry(waiter, link)->node,
					&bucket->firsts);
	}
	list_del(&waiter->link);
	waiter->g = NULL;
	return g;
}

int kgmp_word_begin(struct kgmp_word_table *table, struct kgmp_g *self,
		    struct kgmp_word_waiter *waiter, const struct kgmp_word_wait *wait)
{
	struct kgmp_word_bucket *bucket = bucket_for(table, wait->key);
	int err = wait->interruptible ? kgmp_g_interrupted(self) : 0;

	if (err)
		return err;
	guard(spinlock)(&bucket->lock);
	if ((READ_ONCE(*wait->word) & wait->mask) != wait->expected)
		return -EAGAIN;
	if (wait->interruptible)
		kgmp_wait_open(self, wait->reason, KTIME_MAX);
	else
		kgmp_wait_open_uninterruptible(self, wait->reason);
	waiter->key = wait->key;
	waiter->g = self;
	enqueue(bucket, waiter, wait->at_front);
	return -EINPROGRESS;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_word_begin);

int kgmp_word_finish(struct kgmp_word_table *table, struct kgmp_g *self,
		     struct kgmp_word_waiter *waiter)
{
	struct kgmp_word_bucket *bucket;

	if (likely(!self->wait_result))
		return 0;
	bucket = bucket_for(table, waiter->key);
	spin_lock(&bucket->lock);
	if (waiter->g)
		dequeue(bucket, waiter);
	spin_unlock(&bucket->lock);
	return self->wait_result;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_word_finish);

/* Returns NULL for a G that was interrupted, and is on its way to kgmp_word_finish(). */
static struct kgmp_g *claim(struct kgmp_word_bucket *bucket, struct kgmp_word_waiter *waiter)
{
	struct kgmp_g *g = dequeue(bucket, waiter);

	return kgmp_claim(g, 0) ? g : NULL;
}

long kgmp_word_wake_one(struct kgmp_word_table *table, struct kgmp_g *self, u64 key)
{
	struct kgmp_word_bucket *bucket = bucket_for(table, key);
	struct kgmp_word_waiter *waiter;
	struct kgmp_g *g = NULL;

	spin_lock(&bucket->lock);
	while (!g && (waiter = first_waiter(bucket, key)))
		g = claim(bucket, waiter);
	spin_unlock(&bucket->lock);
	if (!g)
		return 0;
	kgmp_ready(self, g);
	return 1;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_word_wake_one);

/* Moves a whole queue to @list, which the bucket's lock still protects. */
static void detach_queue(struct kgmp_word_bucket *bucket, u64 key, struct list_head *list)
{
	struct kgmp_word_waiter *first = first_waiter(bucket, key);

	if (!first)
		return;
	rb_erase(&first->node, &bucket->firsts);
	RB_CLEAR_NODE(&first->node);
	list_add_tail(list, &first->link);
}

/* Gs that wake and wait again join a new queue, so they cannot keep this going for ever. */
long kgmp_word_wake_all(struct kgmp_word_table *table, struct kgmp_g *self, u64 key)
{
	struct kgmp_word_bucket *bucket = bucket_for(table, key);
	LIST_HEAD(queue);
	long woken = 0;

	spin_lock(&bucket->lock);
	detach_queue(bucket, key, &queue);
	while (!list_empty(&queue)) {
		struct kgmp_g *g = claim(bucket,
					 list_first_entry(&queue, struct kgmp_word_waiter, link));

		spin_unlock(&bucket->lock);
		if (g) {
			kgmp_ready(self, g);
			woken++;
		}
		cond_resched();
		spin_lock(&bucket->lock);
	}
	spin_unlock(&bucket->lock);
	return woken;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_word_wake_all);
