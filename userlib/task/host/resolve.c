// SPDX-License-Identifier: MIT
/* getaddrinfo() and getnameinfo(), answered by the owner's resolver. */
#include <netdb.h>
#include <stdlib.h>

#include "call.h"

/* Enough for 16 addresses, even if the hints allow all three socket types. */
#define MAX_ANSWERS 48
/* The longest name that the owner's resolver gives. */
#define MAX_NAME 1025

struct answer {
	struct addrinfo info;
	struct kgmp_host_address address;
};

void freeaddrinfo(struct addrinfo *list)
{
	while (list) {
		struct addrinfo *next = list->ai_next;

		free(list->ai_canonname);
		free(list);
		list = next;
	}
}

static int make_list(const struct kgmp_host_address *addresses, long count, struct addrinfo **list)
{
	*list = NULL;
	while (count--) {
		struct answer *answer = malloc(sizeof(*answer));
		struct sockaddr *name;

		if (!answer) {
			freeaddrinfo(*list);
			return EAI_MEMORY;
		}
		answer->address = addresses[count];
		name = (struct sockaddr *)answer->address.sockaddr;
		answer->info = (struct addrinfo){
			.ai_family = name->sa_family,
			.ai_socktype = answer->address.type,
			.ai_protocol = answer->address.protocol,
			.ai_addrlen = answer->address.size,
			.ai_addr = name,
			.ai_next = *list,
		};
		*list = &answer->info;
	}
	return 0;
}

int getaddrinfo(const char *node, const char *service, const struct addrinfo *hints,
		struct addrinfo **list)
{
	struct kgmp_host_query query = { .node = (long)node, .service = (long)service };
	struct kgmp_host_address addresses[MAX_ANSWERS];
	char *name = NULL;
	long count;
	int error;

	if (hints) {
		query.flags = hints->ai_flags;
		query.family = hints->ai_family;
		query.type = hints->ai_socktype;
		query.protocol = hints->ai_protocol;
	}
	if (query.flags & AI_CANONNAME) {
		name = malloc(MAX_NAME);
		if (!name)
			return EAI_MEMORY;
	}
	count = host_wait(name ? KGMP_HOST_RESOLVE_CANONICAL : KGMP_HOST_RESOLVE, &query, addresses,
			  MAX_ANSWERS, name, MAX_NAME);
	if (posix_result(count) < 0)
		error = EAI_SYSTEM;
	else
		error = count ? make_list(addresses, count, list) : query.error ?: EAI_NONAME;
	if (error)
		free(name);
	else
		(*list)->ai_canonname = name;
	return error;
}

int getnameinfo(const struct sockaddr *address, socklen_t size, char *node, socklen_t node_size,
		char *service, socklen_t service_size, int flags)
{
	struct kgmp_host_names names = {
		.node = (long)node,
		.service = (long)service,
		.node_size = node_size,
		.service_size = service_size,
		.flags = flags,
	};

	return posix_result(host_wait(KGMP_HOST_NAME_ADDRESS, address, size, &names)) ? EAI_SYSTEM :
											names.error;
}
