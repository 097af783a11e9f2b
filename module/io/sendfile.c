// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends a file's pages to a stream socket without copying them. The kernel's own
 * splice to a socket waits for room unless the file has O_NONBLOCK; this never does.
 */
#include <linux/bvec.h>
#include <linux/pagemap.h>
#include <linux/pipe_fs_i.h>
#include <linux/sizes.h>
#include <linux/splice.h>

#include "io/headroom.h"
#include "io/regular.h"
#include "io/socket.h"

/* The most that one call sends, which bounds its time on a P. */
#define SENDFILE_MAX SZ_256K

struct sender {
	struct socket *sock;
	size_t ahead; /* bytes of the pipe's first buffers that have been sent already */
};

/* One call for many buffers. With one for each, the socket's lock and TLS's set-up cost most. */
static int send_buffers(struct pipe_inode_info *pipe, struct splice_desc *desc, struct socket *sock)
{
	struct msghdr msg = { .msg_flags = MSG_SPLICE_PAGES | MSG_DONTWAIT | MSG_NOSIGNAL };
	unsigned int most = min_t(unsigned int, pipe_occupancy(pipe->head, pipe->tail),
				  PIPE_DEF_BUFFERS);
	struct bio_vec vecs[PIPE_DEF_BUFFERS];
	unsigned int count = 0;
	size_t size = 0;

	for (; count < most && size < desc->total_len; count++) {
		struct pipe_buffer *buffer = pipe_buf(pipe, pipe->tail + count);
		size_t part = min_t(size_t, buffer->len, desc->total_len - size);

		/* The first has been confirmed, and a later one's error comes in its turn. */
		if (count && pipe_buf_confirm(pipe, buffer))
			break;
		bvec_set_page(&vecs[count], buffer->page, part, buffer->offset);
		size += part;
	}
	if (size < desc->total_len || desc->flags & SPLICE_F_MORE)
		msg.msg_flags |= MSG_MORE;
	iov_iter_bvec(&msg.msg_iter, ITER_SOURCE, vecs, count, size);
	return sock_sendmsg(sock, &msg);
}

static int send_buffer(struct pipe_inode_info *pipe, struct pipe_buffer *buffer,
		       struct splice_desc *desc)
{
	struct sender *sender = desc->u.data;
	int sent = sender->ahead ?: send_buffers(pipe, desc, sender->sock);

	if (sent <= 0)
		return sent;
	sender->ahead = sent - min_t(size_t, sent, desc->len);
	return sent - sender->ahead;
}

static int send_pipe(struct pipe_inode_info *pipe, struct splice_desc *whole)
{
	struct sender sender = { whole->u.data };
	struct splice_desc part = {
		.total_len = whole->total_len,
		.flags = whole->flags,
		.u.data = &sender,
	};

	return __splice_from_pipe(pipe, &part, send_buffer);
}

/* A splice cannot be told not to wait for storage, so look first. */
static bool is_resident(const struct kgmp_file *file, loff_t position, size_t size)
{
	pgoff_t index = position >> PAGE_SHIFT, last = (position + size - 1) >> PAGE_SHIFT;
	bool resident = true;

	if (file->kind == KGMP_FILE_MEMORY)
		return true;
	if (file->file->f_flags & O_DIRECT)
		return false;
	while (resident && index <= last) {
		struct folio *folio = filemap_get_folio(file->file->f_mapping, index);

		if (IS_ERR(folio))
			return false;
		resident = folio_test_uptodate(folio);
		index = folio_next_index(folio);
		folio_put(folio);
	}
	return resident;
}

static ssize_t send_range(struct kgmp_file *to, struct kgmp_file *from, loff_t position,
			  size_t size, bool may_block)
{
	loff_t left = i_size_read(file_inode(from->file)) - position;
	struct splice_desc desc = { .pos = position, .u.data = kgmp_socket_of(to) };
	int error;

	/* Asking for more than there is would leave the last packet waiting for a successor. */
	if (left > 0)
		size = min_t(loff_t, size, left);
	error = rw_verify_area(READ, from->file, &position, size);
	if (error || !size)
		return error;
	if (kgmp_file_is_full(to))
		return -EAGAIN;
	if (!may_block && !is_resident(from, position, size))
		return KGMP_IO_BLOCKS;
	/* The task then copies, by calls that its host can make. */
	if (!kgmp_has_headroom(may_block ? size : 0))
		return -EXDEV;

	desc.len = size;
	desc.total_len = size;
	return splice_direct_to_actor(from->file, &desc, send_pipe);
}

ssize_t kgmp_sendfile(struct kgmp_file *to, struct kgmp_file *from, size_t size, loff_t offset,
		      bool may_block)
{
	loff_t position;
	ssize_t sent;

	if (!(from->file->f_mode & FMODE_READ))
		return -EBADF;
	if (to->kind != KGMP_FILE_SOCKET || kgmp_socket_of(to)->type != SOCK_STREAM ||
	    !kgmp_file_is_regular(from) || !from->file->f_op->splice_read ||
	    kgmp_socket_reveals_sender(to))
		return -EXDEV;

	sent = kgmp_position_lock(from, offset, may_block);
	if (sent)
		return sent;
	position = offset == KGMP_AT_POSITION ? from->file->f_pos : offset;
	sent = send_range(to, from, position, min_t(size_t, size, SENDFILE_MAX), may_block);
	if (sent > 0 && offset == KGMP_AT_POSITION)
		from->file->f_pos = position + sent;
	kgmp_position_unlock(from, offset);
	return sent;
}
