// SPDX-License-Identifier: GPL-2.0-only
/* The traps on one descriptor that move no data. */
#include "io/regular.h"
#include "io/socket.h"
#include "io/stat.h"
#include "trap/io_call.h"

static s64 attempt_accept(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	u64 address = task->step.args[1];
	struct sockaddr_storage peer = {};
	u32 room = min_t(u32, task->step.args[2], sizeof(peer));
	int fd, size;

	fd = kgmp_socket_check(file);
	if (fd)
		return fd;
	/* Checked first, as a connection cannot be put back. */
	if (address && room && !kgmp_arena_holds(&kgmp_task_runtime(task)->arena, address, room))
		return -EFAULT;

	fd = kgmp_socket_accept(kgmp_task_fds(task), file, task->step.args[3],
				address ? &peer : NULL, &size);
	if (fd >= 0 && address)
		kgmp_io_put_address(task, address, room, &peer, size);
	return fd;
}

static s64 attempt_shutdown(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	u32 how = task->step.args[1];

	if (how > SHUT_RDWR)
		return -EINVAL;
	if (kgmp_tls_of(file))
		kgmp_tls_shutdown(file, how);
	return kgmp_socket_check(file) ?: kernel_sock_shutdown(kgmp_socket_of(file), how);
}

static s64 attempt_tls_attach(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	return kgmp_tls_attach(file, task->step.args[1]);
}

static s64 attempt_lseek(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	if (!kgmp_file_is_regular(file))
		return file->kind == KGMP_FILE_REMOTE ? -EREMOTE : -ESPIPE;
	return kgmp_regular_seek(file, task->step.args[1], task->step.args[2], may_block);
}

static s64 attempt_fsync(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	if (file->kind == KGMP_FILE_REMOTE)
		return -EREMOTE;
	if (file->kind == KGMP_FILE_CACHED && !may_block)
		return KGMP_IO_BLOCKS;
	return vfs_fsync(file->file, !!task->step.args[1]);
}

static s64 attempt_fstat(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	struct statx out = {};

	return kgmp_file_stat(file, &out) ?:
		       kgmp_arena_write(&kgmp_task_runtime(task)->arena, task->step.args[1], &out,
					KGMP_STAT_SIZE);
}

KGMP_IO_TRAP(accept, .events = EPOLLIN, .reason = KGMP_WAIT_ACCEPT)
KGMP_IO_TRAP(shutdown, .shielded = true)
KGMP_IO_TRAP(tls_attach, .shielded = true)
KGMP_IO_TRAP(lseek, .shielded = true)
KGMP_IO_TRAP(fsync)
KGMP_IO_TRAP(fstat, .shielded = true)
