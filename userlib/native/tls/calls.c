// SPDX-License-Identifier: MIT
/*
 * TLS in a native build. This file, libkgmp's TLS and the task library's are built ahead of time
 * into an archive, which is linked only into programs that use TLS. Every connection goes through a
 * relay, since the kernel's TLS needs the module's help.
 */
#include <errno.h>
#include <kgmp/hostcall.h>
#include <kgmp/task.h>

#include "../../host/tls/tls.h"
#include "../tls.h"

static struct tls_owner owner = TLS_OWNER_INITIALIZER;

static long configure(struct kgmp_tls_settings *settings, struct kgmp_tls_report *report)
{
	settings->flags |= KGMP_TLS_IN_OWNER;
	return tls_configure(&owner, settings, report);
}

static long serve(uint32_t call, const long *args)
{
	struct kgmp_tls_report unwanted = {};

	switch (call) {
	case KGMP_HOST_TLS_CONFIGURE:
		return configure((void *)args[0], args[2] ? (void *)args[1] : &unwanted);
	case KGMP_HOST_TLS_FREE:
		return tls_free(&owner, args[0]);
	case KGMP_HOST_TLS_BEGIN:
		return tls_begin(&owner, (int)args[0], args[1], (char *)args[2], (size_t)args[3]);
	case KGMP_HOST_TLS_STEP:
		return tls_step(&owner, (int)args[0], args[1],
				args[3] ? (void *)args[2] : &unwanted);
	case KGMP_HOST_TLS_RELAY:
		return tls_relay(&owner, (int)args[0], args[1]);
	default:
		return -ENOSYS;
	}
}

/* As in an owner's thread, no cancel or deadline may fail the system calls that this makes. */
long native_tls_call(uint32_t call, const long *args)
{
	int shielded = kgmp_shield(1);
	long result = serve(call, args);

	kgmp_shield(shielded);
	return result;
}

int native_tls_wire_of(int fd, int level, int name)
{
	return tls_is_wire_option(level, name) ? tls_wire_of(&owner, fd) : -1;
}

static __attribute__((destructor)) void send_what_is_left(void)
{
	tls_end_relays(&owner);
}
