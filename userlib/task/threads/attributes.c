// SPDX-License-Identifier: MIT
/* The attributes of threads, mutexes, conditions, read-write locks and barriers. */
#include <limits.h>
#include <string.h>

#include "common.h"

/* What glibc reports. The size is only remembered: a stack grows up to the runtime's max_stack. */
#define DEFAULT_STACK_SIZE (8UL << 20)

struct __attribute__((may_alias)) attributes {
	size_t stack_size, guard_size;
	int detach_state;
};

DEFINE_INSIDE(attributes, pthread_attr_t)

/* Sets an attribute whose valid values are 0 to @last, and of which tasks support only 0. */
static int only_default(int choice, int last)
{
	if (choice < 0 || choice > last)
		return EINVAL;
	return choice ? ENOTSUP : 0;
}

#define TYPE(kind) pthread_##kind##_t

#define DEFINE_LIFE(kind)                               \
	int pthread_##kind##_init(TYPE(kind) attr[])    \
	{                                               \
		memset(attr, 0, sizeof(*attr));         \
		return 0;                               \
	}                                               \
	int pthread_##kind##_destroy(TYPE(kind) attr[]) \
	{                                               \
		(void)attr;                             \
		return 0;                               \
	}

#define DEFINE_FIXED(kind, name, last)                                       \
	int pthread_##kind##_set##name(TYPE(kind) attr[], int choice)        \
	{                                                                    \
		(void)attr;                                                  \
		return only_default(choice, last);                           \
	}                                                                    \
	int pthread_##kind##_get##name(const TYPE(kind) attr[], int *choice) \
	{                                                                    \
		(void)attr;                                                  \
		*choice = 0;                                                 \
		return 0;                                                    \
	}

DEFINE_LIFE(mutexattr)
DEFINE_LIFE(condattr)
DEFINE_LIFE(rwlockattr)
DEFINE_LIFE(barrierattr)

DEFINE_FIXED(attr, scope, PTHREAD_SCOPE_PROCESS)
DEFINE_FIXED(attr, inheritsched, PTHREAD_EXPLICIT_SCHED)
DEFINE_FIXED(mutexattr, protocol, PTHREAD_PRIO_PROTECT)
DEFINE_FIXED(mutexattr, robust, PTHREAD_MUTEX_ROBUST)
DEFINE_FIXED(mutexattr, pshared, PTHREAD_PROCESS_SHARED)
DEFINE_FIXED(condattr, pshared, PTHREAD_PROCESS_SHARED)
DEFINE_FIXED(rwlockattr, pshared, PTHREAD_PROCESS_SHARED)
DEFINE_FIXED(barrierattr, pshared, PTHREAD_PROCESS_SHARED)

int pthread_attr_init(pthread_attr_t *attr)
{
	*attributes_of(attr) = (struct attributes){ DEFAULT_STACK_SIZE, PAGESIZE,
						    PTHREAD_CREATE_JOINABLE };
	return 0;
}

int pthread_attr_destroy(pthread_attr_t *attr)
{
	(void)attr;
	return 0;
}

int pthread_attr_setdetachstate(pthread_attr_t *attr, int state)
{
	if (state != PTHREAD_CREATE_JOINABLE && state != PTHREAD_CREATE_DETACHED)
		return EINVAL;
	attributes_of(attr)->detach_state = state;
	return 0;
}

int pthread_attr_getdetachstate(const pthread_attr_t *attr, int *state)
{
	*state = attributes_of(attr)->detach_state;
	return 0;
}

int pthread_attr_setstacksize(pthread_attr_t *attr, size_t size)
{
	if (size < PTHREAD_STACK_MIN)
		return EINVAL;
	attributes_of(attr)->stack_size = size;
	return 0;
}

int pthread_attr_getstacksize(const pthread_attr_t *restrict attr, size_t *restrict size)
{
	*size = attributes_of(attr)->stack_size;
	return 0;
}

int pthread_attr_setguardsize(pthread_attr_t *attr, size_t size)
{
	attributes_of(attr)->guard_size = size;
	return 0;
}

int pthread_attr_getguardsize(const pthread_attr_t *restrict attr, size_t *restrict size)
{
	*size = attributes_of(attr)->guard_size;
	return 0;
}

int pthread_mutexattr_settype(pthread_mutexattr_t *attr, int type)
{
	if (type < PTHREAD_MUTEX_NORMAL || type > PTHREAD_MUTEX_ERRORCHECK)
		return EINVAL;
	attr->__attr = type;
	return 0;
}

int pthread_mutexattr_gettype(const pthread_mutexattr_t *restrict attr, int *restrict type)
{
	*type = (int)attr->__attr;
	return 0;
}

int pthread_condattr_setclock(pthread_condattr_t *attr, clockid_t clock)
{
	if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
		return EINVAL;
	attr->__attr = clock;
	return 0;
}

int pthread_condattr_getclock(const pthread_condattr_t *restrict attr, clockid_t *restrict clock)
{
	*clock = (clockid_t)attr->__attr;
	return 0;
}
