// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scope is a set of tasks, its children, that are cancelled and waited for together. A program
 * names a scope by the address of its struct kgmp_scope_words in the arena, which holds all the
 * state that outlasts the children. The module knows a scope only while it is open, that is while
 * it has children. The task whose spawn opened it owns it.
 *
 * A cancel goes from a task to the scopes that it owns, from those to their children, and so on
 * down. A spawn checks whether its caller or its scope is cancelled under the same lock as that
 * walk, so either the walk finds the child, or the child starts cancelled.
 */
#include <kgmp/trap_sync.h>
#include <linux/slab.h>

#include "runtime/task.h"

/* Children that a cancel visits before it lets go of the lock and the CPU. */
#define CANCEL_BATCH 64

/* Which children a scope has cancelled, or is cancelling. It only grows. */
enum reach {
	NO_CHILD,
	NOT_THE_LATE, /* all but those past their deadline, which time out instead */
	EVERY_CHILD,
};

struct scope {
	union {
		struct rb_node node;
		struct rcu_head rcu;
	};
	struct hlist_node link; /* in its owner's list while that task lives, or a spare */
	struct list_head children; /* a cancel visits the first, and moves it to the end */
	struct hlist_node pending; /* in the list of the cancel that has yet to finish it */
	u64 address;
	s64 owner;
	u32 nr_children;
	u32 unvisited;
	enum reach reach;
};

/*
 * What ties a task to scopes. A task gets this struct when it first uses a scope, and keeps it in
 * the pool. Each one adds a spare scope to the runtime, and frees any one spare when it goes. So
 * there is a scope for every child, and opening a scope allocates nothing.
 */
struct kgmp_ties {
	struct kgmp_task *task;
	struct scope *scope; /* the scope that the task is a child of, or NULL */
	struct list_head sibling;
	struct hlist_head owned;
};

#define TIES_BYTES                                        \
	(kmalloc_size_roundup(sizeof(struct kgmp_ties)) + \
	 kmalloc_size_roundup(sizeof(struct scope)))

static struct kgmp_scope_words *words_at(struct kgmp_runtime *rt, u64 address)
{
	return kgmp_arena_word(&rt->arena, address, sizeof(struct kgmp_scope_words));
}

/* The functions below need a valid address. The arena's extent only grows, so it stays valid. */
bool kgmp_scope_is_valid(struct kgmp_runtime *rt, u64 address)
{
	return words_at(rt, address);
}

static struct scope *scope_of(const struct rb_node *node)
{
	return rb_entry_safe(node, struct scope, node);
}

static int compare_address(const void *address, const struct rb_node *node)
{
	u64 wanted = *(const u64 *)address;

	return wanted < scope_of(node)->address ? -1 : wanted > scope_of(node)->address;
}

static bool comes_before(struct rb_node *a, const struct rb_node *b)
{
	return scope_of(a)->address < scope_of(b)->address;
}

static struct scope *find_open(struct kgmp_scopes *scopes, u64 address)
{
	return scope_of(rb_find(&address, &scopes->open, compare_address));
}

/* Gives @task its ties if it has none. It is the running task, or has yet to begin. May sleep. */
int kgmp_scope_prepare(struct kgmp_task *task)
{
	struct kgmp_scopes *scopes = &kgmp_task_runtime(task)->scopes;
	struct kgmp_budget *budget = &task->g.group->budget;
	struct kgmp_ties *ties;
	struct scope *spare;

	if (task->ties)
		return 0;
	if (kgmp_budget_obtain(budget, KGMP_MEMORY_TASKS, TIES_BYTES))
		return -ENOMEM;
	ties = kzalloc(sizeof(*ties), KGMP_GFP);
	spare = ties ? kzalloc(sizeof(*spare), KGMP_GFP) : NULL;
	if (!spare) {
		kfree(ties);
		kgmp_budget_uncharge(budget, KGMP_MEMORY_TASKS, TIES_BYTES);
		return -ENOMEM;
	}
	ties->task = task;
	guard(spinlock)(&scopes->lock);
	hlist_add_head(&spare->link, &scopes->spare);
	/* Pairs with the load in kgmp_scope_describe(). */
	smp_store_release(&task->ties, ties);
	return 0;
}

/* Frees the ties of a dead task that has no id any more. The lock waits for kgmp_task_cancel(). */
void kgmp_scope_forget(struct kgmp_task *task)
{
	struct kgmp_scopes *scopes = &kgmp_task_runtime(task)->scopes;
	struct scope *spare;

	if (!task->ties)
		return;
	scoped_guard(spinlock, &scopes->lock) {
		spare = hlist_entry(scopes->spare.first, struct scope, link);
		hlist_del(&spare->link);
	}
	kfree_rcu(spare, rcu);
	kfree(task->ties);
	kgmp_budget_uncharge(&task->g.group->budget, KGMP_MEMORY_TASKS, TIES_BYTES);
}

static struct scope *open_scope(struct kgmp_scopes *scopes, u64 address, struct kgmp_task *owner)
{
	struct scope *scope = hlist_entry(scopes->spare.first, struct scope, link);

	hlist_del(&scope->link);
	hlist_add_head(&scope->link, &owner->ties->owned);
	INIT_LIST_HEAD(&scope->children);
	WRITE_ONCE(scope->address, address);
	WRITE_ONCE(scope->owner, owner->g.id);
	scope->reach = kgmp_g_cancelled(&owner->g) ? EVERY_CHILD : NO_CHILD;
	rb_add(&scope->node, &scopes->open, comes_before);
	return scope;
}

static void close_scope(struct kgmp_scopes *scopes, struct scope *scope)
{
	rb_erase(&scope->node, &scopes->open);
	hlist_del_init(&scope->pending);
	hlist_del_init(&scope->link);
	hlist_add_head(&scope->link, &scopes->spare);
}

/* Both tasks have ties. @child has begun, and has yet to be launched. */
void kgmp_scope_add(struct kgmp_task *self, u64 address, struct kgmp_task *child)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(self);
	struct kgmp_scope_words *words = words_at(rt, address);
	struct scope *scope;

	child->g.deadline = self->g.deadline;
	guard(spinlock)(&rt->scopes.lock);
	scope = find_open(&rt->scopes, address) ?: open_scope(&rt->scopes, address, self);
	scope->nr_children++;
	list_add_tail(&child->ties->sibling, &scope->children);
	/* Pairs with the load in kgmp_scope_describe(), by its address dependency. */
	smp_store_release(&child->ties->scope, scope);
	WRITE_ONCE(words->open, true);
	if (scope->reach || READ_ONCE(words->cancelled) || kgmp_g_cancelled(&self->g))
		kgmp_cancel(&rt->group, child->g.id);
}

static void mark(struct scope *scope, enum reach reach, struct hlist_head *pending)
{
	if (scope->reach >= reach)
		return;
	scope->reach = reach;
	scope->unvisited = scope->nr_children;
	hlist_del_init(&scope->pending);
	hlist_add_head(&scope->pending, pending);
}

static void mark_owned(struct kgmp_ties *ties, struct hlist_head *pending)
{
	struct scope *scope;

	hlist_for_each_entry(scope, &ties->owned, link)
		mark(scope, EVERY_CHILD, pending);
}

static void visit_child(struct scope *scope, struct hlist_head *pending)
{
	struct kgmp_ties *child = list_first_entry(&scope->children, struct kgmp_ties, sibling);
	struct kgmp_g *g = &child->task->g;

	list_move_tail(&child->sibling, &scope->children);
	if (!--scope->unvisited)
		hlist_del_init(&scope->pending);
	if (scope->reach == NOT_THE_LATE && kgmp_peek(g->deadline) <= ktime_get())
		return;
	kgmp_cancel(g->group, g->id);
	mark_owned(child, pending);
}

/* Cancels the marked scopes and all below them. It drops the lock now and then. */
static void cancel_marked(struct kgmp_scopes *scopes, struct hlist_head *pending)
{
	lockdep_assert_held(&scopes->lock);
	for (unsigned int visits = 1; !hlist_empty(pending); visits++) {
		visit_child(hlist_entry(pending->first, struct scope, pending), pending);
		if (visits % CANCEL_BATCH)
			continue;
		spin_unlock(&scopes->lock);
		cond_resched();
		spin_lock(&scopes->lock);
	}
}

void kgmp_scope_cancel(struct kgmp_runtime *rt, u64 address, bool spare_late)
{
	HLIST_HEAD(pending);
	struct scope *scope;

	guard(spinlock)(&rt->scopes.lock);
	WRITE_ONCE(words_at(rt, address)->cancelled, true);
	scope = find_open(&rt->scopes, address);
	if (scope)
		mark(scope, spare_late ? NOT_THE_LATE : EVERY_CHILD, &pending);
	cancel_marked(&rt->scopes, &pending);
}

static struct kgmp_ties *ties_of(struct kgmp_runtime *rt, s64 id)
{
	struct kgmp_g *g;

	guard(spinlock)(&rt->group.ids.lock);
	g = kgmp_ids_find_alive(&rt->group.ids, id);
	return g && READ_ONCE(g->id) == id ? kgmp_task_of(g)->ties : NULL;
}

/* kgmp_cancel() for a runtime's task, and for all in the scopes that it owns. May sleep. */
int kgmp_task_cancel(struct kgmp_runtime *rt, s64 id)
{
	int err = kgmp_cancel(&rt->group, id);
	struct kgmp_ties *ties;
	HLIST_HEAD(pending);

	if (err)
		return err;
	guard(spinlock)(&rt->scopes.lock);
	ties = ties_of(rt, id);
	if (ties)
		mark_owned(ties, &pending);
	cancel_marked(&rt->scopes, &pending);
	return 0;
}

/* Returns whether that closed the scope. */
static bool leave(struct kgmp_runtime *rt, struct kgmp_ties *child, int error)
{
	struct scope *scope = child->scope;
	struct kgmp_scope_words *words = words_at(rt, scope->address);
	HLIST_HEAD(pending);

	list_del(&child->sibling);
	WRITE_ONCE(child->scope, NULL);
	if (error && !READ_ONCE(words->error)) {
		WRITE_ONCE(words->error, error);
		WRITE_ONCE(words->cancelled, true);
	}
	if (!--scope->nr_children) {
		close_scope(&rt->scopes, scope);
		/* A waiter may free the words after this. Pairs with its acquire of them. */
		smp_store_release(&words->open, false);
		return true;
	}
	if (error)
		mark(scope, EVERY_CHILD, &pending);
	cancel_marked(&rt->scopes, &pending);
	return false;
}

/* @self has ties, and its function has returned @error. The scopes that it owns stay open. */
void kgmp_scope_exit(struct kgmp_task *self, int error)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(self);
	struct kgmp_ties *ties = self->ties;
	u64 address;

	/* The ties may be from an earlier life. */
	if (!ties->scope && hlist_empty(&ties->owned))
		return;
	scoped_guard(spinlock, &rt->scopes.lock) {
		while (!hlist_empty(&ties->owned))
			hlist_del_init(ties->owned.first);
		if (!ties->scope)
			return;
		address = ties->scope->address;
		if (!leave(rt, ties, error))
			return;
	}
	kgmp_word_wake_all(&rt->sync.words, &self->g, address);
}

/* Takes no lock. A scope may be reused meanwhile, but is freed only after an RCU grace period. */
void kgmp_scope_describe(const struct kgmp_task *task, struct kgmp_task_info *info)
{
	/* Pairs with the release in kgmp_scope_prepare(). */
	const struct kgmp_ties *ties = smp_load_acquire(&task->ties);
	const struct scope *scope;

	guard(rcu)();
	scope = ties ? READ_ONCE(ties->scope) : NULL;
	if (!scope)
		return;
	info->scope = READ_ONCE(scope->address);
	info->scope_owner = READ_ONCE(scope->owner);
}
