// SPDX-License-Identifier: MIT
/* Serves the traps that are made by the task library's files which native builds share. */
#include <errno.h>
#include <fcntl.h>
#include <kgmp/hostcall.h>
#include <kgmp/tls_abi.h>
#include <kgmp/trap.h>
#include <kgmp/trap_io.h>
#include <kgmp/trap_sync.h>
#include <netdb.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "dial.h"
#include "native.h"
#include "tls.h"

static long resolve(struct kgmp_host_query *query, struct kgmp_host_address *addresses, long room)
{
	struct addrinfo hints = { .ai_socktype = query->type }, *list;
	long count = 0;

	query->error = getaddrinfo((char *)query->node, (char *)query->service, &hints, &list);
	if (query->error)
		return query->error == EAI_SYSTEM ? -errno : 0;
	for (struct addrinfo *found = list; found && count < room; found = found->ai_next) {
		addresses[count].size = found->ai_addrlen;
		memcpy(addresses[count++].sockaddr, found->ai_addr, found->ai_addrlen);
	}
	freeaddrinfo(list);
	return count;
}

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

/* For kgmp_listen() and kgmp_dial(). */
static long host_call(uint32_t call, const long *args)
{
	switch (call) {
	case KGMP_HOST_SOCKET:
		return or_errno(socket(args[0], args[1], args[2]));
	case KGMP_HOST_SETSOCKOPT:
		return or_errno(setsockopt(args[0], args[1], args[2], (void *)args[3], args[4]));
	case KGMP_HOST_BIND:
		return or_errno(bind(args[0], (struct sockaddr *)args[1], args[2]));
	case KGMP_HOST_LISTEN:
		return or_errno(listen(args[0], args[1]));
	case KGMP_HOST_DIAL:
		return dial_start((union dial_address *)args[0], args[1]);
	case KGMP_HOST_RESOLVE:
		return resolve((void *)args[0], (void *)args[1], args[2]);
	}
	return native_tls_call ? native_tls_call(call, args) : -ENOSYS;
}

/* A host's thread may take a lock too. */
long __kgmp_self(void)
{
	return native_task ? native_task->id : 0;
}

static long wake(long word, long count)
{
	native_lock();
	count = native_wake_on((uint32_t *)word, count);
	native_unlock();
	return count;
}

static bool is_scope(long address)
{
	return !native_is_null(address) && address % sizeof(struct kgmp_scope_words) == 0;
}

static long cancel_scope(long scope, long flags)
{
	native_lock();
	native_scope_cancel((void *)scope, flags & KGMP_SCOPE_SPARE_LATE);
	native_unlock();
	return 0;
}

/* Arguments that the caller left out are garbage here too, and go unused. */
__attribute__((no_sanitize("address"))) long __kgmp_trap_call(void *value, long nr, ...)
{
	long args[KGMP_TRAP_ARGS];
	va_list list;

	va_start(list, nr);
	for (int i = 0; i < KGMP_TRAP_ARGS; i++)
		args[i] = va_arg(list, long);
	va_end(list);

	switch (nr) {
	case KGMP_TRAP_WAIT:
		return native_wait_on((uint32_t *)args[0], args[1], args[2], args[4]);
	case KGMP_TRAP_WAKE_ONE:
		return wake(args[0], 1);
	case KGMP_TRAP_WAKE_ALL:
		return wake(args[0], INT64_MAX);
	case KGMP_TRAP_SCOPE_SPAWN:
		return is_scope(args[5]) ? native_spawn_child((void *)args[5], args[0], args + 1) :
					   -EFAULT;
	case KGMP_TRAP_SCOPE_CANCEL:
		return is_scope(args[0]) ? cancel_scope(args[0], args[1]) : -EFAULT;
	case KGMP_TRAP_HOST:
		return host_call(args[0], args + 1);
	case KGMP_TRAP_TLS_ATTACH:
		return 0;
	case KGMP_TRAP_INTERRUPTED:
		return kgmp_interrupted();
	case KGMP_TRAP_FORWARD:
		*(long *)value = 0;
		return native_forward(args[0], args[1], args[2], 0);
	case KGMP_TRAP_SPLICE:
		*(long *)value = 0;
		return native_forward(args[0], args[1], args[2], args[3]);
	case KGMP_TRAP_UNREAD:
		return native_unread(args[0], (void *)args[1], args[2]);
	case KGMP_TRAP_PIPE_PEEK:
		return native_pipe_peek(args[0], (void *)args[1], args[2]);
	case KGMP_TRAP_PIPE_SKIP:
		return native_pipe_skip(args[0], args[1]);
	case KGMP_TRAP_WRITE:
		return native_write_some(args[0], (void *)args[1], args[2]);
	case KGMP_TRAP_DUP:
		return or_errno(fcntl(args[0], F_DUPFD_CLOEXEC, (int)args[1]));
	case KGMP_TRAP_SENDFILE:
		return -EXDEV;
	}
	return -ENOSYS;
}
