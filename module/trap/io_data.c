// SPDX-License-Identifier: GPL-2.0-only
/* The traps that move data between a descriptor and the arena. */
#include "io/pipe.h"
#include "io/regular.h"
#include "io/unread.h"
#include "trap/io_buffers.h"
#include "trap/io_call.h"

/* kgmp_map_buffer(), with a fast path for a buffer that is no larger than a page. */
static __always_inline int map_buffer(struct kgmp_task *task, unsigned int direction,
				      struct kgmp_buffers *buffers)
{
	const struct kgmp_arena *arena = &kgmp_task_runtime(task)->arena;
	u64 address = task->step.args[1], size = task->step.args[2];
	u64 first = min(size, PAGE_SIZE - offset_in_page(address));
	struct bio_vec *vecs = kgmp_task_bvecs(task);

	if (unlikely(!size || size > PAGE_SIZE || !kgmp_arena_holds(arena, address, size)))
		return kgmp_map_buffer(task, direction, buffers);
	bvec_set_page(&vecs[0], kgmp_arena_page(arena, address), first, offset_in_page(address));
	if (first < size)
		bvec_set_page(&vecs[1], kgmp_arena_page(arena, address + first), size - first, 0);
	iov_iter_bvec(&buffers->msg.msg_iter, direction, vecs, first < size ? 2 : 1, size);
	return 0;
}

/* Maps the iovecs that args[1] to args[3] describe: (iovecs, count, skip). */
static int map_iovecs(struct kgmp_task *task, unsigned int direction, struct kgmp_buffers *buffers)
{
	const u64 *args = task->step.args;

	return kgmp_map_iovecs(task, args[1], args[2], args[3], direction, buffers);
}

static __always_inline s64 receive_buffers(struct kgmp_file *file, struct kgmp_buffers *buffers)
{
	return iov_iter_count(&buffers->msg.msg_iter) ?
		       kgmp_socket_receive(file, &buffers->msg, 0) :
		       0;
}

static __always_inline s64 transfer_regular(struct kgmp_task *task, struct kgmp_file *file,
					    struct kgmp_buffers *buffers, loff_t offset,
					    bool may_block)
{
	s64 count;

	if (kgmp_lacks_headroom(&buffers->msg.msg_iter))
		return -EREMOTE;
	/* Not -EREMOTE: images of release 0.1 would then drop what earlier traps have read. */
	if (may_block && !kgmp_has_headroom(0))
		return -ENOMEM;
	count = kgmp_regular_transfer(file, &buffers->msg.msg_iter, offset, may_block);
	task->step.value = buffers->cut && count > 0 && !iov_iter_count(&buffers->msg.msg_iter);
	return count;
}

/* From a file that only the host may use, an M can read just the bytes that were put back. */
static s64 read_remote(struct kgmp_file *file, struct kgmp_buffers *buffers, unsigned int flags)
{
	s64 count = kgmp_has_unread(file) ? kgmp_unread_take(file, &buffers->msg, flags) : -EAGAIN;

	return count == -EAGAIN ? -EREMOTE : count;
}

static s64 transfer(struct kgmp_task *task, struct kgmp_file *file, struct kgmp_buffers *buffers,
		    bool may_block)
{
	struct iov_iter *iter = &buffers->msg.msg_iter;

	switch (file->kind) {
	case KGMP_FILE_SOCKET:
		if (iov_iter_rw(iter) == WRITE)
			return kgmp_send_buffers(file, buffers, 0);
		if (kgmp_would_truncate(file, buffers))
			return -EREMOTE;
		return iov_iter_count(iter) && kgmp_socket_is_drained(file) ?
			       -EAGAIN :
			       receive_buffers(file, buffers);
	case KGMP_FILE_PIPE:
		return kgmp_lacks_headroom(iter) ? -EREMOTE : kgmp_pipe_transfer(file, iter);
	case KGMP_FILE_CACHED:
	case KGMP_FILE_MEMORY:
		return transfer_regular(task, file, buffers, KGMP_AT_POSITION, may_block);
	default:
		return iov_iter_rw(iter) == READ ? read_remote(file, buffers, 0) : -EREMOTE;
	}
}

static __always_inline s64 transfer_at(struct kgmp_task *task, struct kgmp_file *file,
				       unsigned int direction, bool may_block)
{
	struct kgmp_buffers buffers = {};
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
	struct kgmp_buffers buffers = {};

	return map_buffer(task, direction, &buffers) ?: transfer(task, file, &buffers, may_block);
}

static __always_inline s64 read_socket(struct kgmp_task *task, struct kgmp_file *file)
{
	struct kgmp_buffers buffers = {};

	return map_buffer(task, ITER_DEST, &buffers) ?: receive_buffers(file, &buffers);
}

static __always_inline s64 write_socket(struct kgmp_task *task, struct kgmp_file *file)
{
	struct kgmp_buffers buffers = {};

	return map_buffer(task, ITER_SOURCE, &buffers) ?: kgmp_send_buffers(file, &buffers, 0);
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
	struct kgmp_buffers buffers = {};

	return map_iovecs(task, ITER_DEST, &buffers) ?: transfer(task, file, &buffers, may_block);
}

static s64 attempt_writev_whole(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	struct kgmp_buffers buffers = {};
	int error = map_iovecs(task, ITER_SOURCE, &buffers);

	/* Unlike a write, it sends no empty message. */
	if (error || (file->kind == KGMP_FILE_SOCKET && !msg_data_left(&buffers.msg)))
		return error;
	return transfer(task, file, &buffers, may_block);
}

/* After -EREMOTE, older images have the host write each buffer by itself, even from the start. */
static s64 attempt_writev(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	struct kgmp_buffers buffers = {};
	s64 result = map_iovecs(task, ITER_SOURCE, &buffers) ?:
			     transfer(task, file, &buffers, may_block);

	if (result != -EREMOTE || file->kind == KGMP_FILE_REMOTE)
		return result;
	if (file->kind != KGMP_FILE_SOCKET || kgmp_lacks_headroom(&buffers.msg.msg_iter))
		return -ENOMEM;
	if (buffers.cut && kgmp_socket_of(file)->type != SOCK_STREAM)
		return -EMSGSIZE;
	return kgmp_socket_send(file, &buffers.msg, 0);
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

/* With MSG_TRUNC, TCP drops the bytes and needs no buffer. */
static __always_inline int map_for_receive(struct kgmp_task *task, struct kgmp_file *file,
					   struct kgmp_buffers *buffers)
{
	const u64 *args = task->step.args;

	if (likely(args[1]) || !(args[3] & MSG_TRUNC) || file->kind != KGMP_FILE_SOCKET ||
	    !sk_is_tcp(kgmp_socket_of(file)->sk))
		return map_buffer(task, ITER_DEST, buffers);
	iov_iter_discard(&buffers->msg.msg_iter, ITER_DEST, min_t(u64, args[2], MAX_RW_COUNT));
	return 0;
}

static __always_inline s64 attempt_recvfrom(struct kgmp_task *task, struct kgmp_file *file,
					    bool may_block)
{
	unsigned int flags = task->step.args[3];
	u64 address = task->step.args[4];
	struct kgmp_buffers buffers = {};
	int result;

	result = kgmp_socket_check(file);
	if (result && !(result == -EREMOTE && kgmp_has_unread(file)))
		return result;
	result = map_for_receive(task, file, &buffers);
	if (result)
		return result;
	if (address)
		buffers.msg.msg_name = kgmp_address_room(task);
	result = likely(file->kind == KGMP_FILE_SOCKET) ?
			 kgmp_socket_receive(file, &buffers.msg, flags) :
			 read_remote(file, &buffers, flags);
	if (result < 0)
		return result;

	if (kgmp_socket_of(file)->type == SOCK_STREAM)
		task->step.value = KGMP_RECV_STREAM;
	if (buffers.msg.msg_flags & MSG_TRUNC)
		task->step.value |= KGMP_RECV_TRUNCATED;
	if (!address)
		return result;
	return kgmp_io_put_address(task, address, task->step.args[5], kgmp_address_room(task), buffers.msg.msg_namelen) ?:
		       result;
}

static __always_inline s64 attempt_sendto(struct kgmp_task *task, struct kgmp_file *file,
					  bool may_block)
{
	u64 address = task->step.args[4];
	u32 size = task->step.args[5];
	struct kgmp_buffers buffers = {};
	int error;

	error = kgmp_socket_check(file) ?: map_buffer(task, ITER_SOURCE, &buffers);
	if (error)
		return error;
	if (address && size) {
		if (size > sizeof(struct sockaddr_storage))
			return -EINVAL;
		buffers.msg.msg_name = kgmp_address_room(task);
		buffers.msg.msg_namelen = size;
		if (kgmp_arena_read(&kgmp_task_runtime(task)->arena, buffers.msg.msg_name, address,
				    size))
			return -EFAULT;
	}
	return kgmp_send_buffers(file, &buffers, task->step.args[3]);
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
KGMP_IO_TRAP(writev_whole, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .writes = true)
KGMP_IO_TRAP(sendto, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .has_flags = true)
KGMP_IO_TRAP(sendfile, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .has_source = true)
KGMP_IO_TRAP(pread)
KGMP_IO_TRAP(pwrite, .writes = true)
