// SPDX-License-Identifier: MIT
/* Fatal errors, memory, strings and files. */
#include "cc.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void *allocated(void *memory)
{
	if (!memory) {
		fputs("kgmp: out of memory\n", stderr);
		exit(1);
	}
	return memory;
}

static char *format_list(const char *format, va_list arguments)
{
	char *text;

	return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_list(format, arguments);
	va_end(arguments);
	return text;
}

/* A copy of a user's text that cannot command a terminal. */
char *printable(const char *text)
{
	char *copy = allocated(strdup(text));

	for (char *c = copy; *c; c++)
		if (iscntrl((unsigned char)*c) && *c != '\t')
			*c = '?';
	return copy;
}

void die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fprintf(stderr, "kgmp: %s\n", printable(format_list(format, arguments)));
	va_end(arguments);
	exit(1);
}

void internal_error(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_list(format, arguments);
	va_end(arguments);
	die("internal compiler error: %s; please report it, with the source", text);
}

void *allocate(size_t count, size_t size)
{
	return allocated(calloc(count + 1, size));
}

/* A vector's capacity is its count rounded up to a power of two. */
void *make_room(void *items, size_t count, size_t size)
{
	if (count & (count - 1))
		return items;
	return allocated(reallocarray(items, count ? 2 * count : 1, size));
}

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Appends zeros if @data is NULL. */
void append(struct bytes *bytes, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		push(bytes, data ? ((const char *)data)[i] : (char)0);
}

char *skip_byte_order_mark(char *text)
{
	return text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

bool is_regular_file(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* Also leaves a terminator after the bytes. */
bool read_all(int fd, struct bytes *bytes)
{
	char buffer[1 << 16];
	ssize_t size;

	while ((size = read(fd, buffer, sizeof(buffer))) > 0)
		append(bytes, buffer, size);
	bytes->count = push(bytes, 0);
	return !size;
}

bool read_file(const char *path, struct bytes *bytes)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool done;

	if (fd < 0)
		return false;
	done = read_all(fd, bytes);
	close(fd);
	return done;
}
