// SPDX-License-Identifier: MIT
/* Functions that our parts of musl call, and that musl defines in parts which we leave out. */
#include <kgmp/task.h>
#include <stdlib.h>
#include <time.h>

/* atexit(), random() and the time zone share one lock: none calls another while it holds it. */
static struct kgmp_mutex lock;

void __lock(volatile int *word)
{
	(void)word;
	kgmp_lock(&lock);
}

void __unlock(volatile int *word)
{
	(void)word;
	kgmp_unlock(&lock);
}

void *__libc_malloc(size_t size)
{
	return malloc(size);
}

void *__libc_calloc(size_t count, size_t size)
{
	return calloc(count, size);
}

const char *__kgmp_zone_name(const struct tm *time)
{
	return time->tm_zone ?: "";
}
