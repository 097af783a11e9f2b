// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes its input for all that a client sends to examples/httpd. How the bytes are split must make
 * no difference, and a request that is accepted must have only one reading.
 */
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "httpd/body.h"
#include "httpd/conditions.h"

/* Only the bytes that have arrived are unpoisoned. */
struct stream {
	char *bytes;
	size_t size, arrived, step;
};

struct outcome {
	enum status status;
	size_t end;
	bool keep_alive;
};

static bool receive(struct stream *stream)
{
	size_t size = MIN(stream->step, stream->size - stream->arrived);

	ASAN_UNPOISON_MEMORY_REGION(stream->bytes + stream->arrived, size);
	stream->arrived += size;
	return size;
}

/* Reads the head as a careless proxy would: a line ends at CR or LF, and blanks may be anywhere. */
static void check_framing(const char *head, const struct request *request)
{
	char *text = calloc(request->size + 1, 1), *end = text;
	int lengths = 0, codings = 0;

	for (size_t i = 0; i < request->size; i++) {
		assert(head[i] && (head[i] != '\r' || head[i + 1] == '\n'));
		if (head[i] != ' ' && head[i] != '\t')
			*end++ = head[i];
	}
	strtok(text, "\r\n");
	for (char *line; (line = strtok(NULL, "\r\n"));) {
		if (!strncasecmp(line, "content-length:", 15)) {
			assert(strtol(line + 15, &end, 10) == request->content_length && !*end);
			lengths++;
		} else if (!strncasecmp(line, "transfer-encoding:", 18)) {
			assert(!strcasecmp(line + 18, "chunked"));
			codings++;
		}
	}
	assert(lengths + codings <= 1 && codings == request->is_chunked);
	assert(lengths || !request->content_length);
	free(text);
}

static void check_meaning(const struct request *request)
{
	struct file file = { .size = 1000, .date = 1e9, .modified = 784111777, .tag = "\"t\"" };
	struct ranges ranges;
	off_t total = 0;

	/* The target goes into a redirection's Location. */
	assert(!strpbrk(request->target, "\r\n "));
	if (request->method != GET && request->method != HEAD)
		return;
	assert(request->path[0] == '/');
	if (apply_conditions(request, &file, &ranges) != PARTIAL_CONTENT)
		return;
	assert(ranges.count >= 1 && ranges.count <= MAX_RANGES);
	for (struct range *range = ranges.each; range < ranges.each + ranges.count; range++) {
		assert(range->start >= 0 && range->size > 0);
		assert(range->start + range->size <= file.size);
		total += range->size;
	}
	assert(total <= file.size);
}

static struct outcome parse(struct stream *stream, const char *original, size_t start)
{
	static struct request request;
	enum status status;
	struct body body;
	size_t end, used;

	request_init(&request);
	do
		status = request_parse(&request, stream->bytes + start, stream->arrived - start);
	while (status == INCOMPLETE && receive(stream));
	if (status != OK)
		return (struct outcome){ .status = status };
	check_framing(original + start, &request);
	check_meaning(&request);

	end = start + request.size;
	body_init(&body, &request);
	do {
		status = body_skip(&body, stream->bytes + end, stream->arrived - end, &used);
		end += used;
		assert(end <= stream->arrived);
		/* Or the server's buffer would fill up. */
		assert(status != INCOMPLETE || stream->arrived - end < MAX_BODY_LINE);
	} while (status == INCOMPLETE && receive(stream));
	if (status == OK && !request.is_chunked)
		assert(end == start + request.size + request.content_length);
	return (struct outcome){ status, end, request.keep_alive };
}

static struct stream open_stream(const char *data, size_t size, size_t step)
{
	struct stream stream = { memcpy(malloc(size), data, size), size, 0, step };

	ASAN_POISON_MEMORY_REGION(stream.bytes, size);
	return stream;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct stream whole = open_stream(data, size, size);
	struct stream split = open_stream(data, size, 1 + size % 7 + size / 64);
	struct outcome first = {}, second;

	do {
		size_t start = first.end;

		first = parse(&whole, data, start);
		second = parse(&split, data, start);
		assert(first.status == second.status && first.end == second.end);
		assert(first.keep_alive == second.keep_alive);
	} while (first.status == OK && first.keep_alive);
	free(whole.bytes);
	free(split.bytes);
	return 0;
}
