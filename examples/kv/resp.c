// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "resp.h"

#define MAX_BUFFER (512L << 20)
#define MAX_LINE (64 << 10)
#define MAX_WORDS (1 << 20)

/* Makes room for at least @room more bytes after the end. */
bool buffer_reserve(struct buffer *buffer, size_t room)
{
	size_t used = buffer->end - buffer->start, capacity = 2 * (used + room);
	char *bytes;

	if (!used)
		buffer->start = buffer->end = 0;
	if (buffer->capacity - buffer->end >= room)
		return true;

	bytes = used + room <= MAX_BUFFER ? malloc(capacity) : NULL;
	if (!bytes) {
		buffer->failed = true;
		return false;
	}
	if (used)
		memcpy(bytes, buffer->bytes + buffer->start, used);
	free(buffer->bytes);
	buffer->bytes = bytes;
	buffer->start = 0;
	buffer->end = used;
	buffer->capacity = capacity;
	return true;
}

/* Accepts a number only as format_number() spells it: no plus sign and no leading zero. */
bool parse_number(struct text text, long *number)
{
	bool negative = text.size && text.bytes[0] == '-';
	unsigned long value = 0;

	if (text.size == negative || text.size - negative >= NUMBER_SIZE ||
	    (text.bytes[negative] == '0' && text.size > 1))
		return false;
	for (size_t i = negative; i < text.size; i++) {
		if (text.bytes[i] < '0' || text.bytes[i] > '9')
			return false;
		value = value * 10 + (text.bytes[i] - '0');
	}
	*number = (long)(negative ? -value : value);
	return (*number < 0) == negative;
}

struct text format_number(char digits[NUMBER_SIZE], long number)
{
	unsigned long value = number < 0 ? -(unsigned long)number : (unsigned long)number;
	char *first = digits + NUMBER_SIZE;

	do {
		*--first = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	if (number < 0)
		*--first = '-';
	return (struct text){ first, digits + NUMBER_SIZE - first };
}

static bool add_word(struct request *request, const char *bytes, size_t size)
{
	if (request->count == request->capacity) {
		long capacity = 2 * request->capacity + 4;
		struct text *words = realloc(request->words, capacity * sizeof(*words));

		if (!words)
			return false;
		request->words = words;
		request->capacity = capacity;
	}
	request->words[request->count++] = (struct text){ bytes, size };
	return true;
}

/* Each of these takes what it parses off the front of @rest. */
static enum parse_result take_line(struct text *rest, struct text *line)
{
	size_t size = 0;

	while (size < rest->size && rest->bytes[size] != '\n')
		size++;
	if (size == rest->size)
		return size > MAX_LINE ? MALFORMED : INCOMPLETE;
	*line = (struct text){ rest->bytes, size - (size && rest->bytes[size - 1] == '\r') };
	*rest = (struct text){ rest->bytes + size + 1, rest->size - size - 1 };
	return PARSED;
}

static enum parse_result take_count(struct text *rest, char type, long limit, long *count)
{
	struct text line;
	enum parse_result result = take_line(rest, &line);

	if (result != PARSED)
		return result;
	if (!line.size || line.bytes[0] != type ||
	    !parse_number((struct text){ line.bytes + 1, line.size - 1 }, count))
		return MALFORMED;
	return *count >= 0 && *count <= limit ? PARSED : MALFORMED;
}

static enum parse_result take_array(struct text *rest, struct request *request)
{
	long count, size;
	enum parse_result result = take_count(rest, '*', MAX_WORDS, &count);

	while (result == PARSED && request->count < count) {
		result = take_count(rest, '$', MAX_BUFFER, &size);
		if (result != PARSED)
			break;
		if (rest->size < (size_t)size + 2)
			return INCOMPLETE;
		if (rest->bytes[size] != '\r' || !add_word(request, rest->bytes, size))
			return MALFORMED;
		*rest = (struct text){ rest->bytes + size + 2, rest->size - size - 2 };
	}
	return result;
}

/* An inline command: words separated by spaces, as typed into telnet. */
static enum parse_result take_inline(struct text *rest, struct request *request)
{
	struct text line;
	enum parse_result result = take_line(rest, &line);

	for (size_t start = 0, end = 0; result == PARSED && end < line.size; start = ++end) {
		while (end < line.size && line.bytes[end] != ' ')
			end++;
		if (end > start && !add_word(request, line.bytes + start, end - start))
			return MALFORMED;
	}
	return result;
}

enum parse_result parse_request(struct buffer *input, struct request *request)
{
	struct text rest = { input->bytes + input->start, input->end - input->start };
	enum parse_result result;

	if (!rest.size)
		return INCOMPLETE;
	request->count = 0;
	result = rest.bytes[0] == '*' ? take_array(&rest, request) : take_inline(&rest, request);
	if (result == PARSED)
		input->start = input->end - rest.size;
	return result;
}

static void append_line(struct buffer *output, char type, struct text text)
{
	char *end;

	if (!buffer_reserve(output, text.size + 3))
		return;
	end = output->bytes + output->end;
	if (type)
		*end++ = type;
	memcpy(end, text.bytes, text.size);
	end += text.size;
	*end++ = '\r';
	*end++ = '\n';
	output->end = end - output->bytes;
}

void reply_line(struct buffer *output, const char *line)
{
	append_line(output, 0, (struct text){ line, strlen(line) });
}

void reply_number(struct buffer *output, char type, long number)
{
	char digits[NUMBER_SIZE];

	append_line(output, type, format_number(digits, number));
}

void reply_text(struct buffer *output, struct text text)
{
	reply_number(output, '$', (long)text.size);
	append_line(output, 0, text);
}
