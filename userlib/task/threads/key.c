// SPDX-License-Identifier: MIT
/* Thread-specific data. A value counts only under the generation of its key that it was set in. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

/* Odd while the key exists. */
static unsigned long generations[PTHREAD_KEYS_MAX];
static void (*destructors[PTHREAD_KEYS_MAX])(void *);

struct specifics {
	size_t count;
	struct specific {
		unsigned long generation;
		void *value;
	} of[];
};

static struct specifics *mine PER_TASK;

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
	for (pthread_key_t i = 0; i < PTHREAD_KEYS_MAX; i++) {
		unsigned long generation = load(&generations[i]);

		if (!(generation & 1) && replace(&generations[i], &generation, generation + 1)) {
			destructors[i] = destructor;
			*key = i;
			return 0;
		}
	}
	return EAGAIN;
}

static bool exists(pthread_key_t key)
{
	return key < PTHREAD_KEYS_MAX && load(&generations[key]) & 1;
}

int pthread_key_delete(pthread_key_t key)
{
	if (!exists(key))
		return EINVAL;
	fetch_add(&generations[key], 1);
	return 0;
}

void *pthread_getspecific(pthread_key_t key)
{
	if (!mine || key >= mine->count || mine->of[key].generation != load(&generations[key]))
		return NULL;
	return mine->of[key].value;
}

static int make_room(pthread_key_t key)
{
	size_t old = mine ? mine->count : 0, count = (key | 3) + 1;
	struct specifics *larger;

	if (key < old)
		return 0;
	if (__kgmp_thread_adopt())
		return ENOMEM;
	larger = realloc(mine, sizeof(*mine) + count * sizeof(struct specific));
	if (!larger)
		return ENOMEM;
	memset(larger->of + old, 0, (count - old) * sizeof(struct specific));
	larger->count = count;
	mine = larger;
	return 0;
}

int pthread_setspecific(pthread_key_t key, const void *value)
{
	int err = exists(key) ? make_room(key) : EINVAL;

	if (!err)
		mine->of[key] = (struct specific){ load(&generations[key]), (void *)value };
	return err;
}

/* Whether it called any. A destructor may set values, and so move them all. */
static bool call_destructors(void)
{
	bool called = false;

	for (pthread_key_t key = 0; key < mine->count; key++) {
		void (*destructor)(void *) = destructors[key];
		void *value = pthread_getspecific(key);

		if (!value || !destructor)
			continue;
		mine->of[key].value = NULL;
		destructor(value);
		called = true;
	}
	return called;
}

void __kgmp_destroy_specifics(void)
{
	if (!mine)
		return;
	for (int i = 0; i < PTHREAD_DESTRUCTOR_ITERATIONS && call_destructors(); i++)
		;
	free(mine);
	mine = NULL;
}
