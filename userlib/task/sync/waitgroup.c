// SPDX-License-Identifier: MIT
/*
 * The wait group. The high half of the state is the count. A round lasts until the count reaches
 * zero. The low half numbers the rounds, and is odd while tasks wait for the present one to end.
 * Waiters watch the round and not the count, so they notice a zero even if the count rises again
 * before they run.
 */
#include "word.h"

#define COUNT_SHIFT 32
#define COUNT_MAX ((long)UINT32_MAX)
#define AWAITED 1U

void kgmp_wg_add(struct kgmp_waitgroup *wg, long n)
{
	uint64_t state = load_relaxed(&wg->state), next;
	bool ends_round;

	do {
		long count = (long)(state >> COUNT_SHIFT);

		if (n < -count)
			kgmp_panic("negative wait group count");
		if (n > COUNT_MAX - count)
			kgmp_panic("wait group count overflows");
		ends_round = n == -count && (state & AWAITED);
		next = (uint64_t)(count + n) << COUNT_SHIFT | (uint32_t)(state + ends_round);
	} while (!replace(&wg->state, &state, next));
	if (ends_round)
		wake_all(low_half(&wg->state));
}

void kgmp_wg_done(struct kgmp_waitgroup *wg)
{
	kgmp_wg_add(wg, -1);
}

/* Both loads pair with the replace() in kgmp_wg_add(), so the caller sees the tasks' work. */
int kgmp_wg_wait(struct kgmp_waitgroup *wg)
{
	uint64_t state;
	uint32_t round;

	do {
		state = load_acquire(&wg->state);
		if (!(state >> COUNT_SHIFT))
			return 0;
	} while (!replace(&wg->state, &state, state | AWAITED));

	round = (uint32_t)state | AWAITED;
	do {
		int err = wait_while(low_half(&wg->state), ~0U, round, KGMP_WAIT_WAITGROUP,
				     KGMP_WAIT_INTERRUPTIBLE);

		if (err && err != -EAGAIN)
			return err;
	} while ((uint32_t)load_acquire(&wg->state) == round);
	return 0;
}
