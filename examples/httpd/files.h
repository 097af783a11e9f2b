/* SPDX-License-Identifier: MIT */
/*
 * The files under the server's root. Opening a file is slow for a task, since a thread of the owner
 * has to do it, so each file is cached for up to a second.
 */
#ifndef FILES_H
#define FILES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct file {
	atomic_int users;
	int fd; /* or -1 for a small file, which is in @body */
	off_t size;
	char *path;
	const char *type;
	int64_t expires; /* by kgmp_now() */
	time_t date; /* when it was opened */
	time_t modified; /* no later than @date */
	char tag[48]; /* its ETag, in quotes */

	/* What a plain GET gets, in one piece: the head, an empty line, and @body if it has one. */
	char *response;
	size_t head_size;
	char *body;
};

/* Both return false, with errno, if they cannot find what they are given. */
bool files_init(const char *root);
/* Never serves this one file, under any name. */
bool files_hide(const char *path);

/* NULL, with errno, if there is none; EISDIR if @path needs a slash at its end. */
struct file *file_get(const char *path, int64_t now);
void file_put(struct file *file);

#endif
