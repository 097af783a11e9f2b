// SPDX-License-Identifier: MIT
/*
 * Bytes that kgmp_forward() has read, could not deliver, and has put back. They belong to the open
 * file, so any of its descriptors reads them.
 */
#include <dirent.h>
#include <errno.h>
#include <linux/kcmp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "native.h"

struct piece {
	struct piece *next;
	int fd; /* one of the file's descriptors */
	struct stat file;
	size_t size, taken;
	char bytes[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct piece *pieces; /* newest first */
static atomic_int nr_pieces;

static bool are_none(void)
{
	return !atomic_load_explicit(&nr_pieces, memory_order_relaxed);
}

/*
 * The inode is not enough, since all pseudoterminal masters share one. So kcmp() compares the open
 * files too, if the kernel has it.
 */
static bool belongs_to(const struct piece *piece, int fd)
{
	int saved_errno = errno;
	struct stat file;
	bool belongs = !fstat(fd, &file) && file.st_dev == piece->file.st_dev &&
		       file.st_ino == piece->file.st_ino &&
		       syscall(SYS_kcmp, getpid(), getpid(), KCMP_FILE, fd, piece->fd) <= 0;

	errno = saved_errno;
	return belongs;
}

static struct piece **find(int fd)
{
	struct piece **link = &pieces;

	while (*link && !belongs_to(*link, fd))
		link = &(*link)->next;
	return link;
}

static void drop(struct piece **link)
{
	struct piece *piece = *link;

	*link = piece->next;
	nr_pieces--;
	free(piece);
}

long native_unread(int fd, const void *bytes, size_t size)
{
	struct piece *piece;
	struct stat file;

	if (fstat(fd, &file))
		return -errno;
	piece = malloc(sizeof(*piece) + size);
	if (!piece)
		return -ENOMEM;
	*piece = (struct piece){ .fd = fd, .file = file, .size = size };
	memcpy(piece->bytes, bytes, size);
	pthread_mutex_lock(&lock);
	piece->next = pieces;
	pieces = piece;
	nr_pieces++;
	pthread_mutex_unlock(&lock);
	return 0;
}

bool native_has_unread(int fd)
{
	bool found;

	if (are_none())
		return false;
	pthread_mutex_lock(&lock);
	found = *find(fd);
	pthread_mutex_unlock(&lock);
	return found;
}

/* On a socket, a piece is a message. */
static long take(struct piece **link, struct msghdr *message, int flags)
{
	struct piece *piece = *link;
	size_t left = piece->size - piece->taken, copied = 0;
	bool is_message = S_ISSOCK(piece->file.st_mode);

	for (size_t i = 0; i < message->msg_iovlen; i++) {
		size_t part = MIN(message->msg_iov[i].iov_len, left - copied);

		if (part)
			memcpy(message->msg_iov[i].iov_base, piece->bytes + piece->taken + copied,
			       part);
		copied += part;
	}
	message->msg_namelen = 0;
	message->msg_controllen = 0;
	message->msg_flags = is_message && copied < left ? MSG_TRUNC : 0;
	if (!(flags & MSG_PEEK))
		piece->taken += is_message ? left : copied;
	if (piece->taken == piece->size)
		drop(link);
	return (long)(flags & MSG_TRUNC ? left : copied);
}

long native_take_unread(int fd, struct msghdr *message, int flags)
{
	struct piece **link;
	long count;

	if (are_none() || flags & MSG_ERRQUEUE)
		return -1;
	pthread_mutex_lock(&lock);
	link = find(fd);
	count = *link ? take(link, message, flags) : -1;
	pthread_mutex_unlock(&lock);
	return count;
}

int native_poll_now(struct pollfd *fds, nfds_t count)
{
	int ready = ppoll(fds, count, &(struct timespec){}, NULL);

	for (nfds_t i = 0; ready >= 0 && i < count; i++) {
		if (!(fds[i].events & POLLIN) || !native_has_unread(fds[i].fd))
			continue;
		ready += !fds[i].revents;
		fds[i].revents |= POLLIN;
	}
	return ready;
}

/* Another descriptor of the piece's file, or -1. */
static int find_heir(const struct piece *piece)
{
	DIR *numbers = opendir("/proc/self/fd");
	const struct dirent *entry;
	int heir = -1;

	while (numbers && heir < 0 && (entry = readdir(numbers))) {
		int fd = atoi(entry->d_name);

		if (fd != piece->fd && belongs_to(piece, fd))
			heir = fd;
	}
	if (numbers)
		closedir(numbers);
	return heir;
}

void native_closing(int fd)
{
	if (are_none())
		return;
	pthread_mutex_lock(&lock);
	for (struct piece **link = &pieces; *link;) {
		if ((*link)->fd == fd)
			(*link)->fd = find_heir(*link);
		if ((*link)->fd < 0)
			drop(link);
		else
			link = &(*link)->next;
	}
	pthread_mutex_unlock(&lock);
}
