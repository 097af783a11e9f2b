// SPDX-License-Identifier: MIT
/*
 * POSIX's record locks, which belong to the runtime as they would to a process.
 *
 * They cannot be the owner's process-wide locks: the owner gets a copy of the descriptor for each
 * host call, and closing that copy would drop them. So they are F_OFD_ locks, which belong to an
 * open file description. Two of the runtime's descriptions would then conflict with each other, so
 * each file gets one more, called its holder, which takes all the runtime's locks on that file.
 *
 * Linux looks for no deadlocks among F_OFD_ locks, so no wait here fails with EDEADLK.
 */
#include <kgmp/task.h>
#include <kgmp/trap_io.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../host/call.h"
#include "record_lock.h"

/* Holders keep out of the way of the numbers that a program expects to get next. */
#define FIRST_HIDDEN_FD 256

/* Both ends are included. */
struct range {
	off_t first, last;
};

/**
 * struct locked_file - a file on which the runtime may have locks
 * @next: In the list of such files.
 * @device: With @inode, which file it is.
 * @inode: See @device.
 * @holder: The descriptor that has the locks.
 * @serial: Tells @holder's description from the file's earlier ones.
 * @is_writable: Whether @holder is. If not, the first write lock takes a new holder.
 * @ranges: Until then, the read locks, which the new holder has to take over.
 * @count: Of @ranges.
 */
struct locked_file {
	struct locked_file *next;
	dev_t device;
	ino_t inode;
	int holder;
	uint64_t serial;
	bool is_writable;
	struct range *ranges;
	size_t count;
};

/* A copy of a holder, on which a task waits for a lock. @fd may be an error. */
struct waiter {
	int fd;
	uint64_t serial;
};

static struct kgmp_mutex mutex;
static struct locked_file *files;
static uint64_t last_serial;

static struct flock describe(short type, struct range range)
{
	return (struct flock){
		.l_type = type,
		.l_start = range.first,
		.l_len = range.last == INT64_MAX ? 0 : range.last - range.first + 1,
	};
}

static long set_lock(int fd, short type, struct range range, bool wait)
{
	struct flock lock = describe(type, range);

	if (wait)
		return host_wait_on(KGMP_HOST_RECORD_LOCK, fd, F_OFD_SETLKW, &lock);
	return host_call(KGMP_HOST_RECORD_LOCK, fd, F_OFD_SETLK, &lock);
}

/* The holder has a position of its own, so ranges are made absolute first. */
static long find_range(int fd, const struct flock *lock, off_t size, struct range *range)
{
	off_t start = lock->l_whence == SEEK_END ? size : 0;

	if (lock->l_whence == SEEK_CUR)
		start = lseek(fd, 0, SEEK_CUR);
	else if (lock->l_whence != SEEK_SET && lock->l_whence != SEEK_END)
		return -EINVAL;
	if (__builtin_add_overflow(start < 0 ? 0 : start, lock->l_start, &start))
		return -EOVERFLOW;
	if (start < 0 || (lock->l_len < 0 && start + lock->l_len < 0))
		return -EINVAL;
	*range = (struct range){ start, INT64_MAX };
	if (lock->l_len < 0)
		*range = (struct range){ start + lock->l_len, start - 1 };
	if (lock->l_len > 0 && __builtin_add_overflow(start, lock->l_len - 1, &range->last))
		return -EOVERFLOW;
	return 0;
}

static struct locked_file **find_file(const struct stat *status)
{
	struct locked_file **link = &files;

	while (*link && ((*link)->device != status->st_dev || (*link)->inode != status->st_ino))
		link = &(*link)->next;
	return link;
}

/* Under a low limit on descriptors any number will do, but output must never reach the file. */
static long hidden_copy(long fd)
{
	long copy = __kgmp_trap(KGMP_TRAP_DUP, fd, FIRST_HIDDEN_FD);

	if (copy < 0)
		copy = __kgmp_trap(KGMP_TRAP_DUP, fd, STDERR_FILENO + 1);
	return copy;
}

/* Opens the file anew: a description that another process shares could outlive the runtime. */
static long open_holder(int fd, const struct stat *status, bool writable)
{
	long anew = -1, holder;

	if (S_ISREG(status->st_mode))
		anew = host_call(KGMP_HOST_REOPEN, fd, writable ? O_RDWR : O_RDONLY);
	holder = hidden_copy(anew < 0 ? fd : anew);
	if (anew >= 0)
		__kgmp_trap(KGMP_TRAP_CLOSE, anew);
	return holder < 0 ? -ENOLCK : holder;
}

/* A task that waits for a lock has the description open too, so closing it is not enough. */
static void unlock_all(int holder)
{
	set_lock(holder, F_UNLCK, (struct range){ 0, INT64_MAX }, false);
}

static void close_holder(int holder)
{
	unlock_all(holder);
	__kgmp_trap(KGMP_TRAP_CLOSE, holder);
}

static long add_file(struct locked_file **link, int fd, const struct stat *status, bool writable)
{
	struct locked_file *file = malloc(sizeof(*file));
	long holder = file ? open_holder(fd, status, writable) : -ENOLCK;

	if (holder < 0) {
		free(file);
		return -ENOLCK;
	}
	*file = (struct locked_file){ .device = status->st_dev,
				      .inode = status->st_ino,
				      .holder = (int)holder,
				      .serial = ++last_serial,
				      .is_writable = writable };
	__atomic_store_n(link, file, __ATOMIC_RELAXED);
	return 0;
}

/* The new holder takes the read locks before the old one drops them, so they never lapse. */
static long make_writable(struct locked_file *file, int fd, const struct stat *status)
{
	long holder = open_holder(fd, status, true);

	if (holder < 0)
		return holder;
	for (size_t i = 0; i < file->count; i++) {
		if (set_lock((int)holder, F_RDLCK, file->ranges[i], false)) {
			close_holder((int)holder);
			return -ENOLCK;
		}
	}
	close_holder(file->holder);
	file->holder = (int)holder;
	file->serial = ++last_serial;
	file->is_writable = true;
	return 0;
}

/* Sets the lock of a holder that is not writable, and notes what it then has. */
static long set_and_note(struct locked_file *file, short type, struct range range)
{
	/* One range may be cut in two, and one is new. */
	struct range *ranges = calloc(file->count + 2, sizeof(*ranges));
	long err = ranges ? set_lock(file->holder, type, range, false) : -ENOLCK;
	size_t count = 0;

	if (err) {
		free(ranges);
		return err;
	}
	for (size_t i = 0; i < file->count; i++) {
		struct range old = file->ranges[i];

		if (old.first < range.first)
			ranges[count++] = (struct range){ old.first,
							  MIN(old.last, range.first - 1) };
		if (old.last > range.last)
			ranges[count++] = (struct range){ MAX(old.first, range.last + 1),
							  old.last };
	}
	if (type == F_RDLCK)
		ranges[count++] = range;
	free(file->ranges);
	file->ranges = ranges;
	file->count = count;
	return 0;
}

/* After -EAGAIN it fills in @waiter, unless that is NULL. */
static long try_lock(int fd, const struct stat *status, short type, struct range range,
		     struct waiter *waiter)
{
	long mode = type == F_UNLCK ? 0 : host_call(KGMP_HOST_GETFL, fd), err = 0;
	struct locked_file **link;
	bool writable = (mode & (O_WRONLY | O_RDWR)) != 0;

	if (mode < 0 || mode & O_PATH || (type == F_WRLCK && !writable) ||
	    (type == F_RDLCK && mode & O_WRONLY))
		return -EBADF;
	kgmp_lock(&mutex);
	link = find_file(status);
	if (!*link && type != F_UNLCK)
		err = add_file(link, fd, status, writable);
	else if (type == F_WRLCK && !(*link)->is_writable)
		err = make_writable(*link, fd, status);
	if (!err && *link)
		err = (*link)->is_writable ? set_lock((*link)->holder, type, range, false) :
					     set_and_note(*link, type, range);
	if (err == -EAGAIN && waiter)
		*waiter = (struct waiter){ (int)hidden_copy((*link)->holder), (*link)->serial };
	kgmp_unlock(&mutex);
	return err;
}

static bool is_of_the_holder(struct waiter waiter, const struct stat *status)
{
	const struct locked_file *file;
	bool is_current;

	kgmp_lock(&mutex);
	file = *find_file(status);
	is_current = file && file->serial == waiter.serial;
	kgmp_unlock(&mutex);
	return is_current;
}

/* The file may get a new holder during the wait, so the lock is then taken once more. */
static long await_lock(int fd, const struct stat *status, short type, struct range range)
{
	struct waiter waiter;
	long err;

	while ((err = try_lock(fd, status, type, range, &waiter)) == -EAGAIN) {
		if (waiter.fd < 0)
			return -ENOLCK;
		err = set_lock(waiter.fd, type, range, true);
		if (!is_of_the_holder(waiter, status))
			unlock_all(waiter.fd);
		__kgmp_trap(KGMP_TRAP_CLOSE, waiter.fd);
		if (err)
			break;
	}
	return err;
}

static long test_lock(int fd, const struct stat *status, struct flock *lock, struct range range)
{
	struct flock found = describe(lock->l_type, range);
	const struct locked_file *file;
	long err;

	kgmp_lock(&mutex);
	file = *find_file(status);
	err = host_call(KGMP_HOST_RECORD_LOCK, file ? file->holder : fd, F_OFD_GETLK, &found);
	kgmp_unlock(&mutex);
	if (!err && found.l_type == F_UNLCK)
		lock->l_type = F_UNLCK;
	else if (!err)
		*lock = found;
	return err;
}

long __kgmp_record_lock(int fd, int command, struct flock *lock)
{
	struct range range;
	struct stat status;
	long err;

	if (command == F_OFD_SETLKW && lock && lock->l_type != F_UNLCK)
		return host_wait_on(KGMP_HOST_RECORD_LOCK, fd, command, lock);
	if (command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW)
		return host_call(KGMP_HOST_RECORD_LOCK, fd, command, lock);
	if (fstat(fd, &status))
		return -errno;
	if (!lock)
		return -EFAULT;
	if (lock->l_type != F_RDLCK && lock->l_type != F_WRLCK &&
	    (lock->l_type != F_UNLCK || command == F_GETLK))
		return -EINVAL;
	err = find_range(fd, lock, status.st_size, &range);
	if (err)
		return err;
	if (command == F_GETLK)
		return test_lock(fd, &status, lock, range);
	if (command == F_SETLKW)
		return await_lock(fd, &status, lock->l_type, range);
	return try_lock(fd, &status, lock->l_type, range, NULL);
}

static void drop_file(struct locked_file **link)
{
	struct locked_file *file = *link;

	__atomic_store_n(link, file->next, __ATOMIC_RELAXED);
	close_holder(file->holder);
	free(file->ranges);
	free(file);
}

static long move_holder(struct locked_file *file)
{
	long holder = hidden_copy(file->holder);

	if (holder < 0)
		return holder;
	file->holder = (int)holder;
	return 0;
}

/* To the program, a holder's number is one that is not open. */
static __attribute__((noinline)) long let_go_of(int fd, const int *replacement)
{
	struct locked_file **link;
	struct stat status;
	long err = 0;

	if (replacement && fstat(*replacement, &status))
		return -errno;
	if (fstat(fd, &status))
		return 0;
	kgmp_lock(&mutex);
	link = find_file(&status);
	if (*link && (*link)->holder == fd)
		err = replacement ? move_holder(*link) : -EBADF;
	else if (*link)
		drop_file(link);
	kgmp_unlock(&mutex);
	return err;
}

/* Relaxed order is enough: it sees a lock that was set before this close, and takes the mutex. */
long __kgmp_drop_record_locks(int fd, const int *replacement)
{
	return __atomic_load_n(&files, __ATOMIC_RELAXED) ? let_go_of(fd, replacement) : 0;
}
