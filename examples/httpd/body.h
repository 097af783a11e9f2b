/* SPDX-License-Identifier: MIT */
/* Finds where a request's body ends. A server of files has no use for what is in it. */
#ifndef BODY_H
#define BODY_H

#include "request.h"

/* The longest line that a chunked body may have: a chunk's size, or a field after the last. */
#define MAX_BODY_LINE 2048

struct body {
	enum {
		IN_CONTENT,
		AT_CHUNK_SIZE,
		IN_CHUNK,
		AT_CHUNK_END,
		IN_TRAILER,
	} place;
	size_t left; /* of the content or the chunk */
};

void body_init(struct body *body, const struct request *request);

/*
 * Sets *@used to how many of @bytes it has passed over. After INCOMPLETE, call it again with the
 * others and with what follows them. Otherwise it returns OK, or BAD_REQUEST.
 */
enum status body_skip(struct body *body, const char *bytes, size_t size, size_t *used);

#endif
