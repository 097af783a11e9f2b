// SPDX-License-Identifier: MIT
/*
 * Parses a request's head strictly by RFC 9112. If a proxy in front of the server saw a request end
 * at another place, one client's bytes could become another's request. So anything ambiguous is
 * refused.
 */
#include <stdint.h>
#include <string.h>

#include "request.h"
#include "syntax.h"
#include "target.h"

#define NAME(text) { text, sizeof(text) - 1 }

struct name {
	const char *text;
	size_t size;
};

static const struct {
	struct name name;
	enum method method;
} methods[] = {
	{ NAME("GET"), GET },
	{ NAME("HEAD"), HEAD },
	{ NAME("CONNECT"), CONNECT },
	{ NAME("OPTIONS"), OPTIONS },
	{ NAME("POST"), OTHER_METHOD },
	{ NAME("PUT"), OTHER_METHOD },
	{ NAME("PATCH"), OTHER_METHOD },
	{ NAME("DELETE"), OTHER_METHOD },
	{ NAME("TRACE"), OTHER_METHOD },
};

static const struct name fields[OTHER_FIELD] = {
	[HOST_FIELD] = NAME("host"),
	[CONNECTION] = NAME("connection"),
	[CONTENT_LENGTH] = NAME("content-length"),
	[TRANSFER_ENCODING] = NAME("transfer-encoding"),
	[EXPECT] = NAME("expect"),
	[IF_MATCH] = NAME("if-match"),
	[IF_NONE_MATCH] = NAME("if-none-match"),
	[IF_MODIFIED_SINCE] = NAME("if-modified-since"),
	[IF_UNMODIFIED_SINCE] = NAME("if-unmodified-since"),
	[IF_RANGE] = NAME("if-range"),
	[RANGE] = NAME("range"),
};

void request_init(struct request *request)
{
	memset(request, 0, offsetof(struct request, conditions));
}

static enum method find_method(const char *name, size_t size)
{
	for (size_t i = 0; i < sizeof(methods) / sizeof(*methods); i++) {
		if (size == methods[i].name.size && !memcmp(name, methods[i].name.text, size))
			return methods[i].method;
	}
	return UNKNOWN_METHOD;
}

static enum status parse_request_line(struct request *request, char *line, const char *end)
{
	char *method_end = skip(TOKEN, line), *target_end, *version;

	if (method_end == line || *method_end != ' ')
		return BAD_REQUEST;
	request->method = find_method(line, method_end - line);
	target_end = skip(TARGET, method_end + 1);
	version = target_end + 1;
	if (*target_end != ' ' || end - version != 8 || memcmp(version, "HTTP/", 5) != 0 ||
	    !is_in(DIGIT, version[5]) || version[6] != '.' || !is_in(DIGIT, version[7]))
		return BAD_REQUEST;
	if (version[5] != '1')
		return VERSION_NOT_SUPPORTED;
	request->is_old = version[7] == '0';
	*target_end = 0;
	return parse_target(request, method_end + 1) ? INCOMPLETE : BAD_REQUEST;
}

/* Whether a token is @name, in either case. It is several times faster than strncasecmp(). */
static bool is_named(const char *token, size_t size, const struct name *name)
{
	if (size != name->size)
		return false;
	while (size && (token[size - 1] | ' ') == name->text[size - 1])
		size--;
	return !size;
}

static enum field find_field(const char *name, size_t size)
{
	enum field field = 0;

	while (field < OTHER_FIELD && !is_named(name, size, &fields[field]))
		field++;
	return field;
}

/* False if the value is no list of tokens. */
static bool parse_connection(struct request *request, const char *at)
{
	static const struct name close = NAME("close"), keep_alive = NAME("keep-alive");

	while (*(at = skip_commas(at))) {
		size_t size = skip(TOKEN, at) - at;

		if (!size)
			return false;
		request->asks_to_close |= is_named(at, size, &close);
		request->asks_to_keep |= is_named(at, size, &keep_alive);
		at += size;
	}
	return true;
}

/* False unless the last coding, and no other, is chunked: only that tells where a body ends. */
static bool parse_codings(struct request *request, const char *at)
{
	static const struct name chunked = NAME("chunked");

	for (;;) {
		const char *end = skip(TOKEN, at);

		if (is_named(at, end - at, &chunked)) {
			request->is_chunked = true;
			return !*end;
		}
		if (end == at || *skip(BLANK, end) != ',')
			return false;
		request->has_other_coding = true;
		at = skip(BLANK, skip(BLANK, end) + 1);
	}
}

static bool parse_length(struct request *request, const char *value)
{
	request->content_length = take_number(&value);
	return !*value && request->content_length >= 0 && request->content_length < INT64_MAX;
}

static void parse_expectation(struct request *request, const char *value)
{
	const char *end = skip_prefix(value, "100-continue");

	if (end && !*end)
		request->expects_continue = !request->is_old;
	else if (*value)
		request->expects_other = true;
}

static enum status take_field(struct request *request, enum field field, const char *value)
{
	bool is_first = !request_has(request, field), is_valid = true;

	request->fields_seen |= 1U << field;
	switch (field) {
	case HOST_FIELD:
		is_valid = is_first && !*skip_authority(value);
		break;
	case CONNECTION:
		is_valid = parse_connection(request, value);
		break;
	case CONTENT_LENGTH:
		is_valid = is_first && parse_length(request, value);
		break;
	case TRANSFER_ENCODING:
		is_valid = is_first && parse_codings(request, value);
		break;
	case EXPECT:
		parse_expectation(request, value);
		break;
	case OTHER_FIELD:
		break;
	default:
		if (request->nr_conditions == MAX_CONDITIONS)
			return FIELDS_TOO_LARGE;
		request->conditions[request->nr_conditions++] = (struct condition){ field, value };
	}
	return is_valid ? INCOMPLETE : BAD_REQUEST;
}

/* This refuses a blank before the colon, a line that continues the last, a lone CR and a NUL. */
static enum status parse_field(struct request *request, char *line, char *end)
{
	char *colon = skip(TOKEN, line), *value;

	if (colon == line || *colon != ':')
		return BAD_REQUEST;
	value = skip(BLANK, colon + 1);
	if (skip(TEXT, value) != end)
		return BAD_REQUEST;
	while (end > value && is_in(BLANK, end[-1]))
		end--;
	*end = 0;
	return take_field(request, find_field(line, colon - line), value);
}

static enum status end_head(struct request *request)
{
	if (!request->is_old && !request_has(request, HOST_FIELD))
		return BAD_REQUEST;
	if (request->is_chunked && (request->is_old || request_has(request, CONTENT_LENGTH)))
		return BAD_REQUEST;
	if (request->has_other_coding)
		return NOT_IMPLEMENTED;
	/* What follows a CONNECT may be meant for the tunnel. */
	request->keep_alive = !request->asks_to_close && request->method != CONNECT &&
			      (!request->is_old || request->asks_to_keep);
	return OK;
}

/* A head that was typed by hand may end its lines with LF alone, but none may mix the two ways. */
static enum status parse_line(struct request *request, char *line, char *newline)
{
	bool has_cr = newline > line && newline[-1] == '\r';
	char *end = newline - has_cr;

	if (!request->target) {
		request->ends_lines_with_cr = has_cr;
		return end == line ? INCOMPLETE : parse_request_line(request, line, end);
	}
	if (has_cr != request->ends_lines_with_cr)
		return BAD_REQUEST;
	return end == line ? end_head(request) : parse_field(request, line, end);
}

static enum status judge_unfinished_line(const struct request *request, const char *line,
					 size_t head_size)
{
	/* A client that speaks TLS to a plain port may never send a newline. */
	if (head_size > request->size && !is_in(TOKEN, *line) && *line != '\r')
		return BAD_REQUEST;
	if (head_size < MAX_HEAD)
		return INCOMPLETE;
	return request->target ? FIELDS_TOO_LARGE : URI_TOO_LONG;
}

enum status request_parse(struct request *request, char *bytes, size_t size)
{
	enum status status = INCOMPLETE;

	if (size > MAX_HEAD)
		size = MAX_HEAD;
	while (status == INCOMPLETE) {
		char *line = bytes + request->size;
		char *newline = memchr(line, '\n', size - request->size);

		if (!newline)
			return judge_unfinished_line(request, line, size);
		request->size = newline + 1 - bytes;
		status = parse_line(request, line, newline);
	}
	return status;
}
