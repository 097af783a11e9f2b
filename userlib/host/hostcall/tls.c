// SPDX-License-Identifier: MIT
/* The host calls for TLS. */
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "hostcall.h"

/* An older image has room for only the start of a report. */
static long give_report(const struct hostcall *call, int arg, const struct kgmp_tls_report *report,
			long result)
{
	size_t room = (size_t)call->args[arg + 1];

	if (room && result != -EINTR)
		memcpy(hostcall_pointer(call, arg), report, MIN(room, sizeof(*report)));
	return result;
}

long serve_tls_configure(const struct hostcall *call)
{
	struct kgmp_tls_report report = {};

	return give_report(call, 1, &report,
			   tls_configure(&call->rt->tls, hostcall_pointer(call, 0), &report));
}

long serve_tls_free(const struct hostcall *call)
{
	return tls_free(&call->rt->tls, call->args[0]);
}

long serve_tls_begin(const struct hostcall *call)
{
	return tls_begin(&call->rt->tls, (int)call->args[0], call->args[1],
			 hostcall_pointer(call, 2), (size_t)call->args[3]);
}

long serve_tls_step(const struct hostcall *call)
{
	struct kgmp_tls_report report = {};

	return give_report(call, 2, &report,
			   tls_step(&call->rt->tls, (int)call->args[0], call->args[1], &report));
}

long serve_tls_relay(const struct hostcall *call)
{
	return tls_relay(&call->rt->tls, (int)call->args[0], call->args[1]);
}

static bool is_for_wire(const struct hostcall *call, const struct hostcall_row *row)
{
	if (row == hostcall_row(KGMP_HOST_GETSOCKOPT) || row == hostcall_row(KGMP_HOST_SETSOCKOPT))
		return tls_is_wire_option((int)call->args[1], (int)call->args[2]);
	return row == hostcall_row(KGMP_HOST_GETSOCKNAME) ||
	       row == hostcall_row(KGMP_HOST_GETPEERNAME);
}

/* The descriptor is the call's own copy. */
void hostcall_reach_wire(const struct hostcall *call, const struct hostcall_row *row)
{
	int fd = (int)call->args[0];
	int wire = call->rt->tls.relays && is_for_wire(call, row) ?
			   tls_wire_of(&call->rt->tls, fd) :
			   -1;

	if (wire < 0)
		return;
	dup3(wire, fd, O_CLOEXEC);
	close(wire);
}
