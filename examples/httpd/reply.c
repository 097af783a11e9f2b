// SPDX-License-Identifier: MIT
#define _GNU_SOURCE 1
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "conditions.h"
#include "date.h"
#include "files.h"
#include "reply.h"

/* Enough for the fields of any response but a redirection. */
#define MAX_FIELDS 384

static const char *status_text(enum status status)
{
	switch (status) {
	case PARTIAL_CONTENT:
		return "206 Partial Content";
	case MOVED_PERMANENTLY:
		return "301 Moved Permanently";
	case NOT_MODIFIED:
		return "304 Not Modified";
	case BAD_REQUEST:
		return "400 Bad Request";
	case FORBIDDEN:
		return "403 Forbidden";
	case NOT_FOUND:
		return "404 Not Found";
	case METHOD_NOT_ALLOWED:
		return "405 Method Not Allowed";
	case REQUEST_TIMEOUT:
		return "408 Request Timeout";
	case PRECONDITION_FAILED:
		return "412 Precondition Failed";
	case URI_TOO_LONG:
		return "414 URI Too Long";
	case RANGE_NOT_SATISFIABLE:
		return "416 Range Not Satisfiable";
	case EXPECTATION_FAILED:
		return "417 Expectation Failed";
	case MISDIRECTED_REQUEST:
		return "421 Misdirected Request";
	case FIELDS_TOO_LARGE:
		return "431 Request Header Fields Too Large";
	case NOT_IMPLEMENTED:
		return "501 Not Implemented";
	case VERSION_NOT_SUPPORTED:
		return "505 HTTP Version Not Supported";
	default:
		return "503 Service Unavailable";
	}
}

static struct iovec part_of(const char *text)
{
	return (struct iovec){ (char *)text, strlen(text) };
}

static const char *end_of_head(const struct request *request)
{
	if (!request->keep_alive)
		return "Connection: close\r\n\r\n";
	return request->is_old ? "Connection: keep-alive\r\n\r\n" : "\r\n";
}

static struct iovec start_of_head(char text[MAX_FIELDS], enum status status)
{
	char date[DATE_SIZE];

	snprintf(text, MAX_FIELDS, "HTTP/1.1 %s\r\nDate: %s\r\n", status_text(status),
		 date_format(date, time(NULL)));
	return part_of(text);
}

static bool send_head(struct connection *connection, const struct request *request,
		      enum status status, const char *fields)
{
	char start[MAX_FIELDS];
	struct iovec parts[] = { start_of_head(start, status), part_of(fields),
				 part_of(end_of_head(request)) };

	return connection_send(connection, parts, 3, status == PARTIAL_CONTENT);
}

/* A response whose body is its status, for a person to read. */
static bool reply_status(struct connection *connection, const struct request *request,
			 enum status status, const char *fields)
{
	const char *text = status_text(status);
	char start[MAX_FIELDS], content[MAX_FIELDS];
	int size = snprintf(content, sizeof(content),
			    "Content-Type: text/plain\r\nContent-Length: %zu\r\n%s%s\n",
			    strlen(text) + 1, end_of_head(request), text);
	struct iovec parts[] = {
		start_of_head(start, status),
		part_of(fields),
		{ content, request->method == HEAD ? size - strlen(text) - 1 : (size_t)size },
	};

	return connection_send(connection, parts, 3, false);
}

bool reply_error(struct connection *connection, const struct request *request, enum status status)
{
	return reply_status(connection, request, status, "");
}

/* The location is relative, so it cannot name another host. */
static bool reply_add_slash(struct connection *connection, const struct request *request)
{
	const char *query = strchrnul(request->target, '?');
	const char *name = memrchr(request->target, '/', query - request->target);
	char *location;
	bool sent;

	if (asprintf(&location, "Location: .%.*s/%s\r\n", (int)(query - name), name, query) < 0)
		return reply_error(connection, request, SERVICE_UNAVAILABLE);
	sent = reply_status(connection, request, MOVED_PERMANENTLY, location);
	free(location);
	return sent;
}

static bool reply_missing(struct connection *connection, const struct request *request, int error)
{
	switch (error) {
	case EISDIR:
		return reply_add_slash(connection, request);
	case EACCES:
	case ELOOP:
		return reply_error(connection, request, FORBIDDEN);
	case ENOENT:
	case ENOTDIR:
	case ENXIO:
		return reply_error(connection, request, NOT_FOUND);
	default:
		return reply_error(connection, request, SERVICE_UNAVAILABLE);
	}
}

static bool reply_whole(struct connection *connection, const struct request *request,
			const struct file *file)
{
	off_t size = request->method == GET ? file->size : 0, in_memory = file->body ? size : 0;
	struct iovec parts[3] = { { file->response, file->head_size } };
	int count = 1;

	if (request->keep_alive && !request->is_old) {
		parts[0].iov_len += strlen("\r\n") + in_memory;
	} else {
		parts[count++] = part_of(end_of_head(request));
		parts[count++] = (struct iovec){ file->body, in_memory };
	}
	if (in_memory == size)
		return connection_send(connection, parts, count, false);
	return connection_send(connection, parts, count, true) &&
	       connection_send_file(connection, file->fd, 0, size);
}

static bool send_range(struct connection *connection, const struct file *file,
		       const struct range *range)
{
	if (!file->body)
		return connection_send_file(connection, file->fd, range->start, range->size);
	return connection_send(connection,
			       &(struct iovec){ file->body + range->start, range->size }, 1, false);
}

/* These three append to the fields that end at @end, and return the new end. */
static char *add_validators(char *end, const struct file *file)
{
	char date[DATE_SIZE];

	return end + sprintf(end, "Last-Modified: %s\r\nETag: %s\r\n",
			     date_format(date, file->modified), file->tag);
}

static char *add_range(char *end, const struct file *file, const struct range *range)
{
	return end + sprintf(end, "Content-Type: %s\r\nContent-Range: bytes %ld-%ld/%ld\r\n",
			     file->type, (long)range->start, (long)(range->start + range->size - 1),
			     (long)file->size);
}

/* Appends the delimiter before range @i of a multipart body, or the one after the last range. */
static char *add_delimiter(char *end, const struct file *file, const struct ranges *ranges,
			   unsigned int i, const char *boundary)
{
	end += sprintf(end, "\r\n--%s%s\r\n", boundary, i < ranges->count ? "" : "--");
	return i < ranges->count ? stpcpy(add_range(end, file, &ranges->each[i]), "\r\n") : end;
}

static bool reply_range(struct connection *connection, const struct request *request,
			const struct file *file, const struct range *range)
{
	char fields[MAX_FIELDS];

	sprintf(add_range(add_validators(fields, file), file, range), "Content-Length: %ld\r\n",
		(long)range->size);
	return send_head(connection, request, PARTIAL_CONTENT, fields) &&
	       send_range(connection, file, range);
}

static bool reply_ranges(struct connection *connection, const struct request *request,
			 const struct file *file, const struct ranges *ranges)
{
	char text[MAX_FIELDS], boundary[24];
	long length = 0;
	bool sent;

	/* The boundary must not occur in the file, which was written before this timestamp. */
	sprintf(boundary, "kgmp%016lx", (long)connection->active_at);
	for (unsigned int i = 0; i <= ranges->count; i++) {
		length += add_delimiter(text, file, ranges, i, boundary) - text;
		length += i < ranges->count ? ranges->each[i].size : 0;
	}
	sprintf(add_validators(text, file),
		"Content-Type: multipart/byteranges; boundary=%s\r\nContent-Length: %ld\r\n",
		boundary, length);
	sent = send_head(connection, request, PARTIAL_CONTENT, text);
	for (unsigned int i = 0; sent && i <= ranges->count; i++) {
		struct iovec part = { text, add_delimiter(text, file, ranges, i, boundary) - text };
		bool more = i < ranges->count;

		sent = connection_send(connection, &part, 1, more) &&
		       (!more || send_range(connection, file, &ranges->each[i]));
	}
	return sent;
}

static bool reply_on_conditions(struct connection *connection, const struct request *request,
				const struct file *file)
{
	struct ranges ranges;
	enum status status = apply_conditions(request, file, &ranges);
	char fields[MAX_FIELDS];

	switch (status) {
	case OK:
		return reply_whole(connection, request, file);
	case PARTIAL_CONTENT:
		return ranges.count == 1 ? reply_range(connection, request, file, ranges.each) :
					   reply_ranges(connection, request, file, &ranges);
	case NOT_MODIFIED:
		add_validators(fields, file);
		return send_head(connection, request, status, fields);
	case RANGE_NOT_SATISFIABLE:
		sprintf(fields, "Content-Range: bytes */%ld\r\n", (long)file->size);
		return reply_status(connection, request, status, fields);
	default:
		return reply_error(connection, request, status);
	}
}

bool reply(struct connection *connection, const struct request *request)
{
	struct file *file;
	bool sent;

	if (request->method == UNKNOWN_METHOD)
		return reply_error(connection, request, NOT_IMPLEMENTED);
	if (request->method != GET && request->method != HEAD)
		return reply_status(connection, request, METHOD_NOT_ALLOWED,
				    "Allow: GET, HEAD\r\n");
	if (request->expects_other)
		return reply_error(connection, request, EXPECTATION_FAILED);
	if (request->names_https && !connection->is_secure)
		return reply_error(connection, request, MISDIRECTED_REQUEST);

	file = file_get(request->path, connection->active_at);
	if (!file)
		return reply_missing(connection, request, errno);
	sent = request->nr_conditions ? reply_on_conditions(connection, request, file) :
					reply_whole(connection, request, file);
	file_put(file);
	return sent;
}
