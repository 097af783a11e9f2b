// SPDX-License-Identifier: MIT
/* Running a function once. */
#include "word.h"

/* While the function runs, the state is a lock word that names the task running it. */
#define FRESH 0U
#define AWAITED (1U << 30)
#define DONE (1U << 31)

void kgmp_once(struct kgmp_once *once, void (*fn)(void *arg), void *arg)
{
	/* Both loads pair with the exchange, so every caller sees what the function wrote. */
	uint32_t state = load_acquire(&once->state);

	if (state == DONE)
		return;
	if (state == FRESH && replace(&once->state, &state, held_by_self())) {
		fn(arg);
		if (exchange(&once->state, DONE) & AWAITED)
			wake_all(&once->state);
		return;
	}
	if (state != DONE)
		replace(&once->state, &state, state | AWAITED);
	while (load_acquire(&once->state) != DONE)
		wait_for_holder(&once->state, &once->state, AWAITED, AWAITED, KGMP_WAIT_ONCE, 0);
}
