/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps of <kgmp/trap_io.h>. */
#ifndef _KGMP_TRAP_IO_H
#define _KGMP_TRAP_IO_H

#include <kgmp/tls_abi.h>
#include <kgmp/trap_io.h>
#include <linux/socket.h>

#include "io/fdtable.h"
#include "runtime/task.h"

static inline struct kgmp_fdtable *kgmp_task_fds(const struct kgmp_task *task)
{
	return &kgmp_task_runtime(task)->fds;
}

/* io_data.c */
s64 kgmp_trap_read(struct kgmp_task *task);
s64 kgmp_trap_write(struct kgmp_task *task);
s64 kgmp_trap_readv(struct kgmp_task *task);
s64 kgmp_trap_writev(struct kgmp_task *task);
s64 kgmp_trap_writev_whole(struct kgmp_task *task);
s64 kgmp_trap_pread(struct kgmp_task *task);
s64 kgmp_trap_pwrite(struct kgmp_task *task);
s64 kgmp_trap_recvfrom(struct kgmp_task *task);
s64 kgmp_trap_sendto(struct kgmp_task *task);
s64 kgmp_trap_sendfile(struct kgmp_task *task);
int kgmp_io_put_address(struct kgmp_task *task, u64 address, u32 room,
			const struct sockaddr_storage *from, int size);

/* io_message.c */
s64 kgmp_trap_recvmmsg(struct kgmp_task *task);
s64 kgmp_trap_sendmmsg(struct kgmp_task *task);

/* io_control.c */
s64 kgmp_trap_accept(struct kgmp_task *task);
s64 kgmp_trap_shutdown(struct kgmp_task *task);
s64 kgmp_trap_tls_attach(struct kgmp_task *task);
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
