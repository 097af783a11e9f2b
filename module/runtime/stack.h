/* SPDX-License-Identifier: GPL-2.0-only */
/* Tasks' stack segments. They lie in the arena, and all records of them in the kernel's memory. */
#ifndef _KGMP_RUNTIME_STACK_H
#define _KGMP_RUNTIME_STACK_H

#include "runtime/rooms.h"

struct kgmp_first_stack;
struct kgmp_ioc_attach;
struct kgmp_p;
struct kgmp_runtime;
struct kgmp_task;
struct kgmp_why;

/* Part of a task's stack. */
struct kgmp_segment {
	struct kgmp_segment *next;
	u32 offset;
	u32 size;
};

struct kgmp_stacks {
	u32 first_size;
	u32 cache_pages; /* the most for each P */
	u32 nr_small;
	struct kgmp_first_stack *small; /* functions that need less than @first_size, sorted */
	struct kgmp_segment_cache __percpu *caches; /* indexed by P */
	struct kgmp_rooms rooms;
};

int kgmp_stacks_init(struct kgmp_stacks *stacks, u32 first_size, u32 arena_pages);
int kgmp_stacks_read_sizes(struct kgmp_stacks *stacks, const struct kgmp_ioc_attach *attach,
			   struct kgmp_why *why);
u32 kgmp_stacks_first_size(const struct kgmp_stacks *stacks, u32 fn);
void kgmp_stacks_fini(struct kgmp_stacks *stacks);

/* These give -ENOBUFS if kgmp_rooms_refill() has to come first. They may sleep. */
int kgmp_stack_create(struct kgmp_task *task, u32 size);
int kgmp_stack_push(struct kgmp_task *task, u32 size);

bool kgmp_stack_push_cached(struct kgmp_task *task, u32 size);
s64 kgmp_stack_next_size(const struct kgmp_task *task, u64 need);
void kgmp_stack_trim(struct kgmp_task *task, struct kgmp_p *p, u64 sp);
void kgmp_stack_note_growth(struct kgmp_task *task);
void kgmp_stack_park(struct kgmp_task *task);
void kgmp_stack_reset(struct kgmp_task *task, struct kgmp_p *p);
void kgmp_stack_destroy(struct kgmp_task *task);

#endif
