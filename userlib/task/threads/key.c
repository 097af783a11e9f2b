// SPDX-License-Identifier: MIT
/*
 * Thread-specific data. Each key has a generation, which advances when the key is created and when
 * it is deleted. A thread's value records the generation, and reads as NULL once that has passed.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

typedef void destructor_fn(void *value);

/* A generation is odd while its key exists. */
static unsigned long generations[PTHREAD_KEYS_MAX];
static destructor_fn *destructors[PTHREAD_KEYS_MAX];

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
			/* Pairs with the load in call_destructors(). */
			__atomic_store_n(&destructors[i], destructor, __ATOMIC_RELEASE);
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

/* Returns whether it called any. A destructor may set values, which can reallocate @mine. */
static bool call_destructors(void)
{
	bool called = false;

	for (pthread_key_t key = 0; key < mine->count; key++) {
		/*
		 * Pairs with the store in pthread_key_create(). If the key has been made anew and
		 * this is its new destructor, then the generation that is read next is new too.
		 */
		destructor_fn *destructor = __atomic_load_n(&destructors[key], __ATOMIC_ACQUIRE);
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
