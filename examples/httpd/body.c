// SPDX-License-Identifier: MIT
/* Chunks are by RFC 9112, section 7.1. Their lines must end in CR LF. */
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "body.h"
#include "syntax.h"

void body_init(struct body *body, const struct request *request)
{
	body->place = request->is_chunked ? AT_CHUNK_SIZE : IN_CONTENT;
	body->left = request->content_length;
}

/* Moves past a token or a quoted string. NULL if there is neither. */
static const char *skip_word(const char *at)
{
	if (*at != '"')
		return is_in(TOKEN, *at) ? skip(TOKEN, at) : NULL;
	for (at++; *at != '"'; at++) {
		at += *at == '\\';
		if (!is_in(TEXT, *at))
			return NULL;
	}
	return at + 1;
}

/* Moves past each ";name" and ";name=word". NULL if one is malformed. */
static const char *skip_extensions(const char *at)
{
	while (at && *skip(BLANK, at) == ';') {
		const char *name = skip(BLANK, skip(BLANK, at) + 1);

		at = skip(TOKEN, name);
		if (at == name)
			return NULL;
		if (*skip(BLANK, at) == '=')
			at = skip_word(skip(BLANK, skip(BLANK, at) + 1));
	}
	return at;
}

static bool parse_chunk_size(struct body *body, const char *at, const char *end)
{
	if (!is_in(HEX, *at))
		return false;
	for (; is_in(HEX, *at); at++) {
		if (body->left > INT64_MAX / 16)
			return false;
		body->left = body->left * 16 + hex_value(*at);
	}
	body->place = body->left ? IN_CHUNK : IN_TRAILER;
	return skip_extensions(at) == end;
}

static bool is_field(const char *line, const char *end)
{
	const char *colon = skip(TOKEN, line);

	return colon > line && *colon == ':' && skip(TEXT, colon) == end;
}

static enum status parse_line(struct body *body, const char *line, const char *newline)
{
	const char *end;

	if (newline == line || newline[-1] != '\r')
		return BAD_REQUEST;
	end = newline - 1;
	if (body->place == AT_CHUNK_SIZE)
		return parse_chunk_size(body, line, end) ? INCOMPLETE : BAD_REQUEST;
	if (body->place == AT_CHUNK_END) {
		body->place = AT_CHUNK_SIZE;
		return end == line ? INCOMPLETE : BAD_REQUEST;
	}
	if (end == line)
		return OK;
	return is_field(line, end) ? INCOMPLETE : BAD_REQUEST;
}

enum status body_skip(struct body *body, const char *bytes, size_t size, size_t *used)
{
	enum status status = INCOMPLETE;

	for (*used = 0; status == INCOMPLETE;) {
		size_t data = MIN(body->left, size - *used), room;
		const char *line, *newline;

		*used += data;
		body->left -= data;
		if (body->left)
			return INCOMPLETE;
		if (body->place == IN_CONTENT)
			return OK;
		if (body->place == IN_CHUNK)
			body->place = AT_CHUNK_END;

		line = bytes + *used;
		room = MIN(size - *used, MAX_BODY_LINE);
		newline = memchr(line, '\n', room);
		if (!newline)
			return room < MAX_BODY_LINE ? INCOMPLETE : BAD_REQUEST;
		*used = newline + 1 - bytes;
		status = parse_line(body, line, newline);
	}
	return status;
}
