// SPDX-License-Identifier: MIT
/* pthread_once(), built on kgmp_once(). */
#include "common.h"

DEFINE_INSIDE(kgmp_once, pthread_once_t)

static void call(void *function)
{
	((void (*)(void))function)();
}

int pthread_once(pthread_once_t *once, void (*function)(void))
{
	kgmp_once(kgmp_once_of(once), call, (void *)function);
	return 0;
}
