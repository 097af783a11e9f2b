/* SPDX-License-Identifier: MIT */
/* The head of an HTTP/1 request: its request line and its fields. */
#ifndef REQUEST_H
#define REQUEST_H

#include <stdbool.h>
#include <stddef.h>

#include "status.h"

#define MAX_HEAD 8192
#define MAX_CONDITIONS 16

enum method {
	UNKNOWN_METHOD,
	GET,
	HEAD,
	CONNECT,
	OPTIONS,
	OTHER_METHOD, /* POST and the others that HTTP defines */
};

enum field {
	HOST_FIELD,
	CONNECTION,
	CONTENT_LENGTH,
	TRANSFER_ENCODING,
	EXPECT,

	/* Conditions: the fields whose meaning depends on the file. */
	IF_MATCH,
	IF_NONE_MATCH,
	IF_MODIFIED_SINCE,
	IF_UNMODIFIED_SINCE,
	IF_RANGE,
	RANGE,

	OTHER_FIELD,
};

struct condition {
	enum field field;
	const char *value;
};

struct request {
	size_t size; /* of the lines parsed so far */
	const char *target; /* the path and query as sent; NULL until the request line is parsed */
	long content_length;
	enum method method;
	unsigned int fields_seen; /* a bit for each enum field */
	unsigned int nr_conditions;
	bool ends_lines_with_cr;
	bool is_old; /* HTTP/1.0, where a connection closes unless both sides say otherwise */
	bool names_https;
	bool asks_to_close, asks_to_keep;
	bool expects_continue, expects_other;
	bool is_chunked, has_other_coding;
	bool keep_alive;

	/* request_init() leaves these as they are. */
	struct condition conditions[MAX_CONDITIONS];
	char path[MAX_HEAD]; /* decoded, and without the query */
};

static inline bool request_has(const struct request *request, enum field field)
{
	return request->fields_seen & 1U << field;
}

void request_init(struct request *request);

/*
 * Parses the head at the start of @bytes. After INCOMPLETE, call it again when @bytes has grown.
 * After any other status but OK, nobody knows where the next request starts.
 * It changes the lines that it has parsed, and @request points into them.
 */
enum status request_parse(struct request *request, char *bytes, size_t size);

#endif
