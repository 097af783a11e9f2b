/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps of <kgmp/trap_io.h>. */
#ifndef _KGMP_TRAP_IO_H
#define _KGMP_TRAP_IO_H

#include <kgmp/trap_io.h>
#include <linux/socket.h>

#include "io/fdtable.h"
#include "runtime/task.h"

/* A call on the descriptor in a trap's first argument. */
struct kgmp_io_op {
	/*
	 * Runs with the owner's credentials. Gives -EAGAIN to be tried again after
	 * one of @events, or KGMP_IO_BLOCKS to be tried again with @may_block.
	 */
	s64 (*attempt)(struct kgmp_task *task, struct kgmp_file *file, bool may_block);
	__poll_t events;
	enum kgmp_wait_reason reason;
	bool has_flags; /* MSG_* in args[3] */
	bool writes;
	bool has_source; /* it reads from the descriptor in args[1] */
	bool shielded; /* it is no wait, so cancels and deadlines let it pass */
};

static inline struct kgmp_fdtable *kgmp_task_fds(const struct kgmp_task *task)
{
	return &kgmp_task_runtime(task)->fds;
}

/* io.c */
s64 kgmp_io_call(struct kgmp_task *task, const struct kgmp_io_op *op);

/* Defines kgmp_trap_NAME() from attempt_NAME() and the other fields of its op. */
#define KGMP_IO_TRAP(name, ...)                                                                 \
	s64 kgmp_trap_##name(struct kgmp_task *task)                                            \
	{                                                                                       \
		static const struct kgmp_io_op op = { .attempt = attempt_##name, __VA_ARGS__ }; \
		return kgmp_io_call(task, &op);                                                 \
	}

/* io_data.c */
s64 kgmp_trap_read(struct kgmp_task *task);
s64 kgmp_trap_write(struct kgmp_task *task);
s64 kgmp_trap_readv(struct kgmp_task *task);
s64 kgmp_trap_writev(struct kgmp_task *task);
s64 kgmp_trap_pread(struct kgmp_task *task);
s64 kgmp_trap_pwrite(struct kgmp_task *task);
s64 kgmp_trap_recvfrom(struct kgmp_task *task);
s64 kgmp_trap_sendto(struct kgmp_task *task);
s64 kgmp_trap_sendfile(struct kgmp_task *task);
int kgmp_io_put_address(struct kgmp_task *task, u64 address, u32 room,
			const struct sockaddr_storage *from, int size);

/* io_control.c */
s64 kgmp_trap_accept(struct kgmp_task *task);
s64 kgmp_trap_shutdown(struct kgmp_task *task);
s64 kgmp_trap_lseek(struct kgmp_task *task);
s64 kgmp_trap_fsync(struct kgmp_task *task);
s64 kgmp_trap_fstat(struct kgmp_task *task);

/* io_fd.c */
s64 kgmp_trap_close(struct kgmp_task *task);
s64 kgmp_trap_dup(struct kgmp_task *task);
s64 kgmp_trap_dup2(struct kgmp_task *task);

/* io_poll.c */
s64 kgmp_trap_poll(struct kgmp_task *task);

#endif
