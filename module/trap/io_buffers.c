// SPDX-License-Identifier: GPL-2.0-only
/* Mapping a task's buffers to vectors of the arena's pages. */
#include "trap/io_buffers.h"

struct task_iovec {
	u64 address;
	u64 size;
};

/* Maps the buffer whose address and size are in args[1] and args[2]. */
int kgmp_map_buffer(struct kgmp_task *task, unsigned int direction, struct kgmp_buffers *buffers)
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

/* Maps an array of iovecs, without their first @skip bytes. */
int kgmp_map_iovecs(struct kgmp_task *task, u64 iovecs, u64 nr_iovecs, u64 skip,
		    unsigned int direction, struct kgmp_buffers *buffers)
{
	const struct kgmp_arena *arena = &kgmp_task_runtime(task)->arena;
	struct bio_vec *vecs = kgmp_task_bvecs(task);
	unsigned int count = 0;
	u64 total = 0;

	if (nr_iovecs > UIO_MAXIOV)
		return -EINVAL;
	for (unsigned int i = 0; i < nr_iovecs && !buffers->cut; i++) {
		struct task_iovec iov;
		ssize_t mapped;

		if (kgmp_arena_read(arena, &iov, iovecs + i * sizeof(iov), sizeof(iov)))
			return -EFAULT;
		if (iov.size > SSIZE_MAX)
			return -EINVAL;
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
