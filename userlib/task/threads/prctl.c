// SPDX-License-Identifier: MIT
/* prctl(), by which programs for Linux name their threads. Its other options would act on the owner. */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>

#include "common.h"

int prctl(int option, ...)
{
	char *name, shortened[THREAD_NAME_SIZE] = {};
	va_list args;

	if (option != PR_SET_NAME && option != PR_GET_NAME) {
		errno = EINVAL;
		return -1;
	}
	va_start(args, option);
	name = va_arg(args, char *);
	va_end(args);
	if (option == PR_GET_NAME)
		return pthread_getname_np(pthread_self(), name, THREAD_NAME_SIZE);
	memcpy(shortened, name, strnlen(name, sizeof(shortened) - 1));
	return pthread_setname_np(pthread_self(), shortened);
}
