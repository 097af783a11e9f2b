// SPDX-License-Identifier: MIT
/*
 * Name lookup. Nothing interrupts getaddrinfo() or getnameinfo(), so each runs on a thread of its
 * own that knows no runtime. An interrupted call walks away, and whichever of the two is last frees
 * the lookup.
 */
#include <netdb.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "hostcall.h"

struct lookup {
	atomic_int users;
	sem_t done;
	struct addrinfo hints;
	const char *node, *service;
	char node_text[NI_MAXHOST], service_text[NI_MAXSERV];
	struct addrinfo *answers;
	int error;
	int system_error; /* with EAI_SYSTEM */
	/* With an @address_size, the lookup is a getnameinfo() that fills the two texts. */
	struct sockaddr_storage address;
	socklen_t address_size;
	struct kgmp_host_names names;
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

static void lookup_run(struct lookup *lookup)
{
	const struct kgmp_host_names *names = &lookup->names;

	errno = 0;
	if (lookup->address_size)
		lookup->error =
			getnameinfo((struct sockaddr *)&lookup->address, lookup->address_size,
				    names->node ? lookup->node_text : NULL, names->node_size,
				    names->service ? lookup->service_text : NULL,
				    names->service_size, names->flags);
	else
		lookup->error = getaddrinfo(lookup->node, lookup->service, &lookup->hints,
					    &lookup->answers);
	if (lookup->error == EAI_SYSTEM)
		lookup->system_error = errno ?: EIO;
}

static void *lookup_thread(void *arg)
{
	struct lookup *lookup = arg;

	lookup_run(lookup);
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
	return or_errno(sem_wait(&lookup->done)) ?: -lookup->system_error;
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

/* @name gets the canonical name, if it has any @room. */
static long resolve(const struct hostcall *call, char *name, size_t room)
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
	if (result > 0)
		snprintf(name, room, "%s", lookup->answers->ai_canonname ?: "");
	lookup_put(lookup);
	return result;
}

long serve_resolve(const struct hostcall *call)
{
	return resolve(call, NULL, 0);
}

long serve_resolve_canonical(const struct hostcall *call)
{
	return resolve(call, hostcall_pointer(call, 3), (size_t)call->args[4]);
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

static bool takes_resolver(const struct kgmp_host_names *names)
{
	return (names->node && names->node_size && !(names->flags & NI_NUMERICHOST)) ||
	       (names->service && names->service_size && !(names->flags & NI_NUMERICSERV));
}

/* Cuts *@room down to what the lookup's own text has. */
static bool has_room(const struct arena *arena, uint64_t address, uint32_t *room, size_t most)
{
	*room = address ? MIN(*room, most) : 0;
	return !*room || arena_holds(arena, address, *room);
}

static long name_address(struct lookup *lookup, const struct hostcall *call)
{
	struct kgmp_host_names *theirs = hostcall_pointer(call, 2), *names = &lookup->names;
	long err = 0;

	*names = *theirs;
	if (!has_room(&call->rt->arena, names->node, &names->node_size, NI_MAXHOST) ||
	    !has_room(&call->rt->arena, names->service, &names->service_size, NI_MAXSERV))
		return -EFAULT;
	lookup->address_size = MIN((size_t)call->args[1], sizeof(lookup->address));
	if (!lookup->address_size) {
		theirs->error = EAI_FAMILY;
		return 0;
	}
	memcpy(&lookup->address, hostcall_pointer(call, 0), lookup->address_size);
	if (takes_resolver(names))
		err = lookup_names(lookup);
	else
		lookup_run(lookup);
	if (err)
		return err;
	theirs->error = lookup->error;
	if (!lookup->error) {
		snprintf((char *)names->node, names->node_size, "%s", lookup->node_text);
		snprintf((char *)names->service, names->service_size, "%s", lookup->service_text);
	}
	return 0;
}

long serve_name_address(const struct hostcall *call)
{
	struct lookup *lookup = malloc(sizeof(*lookup));
	long result;

	if (!lookup)
		return -ENOMEM;
	*lookup = (struct lookup){ .users = 1 };
	sem_init(&lookup->done, 0, 0);
	result = name_address(lookup, call);
	lookup_put(lookup);
	return result;
}

bool name_address_may_wait(const struct hostcall *call)
{
	return takes_resolver(hostcall_pointer(call, 2));
}
