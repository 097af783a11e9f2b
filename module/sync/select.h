/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Select: waiting for several ops at once, and doing exactly one of them.
 *
 *	select = kgmp_select_get() or kgmp_select_create(), kgmp_select_add_*() for each case;
 *	result = kgmp_select_begin();
 *	while (result == -EINPROGRESS)
 *		park, result = kgmp_select_resume();
 *	kgmp_select_put();
 */
#ifndef _KGMP_SYNC_SELECT_H
#define _KGMP_SYNC_SELECT_H

#include "sync/chan.h"

/* The result of a wait that ended only so that the select looks again. */
#define KGMP_SELECT_RETRY (-EAGAIN)

/* How to wait for a case that is not a channel's. @state is that case's own. */
struct kgmp_select_source {
	/* The case's status, or -EAGAIN if it is not ready. It may sleep. */
	int (*poll)(struct kgmp_g *self, void *state);
	/* Lets any change since the poll end the open wait with KGMP_SELECT_RETRY. */
	void (*watch)(struct kgmp_g *self, void *state);
	void (*unwatch)(void *state);
};

struct kgmp_select_arm {
	union {
		struct kgmp_chan_op op;
		u64 state[sizeof(struct kgmp_chan_op) / sizeof(u64)];
	};
	u32 index : 31; /* the caller's name for the case */
	u32 external : 1; /* it has @state, and not @op */
	u32 order; /* arms[n].order is the index of the arm that is tried nth */
};

struct kgmp_select {
	union {
		struct kgmp_select *next_spare;
		struct kgmp_chan_table *chans;
	};
	const struct kgmp_select_source *source; /* NULL while every arm is a channel's */
	s64 timeout;
	ktime_t until; /* 0 before the first wait */
	u64 random;
	u32 bytes; /* the size of this struct, with its room for arms */
	u32 count;
	u32 watched;
	/* Out, with a result of 0: the case that happened, and how. */
	int status;
	struct kgmp_select_arm *chosen;
	struct kgmp_select_arm arms[];
};

/* Finished selects, kept so that later ones allocate nothing. */
struct kgmp_select_pool {
	struct kgmp_select_spares __percpu *spares; /* one of @sets */
	struct kgmp_select_spares __percpu *sets; /* two for each CPU */
	struct kgmp_budget *budget;
};

int kgmp_select_pool_init(struct kgmp_select_pool *pool, struct kgmp_budget *budget);
void kgmp_select_pool_shrink(struct kgmp_select_pool *pool, bool all);
u64 kgmp_select_pool_spare_bytes(struct kgmp_select_pool *pool);
void kgmp_select_pool_fini(struct kgmp_select_pool *pool);
struct kgmp_select *kgmp_select_create(struct kgmp_select_pool *pool, u32 cases);
struct kgmp_select *kgmp_select_get(struct kgmp_select_pool *pool, u32 cases);
void kgmp_select_put(struct kgmp_select_pool *pool, struct kgmp_select *select);

static inline struct kgmp_select_arm *kgmp_select_add(struct kgmp_select *select, u32 index,
						      bool external)
{
	struct kgmp_select_arm *arm = &select->arms[select->count];

	arm->index = index;
	arm->external = external;
	arm->order = select->count++;
	return arm;
}

static inline void kgmp_select_add_chan(struct kgmp_select *select, u32 index, s64 handle,
					bool send, u64 value, enum kgmp_chan_kind kind)
{
	struct kgmp_chan_op *op = &kgmp_select_add(select, index, false)->op;

	op->handle = handle;
	op->send = send;
	op->value = value;
	op->kind = kind;
}

/* Returns the case's state, for the caller to fill. A select has at most one @source. */
static inline void *kgmp_select_add_external(struct kgmp_select *select, u32 index,
					     const struct kgmp_select_source *source)
{
	select->source = source;
	return kgmp_select_add(select, index, true)->state;
}

/* Both give 0, -ETIMEDOUT, an interruption, or -EINPROGRESS with a wait open. */
int kgmp_select_begin(struct kgmp_select *select, struct kgmp_chan_table *chans,
		      struct kgmp_g *self, s64 timeout);
int kgmp_select_resume(struct kgmp_select *select, struct kgmp_g *self);

#endif
