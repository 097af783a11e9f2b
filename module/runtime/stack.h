/* SPDX-License-Identifier: GPL-2.0-only */
/* Stack segments: arena memory, with all the bookkeeping in the kernel's. */
#ifndef _KGMP_RUNTIME_STACK_H
#define _KGMP_RUNTIME_STACK_H

#include <kgmp/step.h>
#include <linux/log2.h>
#include <linux/spinlock.h>

struct kgmp_first_stack;
struct kgmp_ioc_attach;
struct kgmp_p;
struct kgmp_runtime;
struct kgmp_task;
struct kgmp_why;

#define KGMP_SEGMENT_ORDERS (const_ilog2(KGMP_SEGMENT_MAX / KGMP_SEGMENT_UNIT) + 1)

/* Part of a task's stack, or free room for such parts. */
struct kgmp_segment {
	struct kgmp_segment *next;
	u32 offset;
	u32 size;
};

struct kgmp_stacks {
	u32 first_size;
	u32 nr_small;
	struct kgmp_first_stack *small; /* the functions that need less, in order */
	struct kgmp_segment_cache __percpu *caches; /* indexed by P */
	spinlock_t lock ____cacheline_aligned_in_smp; /* for the rest */
	struct kgmp_segment *free[KGMP_SEGMENT_ORDERS]; /* by the largest segment that fits */
	u64 free_bytes;
	u64 total_bytes;
	bool exhausted; /* the last refill failed, so do not ask ahead of need */
};

int kgmp_stacks_init(struct kgmp_stacks *stacks, u32 first_size);
int kgmp_stacks_read_sizes(struct kgmp_stacks *stacks, const struct kgmp_ioc_attach *attach,
			   struct kgmp_why *why);
u32 kgmp_stacks_first_size(const struct kgmp_stacks *stacks, u32 fn);
void kgmp_stacks_fini(struct kgmp_stacks *stacks);
int kgmp_stacks_refill(struct kgmp_runtime *rt, u32 size);

/* These give -ENOBUFS if the stacks must first be refilled. */
int kgmp_stack_create(struct kgmp_task *task, u32 size);
int kgmp_stack_push(struct kgmp_task *task, u32 size);

bool kgmp_stack_push_cached(struct kgmp_task *task, u32 size);
s64 kgmp_stack_next_size(const struct kgmp_task *task, u64 need);
void kgmp_stack_trim(struct kgmp_task *task, struct kgmp_p *p, u64 sp);
void kgmp_stack_reset(struct kgmp_task *task, struct kgmp_p *p);

#endif
