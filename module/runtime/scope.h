/* SPDX-License-Identifier: GPL-2.0-only */
/* Scopes: tasks that are cancelled together, and that are waited for together. */
#ifndef _KGMP_RUNTIME_SCOPE_H
#define _KGMP_RUNTIME_SCOPE_H

#include <kgmp/ioctl.h>
#include <linux/rbtree.h>
#include <linux/spinlock.h>

struct kgmp_runtime;
struct kgmp_task;

/* The scopes of one runtime. */
struct kgmp_scopes {
	spinlock_t lock; /* for these, every scope and every task's ties; taken before ids.lock */
	struct rb_root open; /* by address */
	struct hlist_head spare;
};

static inline void kgmp_scopes_init(struct kgmp_scopes *scopes)
{
	spin_lock_init(&scopes->lock);
}

bool kgmp_scope_is_valid(struct kgmp_runtime *rt, u64 address);
int kgmp_scope_prepare(struct kgmp_task *task);
void kgmp_scope_forget(struct kgmp_task *task);
void kgmp_scope_add(struct kgmp_task *self, u64 address, struct kgmp_task *child);
void kgmp_scope_cancel(struct kgmp_runtime *rt, u64 address, bool spare_late);
void kgmp_scope_exit(struct kgmp_task *self, int error);
void kgmp_scope_describe(const struct kgmp_task *task, struct kgmp_task_info *info);

int kgmp_task_cancel(struct kgmp_runtime *rt, s64 id);

#endif
