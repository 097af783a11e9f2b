// SPDX-License-Identifier: MIT
/* The numbers by which tasks name configurations and sessions. */
#include <search.h>

#include "session.h"

static int compare_ids(const void *a, const void *b)
{
	const struct handle *left = a, *right = b;

	return (left->id > right->id) - (left->id < right->id);
}

static struct handle *find(struct tls_owner *owner, long id)
{
	struct handle key = { .id = id };
	struct handle **found = (struct handle **)tfind(&key, &owner->handles, compare_ids);

	return found ? *found : NULL;
}

long handle_add(struct tls_owner *owner, struct handle *handle)
{
	long id;

	pthread_mutex_lock(&owner->lock);
	handle->id = ++owner->last_handle;
	id = tsearch(handle, &owner->handles, compare_ids) ? handle->id : -ENOMEM;
	pthread_mutex_unlock(&owner->lock);
	if (id < 0)
		handle_put(handle);
	return id;
}

struct handle *handle_get(struct tls_owner *owner, long id, void (*destroy)(struct handle *))
{
	struct handle *handle;

	pthread_mutex_lock(&owner->lock);
	handle = find(owner, id);
	if (handle && handle->destroy == destroy)
		handle->refs++;
	else
		handle = NULL;
	pthread_mutex_unlock(&owner->lock);
	return handle;
}

void handle_put(struct handle *handle)
{
	if (!--handle->refs)
		handle->destroy(handle);
}

long tls_free(struct tls_owner *owner, long id)
{
	struct handle *handle;

	pthread_mutex_lock(&owner->lock);
	handle = find(owner, id);
	if (handle)
		tdelete(handle, &owner->handles, compare_ids);
	pthread_mutex_unlock(&owner->lock);
	if (!handle)
		return -EBADF;
	handle_put(handle);
	return 0;
}

static void put_node(void *handle)
{
	handle_put(handle);
}

void tls_end(struct tls_owner *owner)
{
	tls_end_relays(owner);
	tdestroy(owner->handles, put_node);
	owner->handles = NULL;
}
