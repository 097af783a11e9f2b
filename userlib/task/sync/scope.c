// SPDX-License-Identifier: MIT
/* Scopes. The module counts the children, keeps the first error and passes cancels down. */
#include <stddef.h>

#include "word.h"

#define OPEN 0xffffU

_Static_assert(sizeof(struct kgmp_scope_words) == sizeof(uint64_t) &&
		       offsetof(struct kgmp_scope_words, open) == 0 &&
		       offsetof(struct kgmp_scope_words, error) == sizeof(uint32_t),
	       "a scope's state is the module's words");

/* Inlined, so that the spawn site that the module records is the caller's line. */
__attribute__((always_inline)) long __kgmp_scope_spawn(struct kgmp_scope *scope, void (*fn)(void),
						       long a0, long a1, long a2, long a3)
{
	return __kgmp_trap(KGMP_TRAP_SCOPE_SPAWN, fn, a0, a1, a2, a3, scope);
}

static void cancel(struct kgmp_scope *scope, unsigned int flags)
{
	if (__kgmp_trap(KGMP_TRAP_SCOPE_CANCEL, scope, flags))
		kgmp_panic("a scope is misaligned, or outside the memory of tasks");
}

void kgmp_scope_cancel(struct kgmp_scope *scope)
{
	cancel(scope, 0);
}

/* Returns -ECANCELED or -ETIMEDOUT if the caller was interrupted meanwhile, and otherwise 0. */
static int await_children(struct kgmp_scope *scope)
{
	int interruption = 0;

	/* Pairs with the release by which the module closes the scope, after its last child. */
	while (load_acquire(&scope->state) & OPEN) {
		int err = wait_while(low_half(&scope->state), OPEN, 1, KGMP_WAIT_SCOPE,
				     interruption ? 0 : KGMP_WAIT_INTERRUPTIBLE);

		if (err == -ECANCELED || err == -ETIMEDOUT) {
			interruption = err;
			cancel(scope, err == -ETIMEDOUT ? KGMP_SCOPE_SPARE_LATE : 0);
		}
	}
	return interruption;
}

int kgmp_scope_wait(struct kgmp_scope *scope)
{
	int interruption, error;
	uint64_t state;

	/* This wait's condition never holds, so the trap only checks the address. */
	if ((uintptr_t)scope % sizeof(scope->state) ||
	    __kgmp_trap(KGMP_TRAP_WAIT, scope, 0, 1, KGMP_WAIT_SCOPE, 0) == -EFAULT)
		return -EFAULT;
	fetch_add(&scope->waiters, 1);
	interruption = await_children(scope);
	state = load_relaxed(&scope->state);
	/* The last waiter clears the scope for its next use, unless that has begun. */
	if (fetch_sub(&scope->waiters, 1) == 1 && !(state & OPEN))
		replace(&scope->state, &(uint64_t){ state }, 0);

	error = (int)(state >> 32);
	return error == -ECANCELED && interruption ? interruption : error;
}
