// SPDX-License-Identifier: GPL-2.0-only
/* A runtime's descriptors: handing out numbers, and taking them back. */
#include <linux/sizes.h>

#include "io/fdtable.h"
#include "io/netpoll.h"

/*
 * What each number in use is charged. It covers our own struct, and a TCP socket with its file,
 * inode and dentry. Data that waits in sockets and pipes is for the owner's cgroup to limit.
 */
#define DESCRIPTOR_BYTES SZ_4K

static int charge(struct kgmp_fdtable *fds)
{
	return kgmp_budget_obtain(fds->files.budget, KGMP_MEMORY_DESCRIPTORS, DESCRIPTOR_BYTES);
}

static void uncharge(struct kgmp_fdtable *fds)
{
	kgmp_budget_uncharge(fds->files.budget, KGMP_MEMORY_DESCRIPTORS, DESCRIPTOR_BYTES);
}

/* Asks for a review, which may free the page of @fd. The first page is never freed. */
static void note_free(struct kgmp_fdtable *fds, int fd)
{
	if (fd >= KGMP_PAGE_SLOTS)
		kgmp_budget_review_soon(fds->files.budget);
}

void kgmp_fdtable_init(struct kgmp_fdtable *fds, struct kgmp_budget *budget, u32 limit)
{
	fds->files.budget = budget;
	fds->files.kind = KGMP_MEMORY_DESCRIPTORS;
	xa_init_flags(&fds->numbers, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	fds->limit = limit;
}

/* Closes every descriptor, and refuses new ones from now on. */
void kgmp_fdtable_end(struct kgmp_fdtable *fds)
{
	xa_lock(&fds->numbers);
	fds->ended = true;
	xa_unlock(&fds->numbers);

	for (u32 fd = 0; fd < fds->end; fd++) {
		struct kgmp_file *file = kgmp_fd_remove(fds, fd);

		if (file) {
			kgmp_file_flush(file);
			kgmp_file_put(file);
		}
		cond_resched();
	}
}

/* The table has ended, or never had a descriptor. */
void kgmp_fdtable_fini(struct kgmp_fdtable *fds)
{
	kgmp_slots_fini(&fds->files);
}

/* Takes out and returns the page of slots from @first on, if none of its numbers is taken. */
static void **detach_if_free(struct kgmp_fdtable *fds, u32 first)
{
	XA_STATE(numbers, &fds->numbers, first);

	guard(spinlock)(&fds->numbers.xa_lock);
	/* Every entry is a reserved one, which xas_find() sees and xa_find() does not. */
	if (!kgmp_slot(&fds->files, first) || xas_find(&numbers, first + KGMP_PAGE_SLOTS - 1))
		return NULL;
	return kgmp_slots_detach(&fds->files, first);
}

/* Frees the pages that hold no descriptor, except the first page. May sleep. */
void kgmp_fdtable_shrink(struct kgmp_fdtable *fds)
{
	for (u32 first = KGMP_PAGE_SLOTS; first < fds->limit; first += KGMP_PAGE_SLOTS) {
		/* Most pages are missing. No lock is needed, since only this frees them. */
		if (!kgmp_slot(&fds->files, first))
			continue;
		kgmp_slots_free_page(&fds->files, detach_if_free(fds, first));
		cond_resched();
	}
}

/*
 * Sets the lowest free number from @min on aside, for kgmp_fd_install() or _unreserve(). It is
 * charged from now on, so that the limit on memory refuses a connection before it is accepted.
 */
int kgmp_fd_reserve(struct kgmp_fdtable *fds, u32 min)
{
	int error;
	u32 fd;

	if (min >= fds->limit)
		return min ? -EINVAL : -EMFILE;
	error = xa_alloc(&fds->numbers, &fd, NULL, XA_LIMIT(min, fds->limit - 1), KGMP_GFP);
	if (error)
		return error == -EBUSY ? -EMFILE : error;
	error = kgmp_slots_prepare(&fds->files, fd) ?: charge(fds);
	if (!error)
		return fd;
	xa_erase(&fds->numbers, fd);
	note_free(fds, fd);
	return error;
}

void kgmp_fd_unreserve(struct kgmp_fdtable *fds, int fd)
{
	xa_erase(&fds->numbers, fd);
	uncharge(fds);
	note_free(fds, fd);
}

/* Returns the file that was there, or NULL. */
static struct kgmp_file *fd_store(struct kgmp_fdtable *fds, int fd, struct kgmp_file *file)
{
	lockdep_assert_held(&fds->numbers.xa_lock);
	/* Pairs with the load in kgmp_fd_peek(). */
	return xchg_release(kgmp_slot(&fds->files, fd), file);
}

/* Stores @file under a number that has its slot already. Returns what it displaced. */
static struct kgmp_file *fd_publish(struct kgmp_fdtable *fds, int fd, struct kgmp_file *file)
{
	if (!++fds->serial)
		fds->serial++;
	file->serial = fds->serial;
	fds->end = max_t(u32, fds->end, fd + 1);
	return fd_store(fds, fd, file);
}

/* Fills a reserved number and returns it, or gives it up. See kgmp_file_create(). */
int kgmp_fd_install(struct kgmp_fdtable *fds, int fd, struct file *file,
		    const struct kgmp_file *origin)
{
	struct kgmp_file *new = kgmp_file_create(file, origin);
	bool ended;

	if (IS_ERR(new)) {
		kgmp_fd_unreserve(fds, fd);
		return PTR_ERR(new);
	}

	xa_lock(&fds->numbers);
	ended = fds->ended;
	if (!ended)
		fd_publish(fds, fd, new);
	xa_unlock(&fds->numbers);
	if (!ended)
		return fd;

	kgmp_fd_unreserve(fds, fd);
	kgmp_file_put(new);
	return -ESHUTDOWN;
}

int kgmp_fd_add(struct kgmp_fdtable *fds, u32 min, struct file *file,
		const struct kgmp_file *origin)
{
	int fd = kgmp_fd_reserve(fds, min);

	return fd < 0 ? fd : kgmp_fd_install(fds, fd, file, origin);
}

/* Puts @new in place of the file at @fd, and returns that; or returns NULL if there is none. */
static struct kgmp_file *fd_displace(struct kgmp_fdtable *fds, int fd, struct kgmp_file *new)
{
	guard(spinlock)(&fds->numbers.xa_lock);
	return kgmp_fd_peek(fds, fd) ? fd_publish(fds, fd, new) : NULL;
}

/* As fd_displace(), even if @fd is not open. -EAGAIN if its page of slots has just been freed. */
static int fd_try_exchange(struct kgmp_fdtable *fds, int fd, struct kgmp_file *new,
			   struct kgmp_file **old)
{
	int error;

	guard(spinlock)(&fds->numbers.xa_lock);
	error = __xa_insert(&fds->numbers, fd, NULL, KGMP_GFP);
	if (error && !kgmp_fd_peek(fds, fd))
		return error;
	if (!kgmp_slot(&fds->files, fd)) {
		__xa_erase(&fds->numbers, fd);
		return -EAGAIN;
	}
	*old = fd_publish(fds, fd, new);
	return 0;
}

/* Returns the file that was there, if any. EBUSY, as in Linux, if the number is only reserved. */
static struct kgmp_file *fd_exchange(struct kgmp_fdtable *fds, int fd, struct kgmp_file *new)
{
	struct kgmp_file *old = fd_displace(fds, fd, new);
	int error = old ? 0 : charge(fds);

	if (old || error)
		return old ?: ERR_PTR(error);
	do {
		error = kgmp_slots_prepare(&fds->files, fd) ?: fd_try_exchange(fds, fd, new, &old);
	} while (error == -EAGAIN);
	if (error || old) {
		uncharge(fds);
		note_free(fds, fd);
	}
	return error ? ERR_PTR(error) : old;
}

/* Makes @fd a copy of @origin atomically. Only for tasks, which end before the table does. */
int kgmp_fd_replace(struct kgmp_fdtable *fds, int fd, const struct kgmp_file *origin)
{
	struct kgmp_file *new, *old;

	if ((u32)fd >= fds->limit)
		return -EBADF;
	new = kgmp_file_create(origin->file, origin);
	if (IS_ERR(new))
		return PTR_ERR(new);

	old = fd_exchange(fds, fd, new);
	if (IS_ERR(old)) {
		kgmp_file_put(new);
		return PTR_ERR(old);
	}
	if (old) {
		kgmp_netpoll_evict(old);
		kgmp_file_flush(old);
		kgmp_file_put(old);
	}
	return fd;
}

/* Frees the number and wakes its waiters. Returns the table's reference, or NULL. */
struct kgmp_file *kgmp_fd_remove(struct kgmp_fdtable *fds, int fd)
{
	struct kgmp_file *file;

	xa_lock(&fds->numbers);
	file = kgmp_fd_peek(fds, fd);
	if (file) {
		fd_store(fds, fd, NULL);
		__xa_erase(&fds->numbers, fd);
	}
	xa_unlock(&fds->numbers);

	if (!file)
		return NULL;
	uncharge(fds);
	note_free(fds, fd);
	kgmp_netpoll_evict(file);
	return file;
}
