// SPDX-License-Identifier: GPL-2.0-only
/* The "app.kgmp" of the manual's recipes: it makes a second P steal, and sleeps seven times. */
#include <kgmp/task.h>
#include <stdatomic.h>

static struct kgmp_waitgroup finished;
static atomic_int met;

/* Two of these end only once both have started, which an idle P brings about by stealing one. */
static void meet(void)
{
	met++;
	while (met < 2)
		;
	kgmp_wg_done(&finished);
}

int main(void)
{
	for (int round = 0; round < 7; round++) {
		met = 0;
		kgmp_wg_add(&finished, 2);
		kgmp_go(meet);
		kgmp_go(meet);
		kgmp_wg_wait(&finished);
		kgmp_sleep(50 * KGMP_MILLISECOND);
	}
	return 0;
}
