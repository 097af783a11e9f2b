/* SPDX-License-Identifier: GPL-2.0-only */
/* A task's buffers, as the traps that move data hand them to a file. */
#ifndef _KGMP_TRAP_IO_BUFFERS_H
#define _KGMP_TRAP_IO_BUFFERS_H

#include <linux/sizes.h>
#include <linux/uio.h>

#include "io/headroom.h"
#include "io/socket.h"
#include "trap/io.h"

/* As much of the buffers as the M's vectors can hold. @cut says that some was left out. */
struct kgmp_buffers {
	struct msghdr msg;
	bool cut;
};

int kgmp_map_buffer(struct kgmp_task *task, unsigned int direction, struct kgmp_buffers *buffers);
int kgmp_map_iovecs(struct kgmp_task *task, u64 iovecs, u64 nr_iovecs, u64 skip,
		    unsigned int direction, struct kgmp_buffers *buffers);

/* Room for an address, behind the vectors. It is not cleared: a socket fills all it reports. */
static inline struct sockaddr_storage *kgmp_address_room(struct kgmp_task *task)
{
	static_assert(KGMP_TASK_BVECS * sizeof(struct bio_vec) + sizeof(struct sockaddr_storage) <=
		      KGMP_M_SCRATCH_SIZE);
	return (void *)(kgmp_task_bvecs(task) + KGMP_TASK_BVECS);
}

/* Near the cgroup's limit, a write that takes memory is left to one of the owner's threads. */
static inline bool kgmp_lacks_headroom(const struct iov_iter *iter)
{
	return iov_iter_rw(iter) == WRITE && !kgmp_has_headroom(iov_iter_count(iter));
}

/* Whether so many small buffers were left out that a message might not fit in the others. */
static inline bool kgmp_would_truncate(const struct kgmp_file *file, struct kgmp_buffers *buffers)
{
	return unlikely(buffers->cut) && kgmp_socket_of(file)->type != SOCK_STREAM &&
	       msg_data_left(&buffers->msg) < SZ_512K;
}

/* For a send that the host must make: first wait for room here, where that ties up no thread. */
static inline int kgmp_send_by_host(const struct kgmp_file *file)
{
	const struct sock *sk = kgmp_socket_of(file)->sk;

	if (sk_wmem_alloc_get(sk) >= READ_ONCE(sk->sk_sndbuf) && kgmp_file_is_full(file))
		return -EAGAIN;
	return -EREMOTE;
}

static __always_inline s64 kgmp_send_buffers(struct kgmp_file *file, struct kgmp_buffers *buffers,
					     unsigned int flags)
{
	if (unlikely(buffers->cut) && kgmp_socket_of(file)->type != SOCK_STREAM)
		return -EREMOTE;
	/* At a cgroup's limit, TCP and UDP refuse a send, but a unix socket kills a process. */
	if (kgmp_socket_is_unix(file) &&
	    (kgmp_lacks_headroom(&buffers->msg.msg_iter) || kgmp_socket_reveals_sender(file)))
		return kgmp_send_by_host(file);
	return kgmp_socket_send(file, &buffers->msg, flags);
}

#endif
