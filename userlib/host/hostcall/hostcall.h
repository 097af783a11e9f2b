/* SPDX-License-Identifier: MIT */
/* The host's side of host calls: a pool of threads, and a table that says how to serve each. */
#ifndef KGMP_HOST_HOSTCALL_H
#define KGMP_HOST_HOSTCALL_H

#include <errno.h>
#include <kgmp/hostcall.h>
#include <kgmp/ioctl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "../runtime.h"

#define HOSTCALL_ARGS (KGMP_TRAP_ARGS - 1)
/* In the whole process, abandoned ones included. */
#define MAX_LOOKUPS 64

/**
 * struct hostcall - one call in service
 * @rt: The runtime that made it.
 * @args: Its arguments, checked as its row says, with the host's descriptors for the task's.
 */
struct hostcall {
	struct kgmp *rt;
	long args[HOSTCALL_ARGS];
};

enum hostcall_arg {
	ARG_INT,
	ARG_FD,
	ARG_DIR, /* a descriptor or AT_FDCWD */
	ARG_PATH,
	ARG_PATH_OR_NULL,
	ARG_BUFFER, /* whose size is the next argument */
	ARG_STRUCT, /* whose size is in the row */
	ARG_STRUCT_OR_NULL,
};

/**
 * struct hostcall_row - how to serve one kind of call
 * @syscall: The system call that takes @args as they are, unless there is @serve.
 * @args: What the arguments are.
 * @size: The size of the ARG_STRUCT.
 * @serve: Makes the call, and returns its result or a negative errno.
 * @may_wait: Whether this call could wait for ever. Asked only when threads are short.
 * @is_lookup: Such a wait is for a name server. It is always asked for.
 * @kind: In place of @may_wait: the kind of a call whose time nobody knows.
 * @makes_fd: Its result is a new descriptor of the host, which has to move into the runtime.
 * @instant: It never waits, so the thread that hears of it serves it without handing over.
 */
struct hostcall_row {
	long syscall;
	enum hostcall_arg args[HOSTCALL_ARGS];
	size_t size;
	long (*serve)(const struct hostcall *call);
	bool (*may_wait)(const struct hostcall *call);
	bool is_lookup;
	uint64_t (*kind)(const struct hostcall *call);
	bool makes_fd;
	bool instant;
};

/* Calls that may all be slow at once. Those on a file system have its dev_t for their kind. */
#define KIND_LOOKUP UINT64_MAX
#define KIND_WAIT (UINT64_MAX - 1)

/**
 * struct hostcall_gate - lets a call begin, and makes it end
 * @crowded: Threads are short.
 * @enter: Counts the call as one of @kind from now on. False if there are too many already.
 * @interrupted: A signal ends the call once this is its id, or a later one.
 */
struct hostcall_gate {
	bool crowded;
	bool (*enter)(struct hostcall_gate *gate, uint64_t kind);
	atomic_uint_least64_t interrupted;
};

/* disk.c */
dev_t hostcall_disk(const struct hostcall *call, const struct hostcall_row *row);

/* table.c */
const struct hostcall_row *hostcall_row(uint32_t number);

/* dispatch.c */
#define HOSTCALL_DEFERRED INT64_MIN
bool hostcall_is_instant(const struct kgmp_ioc_request *request);
long hostcall_serve(struct kgmp *rt, const struct kgmp_ioc_request *request,
		    struct hostcall_gate *gate);
void hostcall_serve_on_m(struct kgmp *rt, struct kgmp_ioc_work *work, struct hostcall_gate *gate);
long hostcall_borrow_fd(struct kgmp *rt, uint64_t fd);
long hostcall_move_fd(struct kgmp *rt, int fd);
long hostcall_give_pair(const struct hostcall *call, const int fds[2], int *task_fds);

static inline void *hostcall_pointer(const struct hostcall *call, int arg)
{
	return (void *)call->args[arg];
}

/* ../imports.c */
long serve_import(const struct hostcall *call);
uint64_t import_kind(const struct hostcall *call);

/* files.c */
long serve_openat(const struct hostcall *call);
long serve_mkfifoat(const struct hostcall *call);
long serve_getfl(const struct hostcall *call);
long serve_setfl(const struct hostcall *call);
long serve_isatty(const struct hostcall *call);
long serve_pipe2(const struct hostcall *call);
bool open_may_wait(const struct hostcall *call);
bool flock_may_wait(const struct hostcall *call);
bool read_may_wait(const struct hostcall *call);
bool write_may_wait(const struct hostcall *call);

/* record_lock.c */
long serve_record_lock(const struct hostcall *call);
long serve_reopen(const struct hostcall *call);
bool record_lock_may_wait(const struct hostcall *call);

/* owner.c */
long serve_count_groups(const struct hostcall *call);

/* sockets.c */
long serve_socket(const struct hostcall *call);
long serve_socketpair(const struct hostcall *call);
long serve_connect(const struct hostcall *call);
long serve_dial(const struct hostcall *call);
long serve_getsockname(const struct hostcall *call);
long serve_getpeername(const struct hostcall *call);
long serve_getsockopt(const struct hostcall *call);
long serve_option_size(const struct hostcall *call);
long serve_accept(const struct hostcall *call);
long serve_recvfrom(const struct hostcall *call);
long serve_sendto(const struct hostcall *call);
bool sendto_may_wait(const struct hostcall *call);

/* messages.c */
long serve_readv(const struct hostcall *call);
long serve_writev(const struct hostcall *call);
long serve_recvmsg(const struct hostcall *call);
long serve_sendmsg(const struct hostcall *call);
bool sendmsg_may_wait(const struct hostcall *call);

/* ioctl.c */
long serve_ioctl(const struct hostcall *call);

/* resolve.c */
long serve_resolve(const struct hostcall *call);
long serve_resolve_canonical(const struct hostcall *call);
long serve_name_address(const struct hostcall *call);
bool name_address_may_wait(const struct hostcall *call);
bool resolve_may_wait(const struct hostcall *call);

/* signals.c */
long serve_raise(const struct hostcall *call);
long serve_signal_ignore(const struct hostcall *call);
long serve_signal_is_ignored(const struct hostcall *call);
long serve_signal_claim(const struct hostcall *call);
long serve_signal_wait(const struct hostcall *call);
long serve_signal_release(const struct hostcall *call);
void signals_release_all(const struct kgmp *rt);

/* tls.c */
long serve_tls_configure(const struct hostcall *call);
long serve_tls_free(const struct hostcall *call);
long serve_tls_begin(const struct hostcall *call);
long serve_tls_step(const struct hostcall *call);
long serve_tls_relay(const struct hostcall *call);
/* Redirects a call that asks a TLS relay's socket what only the real connection knows. */
void hostcall_reach_wire(const struct hostcall *call, const struct hostcall_row *row);

#endif
