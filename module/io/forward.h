/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving bytes from one file to another, a round at a time. Nothing here waits for a peer. */
#ifndef _KGMP_IO_FORWARD_H
#define _KGMP_IO_FORWARD_H

#include <kgmp/trap_io.h>
#include <linux/bvec.h>

#include "io/file.h"

/* Besides a count, 0 at the source's end, and an errno, a round can give these. */
#define KGMP_FORWARD_EMPTY (KGMP_IO_BLOCKS - 1) /* the source has nothing yet */
#define KGMP_FORWARD_FULL (KGMP_IO_BLOCKS - 2) /* the destination has no room */
#define KGMP_FORWARD_COPY (KGMP_IO_BLOCKS - 3) /* both are ready, but the task has to copy */

struct kgmp_round {
	struct kgmp_file *to;
	struct kgmp_file *from;
	size_t size; /* the most to move; not 0 */
	struct bio_vec *vecs; /* scratch space */
	unsigned int max_vecs;
};

/* forward.c */
ssize_t kgmp_forward_round(const struct kgmp_round *round);
enum kgmp_source kgmp_source_of(const struct kgmp_file *file);

/* forward_socket.c */
ssize_t kgmp_forward_send(struct kgmp_file *to, const struct bio_vec *vecs, unsigned int count,
			  size_t size, unsigned int flags);
ssize_t kgmp_forward_socket(const struct kgmp_round *round);

/* forward_pipe.c */
struct pipe_inode_info *kgmp_pipe_of(const struct kgmp_file *file);
ssize_t kgmp_forward_pipe(const struct kgmp_round *round);
ssize_t kgmp_pipe_peek(struct kgmp_file *file, struct iov_iter *iter);
ssize_t kgmp_pipe_skip(struct kgmp_file *file, size_t size);

#endif
