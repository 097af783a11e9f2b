// SPDX-License-Identifier: MIT
/*
 * Name lookup. Nothing interrupts getaddrinfo(), so it runs on a thread of its own that knows no
 * runtime. An interrupted call walks away, and whichever of the two is last frees the lookup.
 */
#include <netdb.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "hostcall.h"

struct lookup {
	atomic_int users;
	sem_t done;
	struct addrinfo hints;
	const char *node, *service;
	char node_text[NI_MAXHOST], service_text[NI_MAXSERV];
	struct addrinfo *answers;
	int error;
};

static sem_t lookup_slots;

__attribute__((constructor)) static void init_lookup_slots(void)
{
	sem_init(&lookup_slots, 0, MAX_LOOKUPS);
}

static int copy_name(const struct arena *arena, uint64_t address, char *text, size_t size,
		     const char **name)
{
	if (!address)
		return 0;
	*name = text;
	return arena_copy_string(arena, address, text, size);
}

static int lookup_init(struct lookup *lookup, const struct hostcall *call)
{
	const struct kgmp_host_query *query = hostcall_pointer(call, 0);
	const struct arena *arena = &call->rt->arena;
	int err;

	*lookup = (struct lookup){
		.users = 1,
		.hints.ai_flags = query->flags,
		.hints.ai_family = query->family,
		.hints.ai_socktype = query->type,
		.hints.ai_protocol = query->protocol,
	};
	sem_init(&lookup->done, 0, 0);
	err = copy_name(arena, query->node, lookup->node_text, NI_MAXHOST, &lookup->node);
	if (err)
		return err;
	return copy_name(arena, query->service, lookup->service_text, NI_MAXSERV, &lookup->service);
}

static void lookup_put(struct lookup *lookup)
{
	if (--lookup->users)
		return;
	if (lookup->answers)
		freeaddrinfo(lookup->answers);
	free(lookup);
}

/* Whether the query is settled with no resolver: it is all numbers, or it is malformed. */
static bool lookup_numbers(struct lookup *lookup)
{
	struct addrinfo hints = lookup->hints;

	hints.ai_flags |= AI_NUMERICHOST | AI_NUMERICSERV;
	lookup->error = getaddrinfo(lookup->node, lookup->service, &hints, &lookup->answers);
	return lookup->error != EAI_NONAME;
}

static void *lookup_thread(void *arg)
{
	struct lookup *lookup = arg;

	lookup->error = getaddrinfo(lookup->node, lookup->service, &lookup->hints,
				    &lookup->answers);
	sem_post(&lookup->done);
	lookup_put(lookup);
	sem_post(&lookup_slots);
	return NULL;
}

static long lookup_names(struct lookup *lookup)
{
	pthread_t thread;
	int err;

	if (sem_wait(&lookup_slots))
		return -errno;
	lookup->users++;
	err = pthread_create(&thread, NULL, lookup_thread, lookup);
	if (err) {
		lookup->users--;
		sem_post(&lookup_slots);
		return -err;
	}
	pthread_detach(thread);
	return or_errno(sem_wait(&lookup->done));
}

static long copy_answers(const struct lookup *lookup, const struct hostcall *call)
{
	struct kgmp_host_query *query = hostcall_pointer(call, 0);
	struct kgmp_host_address *out = hostcall_pointer(call, 1);
	long count = 0;

	query->error = lookup->error;
	for (const struct addrinfo *a = lookup->answers; a && count < call->args[2];
	     a = a->ai_next) {
		if (a->ai_addrlen > sizeof(out->sockaddr))
			continue;
		out[count].type = a->ai_socktype;
		out[count].protocol = a->ai_protocol;
		out[count].size = a->ai_addrlen;
		memcpy(out[count++].sockaddr, a->ai_addr, a->ai_addrlen);
	}
	return count;
}

long serve_resolve(const struct hostcall *call)
{
	uint64_t count = (uint64_t)call->args[2];
	struct lookup *lookup;
	long result;

	if (count > UINT32_MAX || !arena_holds(&call->rt->arena, (uint64_t)call->args[1],
					       count * sizeof(struct kgmp_host_address)))
		return -EFAULT;
	lookup = malloc(sizeof(*lookup));
	if (!lookup)
		return -ENOMEM;
	result = lookup_init(lookup, call);
	if (!result && !lookup_numbers(lookup))
		result = lookup_names(lookup);
	if (!result)
		result = copy_answers(lookup, call);
	lookup_put(lookup);
	return result;
}

bool resolve_may_wait(const struct hostcall *call)
{
	struct lookup lookup;

	if (lookup_init(&lookup, call))
		return false;
	if (!lookup_numbers(&lookup))
		return true;
	if (lookup.answers)
		freeaddrinfo(lookup.answers);
	return false;
}
