/* SPDX-License-Identifier: GPL-2.0-only */
/* A runtime's descriptors. */
#ifndef _KGMP_IO_FDTABLE_H
#define _KGMP_IO_FDTABLE_H

#include <linux/xarray.h>

#include "io/file.h"
#include "sched/slots.h"

struct kgmp_fdtable {
	struct xarray numbers; /* a reserved entry for each number in use; its lock guards all */
	u32 end; /* past the highest number ever used */
	u32 limit;
	u32 serial;
	bool ended;
	struct kgmp_slots files; /* read under RCU */
};

void kgmp_fdtable_init(struct kgmp_fdtable *fds, struct kgmp_budget *budget, u32 limit);
void kgmp_fdtable_shrink(struct kgmp_fdtable *fds);
void kgmp_fdtable_end(struct kgmp_fdtable *fds);
void kgmp_fdtable_fini(struct kgmp_fdtable *fds);

int kgmp_fd_reserve(struct kgmp_fdtable *fds, u32 min);
void kgmp_fd_unreserve(struct kgmp_fdtable *fds, int fd);
int kgmp_fd_install(struct kgmp_fdtable *fds, int fd, struct file *file,
		    const struct kgmp_file *origin);
int kgmp_fd_add(struct kgmp_fdtable *fds, u32 min, struct file *file,
		const struct kgmp_file *origin);
int kgmp_fd_replace(struct kgmp_fdtable *fds, int fd, const struct kgmp_file *origin);
struct kgmp_file *kgmp_fd_remove(struct kgmp_fdtable *fds, int fd);

/* Under rcu_read_lock(). The file may be closed already. */
static inline struct kgmp_file *kgmp_fd_peek(struct kgmp_fdtable *fds, int fd)
{
	void **slot = kgmp_slot(&fds->files, fd);

	/* Pairs with the release in fd_store(), by its address dependency. */
	return slot ? READ_ONCE(*slot) : NULL;
}

/* Returns a reference, or NULL. It writes to no memory that other descriptors share. */
static __always_inline struct kgmp_file *kgmp_fd_get(struct kgmp_fdtable *fds, int fd)
{
	struct kgmp_file *file;

	guard(rcu)();
	/* A file that has no references is out of the table, but dup2 may have replaced it. */
	do {
		file = kgmp_fd_peek(fds, fd);
	} while (file && !refcount_inc_not_zero(&file->refs));
	return file;
}

#endif
