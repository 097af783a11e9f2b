// SPDX-License-Identifier: GPL-2.0-only
/* A pipe as the source of a forward: its pages sent to a socket, or shown to a task that copies. */
#include <linux/fs.h>
#include <linux/pipe_fs_i.h>
#include <linux/sizes.h>
#include <linux/socket.h>
#include <linux/splice.h>
#include <linux/uio.h>

#include "io/forward.h"

/* The most that one call takes, which bounds its time on a P. */
#define TAKE_MAX SZ_256K

/* NULL for any other file, and for a pipe of notifications, whose lock does not guard its ring. */
struct pipe_inode_info *kgmp_pipe_of(const struct kgmp_file *file)
{
	struct pipe_inode_info *pipe = file_inode(file->file)->i_pipe;

	if (file->kind != KGMP_FILE_PIPE || !pipe || pipe != file->file->private_data)
		return NULL;
	return pipe_has_watch_queue(pipe) ? NULL : pipe;
}

static int check_read(const struct kgmp_file *file, size_t size)
{
	if (!(file->file->f_mode & FMODE_READ))
		return -EBADF;
	return kgmp_pipe_of(file) ? rw_verify_area(READ, file->file, NULL, size) : -EINVAL;
}

/* Takes as much of each buffer as @actor returns. */
static ssize_t take(struct kgmp_file *file, size_t size, splice_actor *actor, void *data)
{
	struct pipe_inode_info *pipe = kgmp_pipe_of(file);
	struct splice_desc desc = {
		.total_len = min_t(size_t, size, TAKE_MAX),
		.flags = SPLICE_F_NONBLOCK,
		.u.data = data,
	};
	ssize_t count = check_read(file, desc.total_len);

	if (count || !size)
		return count;
	pipe_lock(pipe);
	count = __splice_from_pipe(pipe, &desc, actor);
	pipe_unlock(pipe);
	return count;
}

static int send_buffer(struct pipe_inode_info *pipe, struct pipe_buffer *buffer,
		       struct splice_desc *desc)
{
	bool more = desc->len < desc->total_len && pipe_occupancy(pipe->head, pipe->tail) > 1;
	struct bio_vec vec;

	bvec_set_page(&vec, buffer->page, desc->len, buffer->offset);
	return kgmp_forward_send(desc->u.data, &vec, 1, desc->len, more ? MSG_MORE : 0);
}

ssize_t kgmp_forward_pipe(const struct kgmp_round *round)
{
	ssize_t sent = take(round->from, round->size, send_buffer, round->to);

	return sent == -EAGAIN ? KGMP_FORWARD_EMPTY : sent;
}

static int drop_buffer(struct pipe_inode_info *pipe, struct pipe_buffer *buffer,
		       struct splice_desc *desc)
{
	return desc->len;
}

/* Unlike a read, it leaves the rest of a packet that it takes in part. */
ssize_t kgmp_pipe_skip(struct kgmp_file *file, size_t size)
{
	return take(file, size, drop_buffer, NULL);
}

ssize_t kgmp_pipe_peek(struct kgmp_file *file, struct iov_iter *iter)
{
	struct pipe_inode_info *pipe = kgmp_pipe_of(file);
	int error = check_read(file, iov_iter_count(iter));
	size_t copied = 0;

	if (error || !iov_iter_count(iter))
		return error;
	pipe_lock(pipe);
	for (unsigned int i = 0; i < pipe_occupancy(pipe->head, pipe->tail); i++) {
		struct pipe_buffer *buffer = pipe_buf(pipe, pipe->tail + i);
		size_t part;

		error = pipe_buf_confirm(pipe, buffer);
		if (error)
			break;
		part = copy_page_to_iter(buffer->page, buffer->offset, buffer->len, iter);
		copied += part;
		if (part < buffer->len)
			break;
	}
	if (!error && pipe->writers)
		error = -EAGAIN;
	pipe_unlock(pipe);
	return copied ?: error;
}
