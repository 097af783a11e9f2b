// SPDX-License-Identifier: GPL-2.0-only
/* Returns from main() while another task is in an import that no signal ends. */
#include <kgmp/task.h>

KGMP_IMPORT int pthread_mutex_lock(void *mutex);

/* glibc's. Its first word is 2 once a thread waits for it. */
static _Alignas(8) volatile int mutex[16];

static void lock(void)
{
	pthread_mutex_lock((void *)mutex);
}

int main(void)
{
	lock();
	kgmp_go(lock);
	while (mutex[0] != 2)
		kgmp_sleep(KGMP_MILLISECOND);
	return 7;
}
