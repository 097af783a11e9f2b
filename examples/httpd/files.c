// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <kgmp/task.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "date.h"
#include "files.h"

#define SLOTS 256
#define SMALL_FILE (32 << 10)
#define MAX_FILE_HEAD 384
#define INDEX "index.html"

static const char *const types[][2] = {
	{ ".html", "text/html" },	 { ".css", "text/css" },
	{ ".js", "text/javascript" },	 { ".json", "application/json" },
	{ ".txt", "text/plain" },	 { ".pdf", "application/pdf" },
	{ ".png", "image/png" },	 { ".jpg", "image/jpeg" },
	{ ".gif", "image/gif" },	 { ".svg", "image/svg+xml" },
	{ ".wasm", "application/wasm" }, { ".htm", "text/html" },
	{ ".mjs", "text/javascript" },	 { ".xml", "application/xml" },
	{ ".jpeg", "image/jpeg" },	 { ".webp", "image/webp" },
	{ ".mp4", "video/mp4" },	 { ".woff2", "font/woff2" },
};

static struct slot {
	struct kgmp_mutex lock;
	struct file *file;
} slots[SLOTS];

static int root_fd;
static struct stat hidden;

static const char *type_of(const char *path)
{
	const char *ending = path[strlen(path) - 1] == '/' ? ".html" : strrchr(path, '.');

	for (size_t i = 0; ending && i < sizeof(types) / sizeof(*types); i++) {
		if (!strcasecmp(ending, types[i][0]))
			return types[i][1];
	}
	return "application/octet-stream";
}

/* O_NONBLOCK, so that a FIFO does not hold the open up. */
static int open_name(int directory, const char *name, size_t size)
{
	char copy[NAME_MAX + 1];

	if (size > NAME_MAX || (size == 2 && !memcmp(name, "..", 2))) {
		errno = ENOENT;
		return -1;
	}
	memcpy(copy, name, size);
	copy[size] = 0;
	return openat(directory, size ? copy : INDEX,
		      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
}

/*
 * Opens one component at a time, and refuses ".." and symbolic links, so no path leaves the root.
 */
static int open_beneath(const char *path)
{
	int fd = root_fd;

	while (fd >= 0 && *path) {
		const char *name = path + strspn(path, "/");
		int directory = fd;

		path = name + strcspn(name, "/");
		fd = open_name(directory, name, path - name);
		if (directory != root_fd)
			close(directory);
	}
	return fd;
}

/* The prepared response holds the date, so the file is cached only until this second ends. */
static void note_version(struct file *file, const struct stat *status)
{
	struct timespec time;

	file->expires = kgmp_now();
	clock_gettime(CLOCK_REALTIME, &time);
	file->expires += KGMP_SECOND - time.tv_nsec;
	file->date = time.tv_sec;
	file->modified = MAX(0, MIN(status->st_mtime, file->date));
	snprintf(file->tag, sizeof(file->tag), "\"%lx.%lx-%lx\"", (long)status->st_mtime,
		 status->st_mtim.tv_nsec, (long)status->st_size);
}

/* Leaves room for the head before the body. If the file has just shrunk, its size is corrected. */
static bool read_body(struct file *file)
{
	file->body = file->response + MAX_FILE_HEAD;
	file->size = read(file->fd, file->body, file->size);
	if (file->size < 0)
		return false;
	close(file->fd);
	file->fd = -1;
	return true;
}

static bool prepare_response(struct file *file)
{
	char date[DATE_SIZE], modified[DATE_SIZE];
	bool is_small = file->size <= SMALL_FILE;
	char *end;

	file->response = malloc(MAX_FILE_HEAD + (is_small ? file->size : 0));
	if (!file->response || (is_small && !read_body(file)))
		return false;
	file->head_size = snprintf(file->response, MAX_FILE_HEAD,
				   "HTTP/1.1 200 OK\r\n"
				   "Date: %s\r\n"
				   "Last-Modified: %s\r\n"
				   "ETag: %s\r\n"
				   "Accept-Ranges: bytes\r\n"
				   "Content-Type: %s\r\n"
				   "Content-Length: %ld\r\n",
				   date_format(date, file->date),
				   date_format(modified, file->modified), file->tag, file->type,
				   (long)file->size);
	end = stpcpy(file->response + file->head_size, "\r\n");
	if (is_small)
		file->body = memmove(end, file->body, file->size);
	return true;
}

static bool file_fill(struct file *file)
{
	struct stat status;

	file->fd = open_beneath(file->path);
	if (file->fd < 0 || fstat(file->fd, &status))
		return false;
	if (!S_ISREG(status.st_mode)) {
		bool needs_slash = S_ISDIR(status.st_mode) && strrchr(file->path, '/')[1];

		errno = needs_slash ? EISDIR : ENOENT;
		return false;
	}
	if (status.st_ino == hidden.st_ino && status.st_dev == hidden.st_dev) {
		errno = EACCES;
		return false;
	}
	file->size = status.st_size;
	file->type = type_of(file->path);
	note_version(file, &status);
	return prepare_response(file);
}

static void file_free(struct file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	free(file->response);
	free(file->path);
	free(file);
}

static struct file *file_load(const char *path)
{
	struct file *file = calloc(1, sizeof(*file));

	if (!file)
		return NULL;
	file->users = 1;
	file->fd = -1;
	file->path = strdup(path);
	if (file->path && file_fill(file))
		return file;
	file_free(file);
	return NULL;
}

void file_put(struct file *file)
{
	if (file && !--file->users)
		file_free(file);
}

struct file *file_get(const char *path, int64_t now)
{
	unsigned int hash = 0;
	struct slot *slot;
	struct file *file;

	for (const char *next = path; *next; next++)
		hash = hash * 31 + (unsigned char)*next;
	slot = &slots[hash % SLOTS];

	/* The lock is held while the file loads, so that many requests for it load it only once. */
	kgmp_lock(&slot->lock);
	file = slot->file;
	if (!file || now >= file->expires || strcmp(file->path, path) != 0) {
		/* The task's deadline is for its client, not for the disk. */
		kgmp_shield(1);
		file = file_load(path);
		kgmp_shield(0);
		if (file) {
			file_put(slot->file);
			slot->file = file;
		}
	}
	if (file)
		file->users++;
	kgmp_unlock(&slot->lock);
	return file;
}

/* Gives back the memory and the descriptors of files that nobody asks for again. */
static void forget_files(void)
{
	while (!kgmp_sleep(KGMP_SECOND)) {
		for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
			kgmp_lock(&slot->lock);
			if (slot->file && kgmp_now() >= slot->file->expires) {
				file_put(slot->file);
				slot->file = NULL;
			}
			kgmp_unlock(&slot->lock);
		}
	}
}

bool files_init(const char *root)
{
	long task;

	root_fd = open(root, O_RDONLY | O_DIRECTORY);
	if (root_fd < 0)
		return false;
	task = kgmp_go(forget_files);
	if (task < 0)
		errno = (int)-task;
	return task > 0;
}

bool files_hide(const char *path)
{
	return !stat(path, &hidden);
}
