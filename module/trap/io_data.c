// SPDX-License-Identifier: GPL-2.0-only
/* The traps that move data between a descriptor and the arena. */
#include <linux/uio.h>
#include <net/sock.h>

#include "io/headroom.h"
#include "io/pipe.h"
#include "io/regular.h"
#include "io/socket.h"
#include "trap/io_call.h"

/* A task's buffers, or as much of them as the M's vectors can hold. */
struct buffers {
	struct msghdr msg;
	bool cut;
};

struct task_iovec {
	u64 address;
	u64 size;
};

/* Behind the vectors. Like a system call's, it is not cleared: a socket fills all that it reports. */
static struct sockaddr_storage *address_room(struct kgmp_task *task)
{
	static_assert(KGMP_TASK_BVECS * sizeof(struct bio_vec) + sizeof(struct sockaddr_storage) <=
		      KGMP_M_SCRATCH_SIZE);
	return (void *)(kgmp_task_bvecs(task) + KGMP_TASK_BVECS);
}

static noinline int map_any(struct kgmp_task *task, unsigned int direction, struct buffers *buffers)
{
	struct bio_vec *vecs = kgmp_task_bvecs(task);
	u64 size = task->step.args[2];
	unsigned int count = 0;
	ssize_t mapped;

	mapped = kgmp_arena_map(&kgmp_task_runtime(task)->arena, task->step.args[1], size, vecs,
				&count, KGMP_TASK_BVECS);
	if (unlikely(mapped < 0))
		return mapped;
	iov_iter_bvec(&buffers->msg.msg_iter, direction, vecs, count, mapped);
	buffers->cut = mapped < size;
	return 0;
}

/* From (buffer, size) in args[1] and args[2]. One that is no larger than a page needs no loop. */
static __always_inline int map_buffer(struct kgmp_task *task, unsigned int direction,
				      struct buffers *buffers)
{
	const struct kgmp_arena *arena = &kgmp_task_runtime(task)->arena;
	u64 address = task->step.args[1], size = task->step.args[2];
	u64 first = min(size, PAGE_SIZE - offset_in_page(address));
	struct bio_vec *vecs = kgmp_task_bvecs(task);

	if (unlikely(!size || size > PAGE_SIZE || !kgmp_arena_holds(arena, address, size)))
		return map_any(task, direction, buffers);
	bvec_set_page(&vecs[0], kgmp_arena_page(arena, address), first, offset_in_page(address));
	if (first < size)
		bvec_set_page(&vecs[1], kgmp_arena_page(arena, address + first), size - first, 0);
	iov_iter_bvec(&buffers->msg.msg_iter, direction, vecs, first < size ? 2 : 1, size);
	return 0;
}

/* From (iovecs, count, skip) in args[1] to args[3]. */
static int map_iovecs(struct kgmp_task *task, unsigned int direction, struct buffers *buffers)
{
	const struct kgmp_arena *arena = &kgmp_task_runtime(task)->arena;
	struct bio_vec *vecs = kgmp_task_bvecs(task);
	u64 skip = task->step.args[3], total = 0;
	unsigned int count = 0;

	if (task->step.args[2] > UIO_MAXIOV)
		return -EINVAL;
	for (unsigned int i = 0; i < task->step.args[2] && !buffers->cut; i++) {
		struct task_iovec iov;
		ssize_t mapped;

		if (kgmp_arena_read(arena, &iov, task->step.args[1] + i * sizeof(iov), sizeof(iov)))
			return -EFAULT;
		if (iov.size <= skip) {
			skip -= iov.size;
			continue;
		}
		mapped = kgmp_arena_map(arena, iov.address + skip, iov.size - skip, vecs, &count,
					KGMP_TASK_BVECS);
		if (mapped < 0)
			return mapped;
		buffers->cut = mapped < iov.size - skip;
		total += mapped;
		skip = 0;
	}
	iov_iter_bvec(&buffers->msg.msg_iter, direction, vecs, count, total);
	return 0;
}

/* Near the cgroup's limit, a write that takes memory is left to one of the owner's threads. */
static bool is_for_host(const struct iov_iter *iter)
{
	return iov_iter_rw(iter) == WRITE && !kgmp_has_headroom(iov_iter_count(iter));
}

static __always_inline s64 send_buffers(struct kgmp_file *file, struct buffers *buffers,
					unsigned int flags)
{
	if (unlikely(buffers->cut) && kgmp_socket_of(file)->type != SOCK_STREAM)
		return -EMSGSIZE;
	/* TCP and UDP have accounts of their own, which refuse and never kill. */
	if (kgmp_socket_of(file)->sk->sk_family == AF_UNIX && is_for_host(&buffers->msg.msg_iter))
		return -EREMOTE;
	return kgmp_socket_send(file, &buffers->msg, flags);
}

static __always_inline s64 receive_buffers(struct kgmp_file *file, struct buffers *buffers)
{
	return iov_iter_count(&buffers->msg.msg_iter) ?
		       kgmp_socket_receive(file, &buffers->msg, 0) :
		       0;
}

static __always_inline s64 transfer_regular(struct kgmp_task *task, struct kgmp_file *file,
					    struct buffers *buffers, loff_t offset, bool may_block)
{
	s64 count;

	if (is_for_host(&buffers->msg.msg_iter))
		return -EREMOTE;
	/* Not for the host: the library would drop what earlier traps of this read have brought. */
	if (may_block && !kgmp_has_headroom(0))
		return -ENOMEM;
	count = kgmp_regular_transfer(file, &buffers->msg.msg_iter, offset, may_block);
	task->step.value = buffers->cut && count > 0 && !iov_iter_count(&buffers->msg.msg_iter);
	return count;
}

static s64 transfer(struct kgmp_task *task, struct kgmp_file *file, struct buffers *buffers,
		    bool may_block)
{
	struct iov_iter *iter = &buffers->msg.msg_iter;

	switch (file->kind) {
	case KGMP_FILE_SOCKET:
		if (iov_iter_rw(iter) == WRITE)
			return send_buffers(file, buffers, 0);
		return iov_iter_count(iter) && kgmp_socket_is_drained(file) ?
			       -EAGAIN :
			       receive_buffers(file, buffers);
	case KGMP_FILE_PIPE:
		return is_for_host(iter) ? -EREMOTE : kgmp_pipe_transfer(file, iter);
	case KGMP_FILE_CACHED:
	case KGMP_FILE_MEMORY:
		return transfer_regular(task, file, buffers, KGMP_AT_POSITION, may_block);
	default:
		return -EREMOTE;
	}
}

static __always_inline s64 transfer_at(struct kgmp_task *task, struct kgmp_file *file,
				       unsigned int direction, bool may_block)
{
	struct buffers buffers = {};
	loff_t offset = task->step.args[3];

	if (offset < 0)
		return -EINVAL;
	if (!kgmp_file_is_regular(file))
		return file->kind == KGMP_FILE_REMOTE ? -EREMOTE : -ESPIPE;
	return map_buffer(task, direction, &buffers) ?:
		       transfer_regular(task, file, &buffers, offset, may_block);
}

static s64 transfer_buffer(struct kgmp_task *task, struct kgmp_file *file, unsigned int direction,
			   bool may_block)
{
	struct buffers buffers = {};

	return map_buffer(task, direction, &buffers) ?: transfer(task, file, &buffers, may_block);
}

static __always_inline s64 read_socket(struct kgmp_task *task, struct kgmp_file *file)
{
	struct buffers buffers = {};

	return map_buffer(task, ITER_DEST, &buffers) ?: receive_buffers(file, &buffers);
}

static __always_inline s64 write_socket(struct kgmp_task *task, struct kgmp_file *file)
{
	struct buffers buffers = {};

	return map_buffer(task, ITER_SOURCE, &buffers) ?: send_buffers(file, &buffers, 0);
}

static __always_inline s64 attempt_read(struct kgmp_task *task, struct kgmp_file *file,
					bool may_block)
{
	if (file->kind != KGMP_FILE_SOCKET)
		return transfer_buffer(task, file, ITER_DEST, may_block);
	return read_socket(task, file);
}

static __always_inline s64 attempt_write(struct kgmp_task *task, struct kgmp_file *file,
					 bool may_block)
{
	if (file->kind != KGMP_FILE_SOCKET)
		return transfer_buffer(task, file, ITER_SOURCE, may_block);
	return write_socket(task, file);
}

static s64 attempt_readv(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	struct buffers buffers = {};

	return map_iovecs(task, ITER_DEST, &buffers) ?: transfer(task, file, &buffers, may_block);
}

static s64 attempt_writev(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	struct buffers buffers = {};
	s64 result = map_iovecs(task, ITER_SOURCE, &buffers) ?:
			     transfer(task, file, &buffers, may_block);

	/* For the host the library would start over, and write each buffer by itself. */
	return result == -EREMOTE && file->kind != KGMP_FILE_REMOTE ? -ENOMEM : result;
}

static __always_inline s64 attempt_pread(struct kgmp_task *task, struct kgmp_file *file,
					 bool may_block)
{
	return transfer_at(task, file, ITER_DEST, may_block);
}

static s64 attempt_pwrite(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	return transfer_at(task, file, ITER_SOURCE, may_block);
}

static __always_inline s64 attempt_recvfrom(struct kgmp_task *task, struct kgmp_file *file,
					    bool may_block)
{
	unsigned int flags = task->step.args[3];
	u64 address = task->step.args[4];
	struct buffers buffers = {};
	int result;

	result = kgmp_socket_check(file) ?: map_buffer(task, ITER_DEST, &buffers);
	if (result)
		return result;
	if (address)
		buffers.msg.msg_name = address_room(task);
	result = kgmp_socket_receive(file, &buffers.msg, flags);
	if (result < 0)
		return result;

	if (kgmp_socket_of(file)->type == SOCK_STREAM)
		task->step.value = KGMP_RECV_STREAM;
	if (buffers.msg.msg_flags & MSG_TRUNC)
		task->step.value |= KGMP_RECV_TRUNCATED;
	if (!address)
		return result;
	return kgmp_io_put_address(task, address, task->step.args[5], address_room(task), buffers.msg.msg_namelen) ?:
		       result;
}

static __always_inline s64 attempt_sendto(struct kgmp_task *task, struct kgmp_file *file,
					  bool may_block)
{
	u64 address = task->step.args[4];
	u32 size = task->step.args[5];
	struct buffers buffers = {};
	int error;

	error = kgmp_socket_check(file) ?: map_buffer(task, ITER_SOURCE, &buffers);
	if (error)
		return error;
	if (address && size) {
		if (size > sizeof(struct sockaddr_storage))
			return -EINVAL;
		buffers.msg.msg_name = address_room(task);
		buffers.msg.msg_namelen = size;
		if (kgmp_arena_read(&kgmp_task_runtime(task)->arena, buffers.msg.msg_name, address,
				    size))
			return -EFAULT;
	}
	return send_buffers(file, &buffers, task->step.args[3]);
}

static s64 attempt_sendfile(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	loff_t offset = task->step.args[3];
	struct kgmp_file *from;
	s64 sent;

	if (offset < KGMP_AT_POSITION)
		return -EINVAL;
	from = kgmp_fd_get(kgmp_task_fds(task), task->step.args[1]);
	if (!from)
		return -EBADF;
	sent = kgmp_sendfile(file, from, task->step.args[2], offset, may_block);
	kgmp_file_put(from);
	return sent;
}

/* Stores what fits of an address, and adds its full size to the trap's value. */
int kgmp_io_put_address(struct kgmp_task *task, u64 address, u32 room,
			const struct sockaddr_storage *from, int size)
{
	task->step.value |= size;
	room = min_t(u32, room, size);
	return room ? kgmp_arena_write(&kgmp_task_runtime(task)->arena, address, from, room) : 0;
}

KGMP_IO_TRAP(read, .events = EPOLLIN, .reason = KGMP_WAIT_READ, .reads_buffer = true)
KGMP_IO_TRAP(readv, .events = EPOLLIN, .reason = KGMP_WAIT_READ)
KGMP_IO_TRAP(recvfrom, .events = EPOLLIN, .reason = KGMP_WAIT_READ, .reads_buffer = true,
	     .has_flags = true)
KGMP_IO_TRAP(write, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .writes = true)
KGMP_IO_TRAP(writev, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .writes = true)
KGMP_IO_TRAP(sendto, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .has_flags = true)
KGMP_IO_TRAP(sendfile, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .has_source = true)
KGMP_IO_TRAP(pread)
KGMP_IO_TRAP(pwrite, .writes = true)
