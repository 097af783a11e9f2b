// SPDX-License-Identifier: MIT
/*
 * The part of scopes that the module would do. Every child is on one list, which each operation
 * searches.
 */
#include <errno.h>
#include <kgmp/trap_sync.h>

#include "native.h"

static LIST_HEAD(, task) children;

/*
 * Waiters read a scope's words without the lock, as one 64-bit state. The store pairs with the load
 * in await_children().
 */
static struct kgmp_scope_words read_words(struct kgmp_scope_words *scope)
{
	struct kgmp_scope_words words;

	__atomic_load((uint64_t *)scope, (uint64_t *)&words, __ATOMIC_SEQ_CST);
	return words;
}

static void write_words(struct kgmp_scope_words *scope, struct kgmp_scope_words words)
{
	__atomic_store((uint64_t *)scope, (uint64_t *)&words, __ATOMIC_SEQ_CST);
}

static struct task *any_child(const struct kgmp_scope_words *scope)
{
	struct task *child;

	LIST_FOREACH(child, &children, children) {
		if (child->scope == scope)
			return child;
	}
	return NULL;
}

void native_cancel(struct task *task)
{
	struct task *child;

	if (task->cancelled)
		return;
	task->cancelled = true;
	native_publish(&task->cancelled);
	if (!task->shielded)
		native_wake(task);
	LIST_FOREACH(child, &children, children) {
		if (child->scope_owner != task->id)
			continue;
		child->scope_cancelled = true;
		native_cancel(child);
	}
}

void native_scope_cancel(struct kgmp_scope_words *scope, bool spare_late)
{
	struct kgmp_scope_words words = read_words(scope);
	struct task *child;

	words.cancelled = true;
	write_words(scope, words);
	LIST_FOREACH(child, &children, children) {
		if (child->scope == scope && (!spare_late || child->deadline > kgmp_now()))
			native_cancel(child);
	}
}

void native_scope_add(struct kgmp_scope_words *scope, struct task *child)
{
	struct kgmp_scope_words words = read_words(scope);
	struct task *sibling = any_child(scope);

	child->scope = scope;
	child->scope_owner = sibling ? sibling->scope_owner : native_task->id;
	child->scope_cancelled = sibling ? sibling->scope_cancelled : native_task->cancelled;
	child->cancelled = child->scope_cancelled || words.cancelled || native_task->cancelled;
	child->deadline = native_task->deadline;
	LIST_INSERT_HEAD(&children, child, children);
	words.open = true;
	write_words(scope, words);
}

void native_scope_leave(struct task *child, int error)
{
	struct kgmp_scope_words *scope = child->scope, words;

	native_publish(scope);
	LIST_REMOVE(child, children);
	if (error)
		native_scope_cancel(scope, false);
	words = read_words(scope);
	words.error = words.error ?: error;
	words.open = !!any_child(scope);
	write_words(scope, words);
	if (!words.open)
		native_wake_on((const uint32_t *)scope, INT64_MAX);
}
