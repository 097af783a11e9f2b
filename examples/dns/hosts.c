// SPDX-License-Identifier: MIT
#define _GNU_SOURCE 1
#include <arpa/inet.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "hosts.h"
#include "zone.h"

#define BLANKS " \t\v\f"
/* Replaces a NUL or a non-ASCII character of UTF-16. No address or name may contain it. */
#define FOREIGN 0x7f

struct address {
	enum type type;
	size_t size;
	uint8_t bytes[16];
};

struct place {
	const char *path;
	long line;
};

/* The whole file, followed by a NUL. */
static char *read_all(FILE *file, size_t *size)
{
	char *text = NULL;

	*size = 0;
	for (size_t room = 4096;; room *= 2) {
		char *larger = realloc(text, room + 1);

		if (!larger)
			break;
		text = larger;
		*size += fread(text + *size, 1, room - *size, file);
		text[*size] = 0;
		if (ferror(file))
			break;
		if (feof(file))
			return text;
	}
	free(text);
	return NULL;
}

/* Windows programs may save text as UTF-16, with a byte order mark. Only its ASCII matters here. */
static void decode(char *text, size_t size)
{
	bool is_big_endian = !strncmp(text, "\xfe\xff", 2);
	bool is_wide = is_big_endian || !strncmp(text, "\xff\xfe", 2);
	size_t step = is_wide ? 2 : 1;
	char *out = text;

	for (size_t i = is_wide ? 2 : 0; i + step <= size; i += step) {
		char low = text[i + is_big_endian];

		*out++ = !low || (is_wide && text[i + !is_big_endian]) ? FOREIGN : low;
	}
	*out = 0;
}

static bool parse_address(char *text, struct address *address)
{
	/* macOS writes "fe80::1%lo0", and DNS has no place for the interface. */
	*strchrnul(text, '%') = 0;
	*address = strchr(text, ':') ? (struct address){ .type = TYPE_AAAA, .size = 16 } :
				       (struct address){ .type = TYPE_A, .size = 4 };
	return inet_pton(address->type == TYPE_A ? AF_INET : AF_INET6, text, address->bytes) == 1;
}

/* The result's size is 0 if @text is not a valid name. A dot at the end makes no difference. */
static struct name parse_name(const char *text, uint8_t room[MAX_NAME])
{
	size_t size = 0;

	while (*text) {
		size_t length = 0;

		while (text[length] > ' ' && text[length] <= '~' && text[length] != '.')
			length++;
		if (!length || length > MAX_LABEL || size + 1 + length >= MAX_NAME)
			return (struct name){};
		room[size] = length;
		memcpy(room + size + 1, text, length);
		size += 1 + length;
		text += length + (text[length] == '.');
	}
	room[size] = 0;
	return (struct name){ room, size + 1 };
}

static bool add_reverse(const struct address *address, struct name name)
{
	static const char digits[] = "0123456789abcdef";
	char text[MAX_NAME], *end = text;
	uint8_t room[MAX_NAME];

	for (size_t i = address->size; i--;) {
		uint8_t byte = address->bytes[i];

		if (address->type == TYPE_A)
			end += sprintf(end, "%d.", byte);
		else
			end += sprintf(end, "%c.%c.", digits[byte % 16], digits[byte / 16]);
	}
	stpcpy(end, address->type == TYPE_A ? "in-addr.arpa" : "ip6.arpa");
	return zone_add(parse_name(text, room), TYPE_PTR, name.labels, name.size);
}

/* Blocklists give every name the all-zero address, which should get no reverse record. */
static bool is_unspecified(const struct address *address)
{
	static const uint8_t zeros[sizeof(address->bytes)];

	return !memcmp(address->bytes, zeros, address->size);
}

static bool skip(const struct place *place, const char *what)
{
	warnx("%s:%ld: skipping %s", place->path, place->line, what);
	return true;
}

static bool add_name(const struct address *address, const char *text, const struct place *place)
{
	uint8_t room[MAX_NAME];
	struct name name = parse_name(text, room);

	if (!name.size)
		return skip(place, "a name that is too long, has an empty label, or is not ASCII");
	return zone_add(name, address->type, address->bytes, address->size) &&
	       (is_unspecified(address) || add_reverse(address, name));
}

static bool add_line(char *line, const struct place *place)
{
	struct address address;
	char *word, *rest;

	/* Files that were concatenated can have a byte order mark in the middle too. */
	if (!strncmp(line, "\xef\xbb\xbf", 3))
		line += 3;
	*strchrnul(line, '#') = 0;
	word = strtok_r(line, BLANKS, &rest);
	if (!word)
		return true;
	if (!parse_address(word, &address))
		return skip(place, "a line that starts with no IP address");
	word = strtok_r(NULL, BLANKS, &rest);
	if (!word)
		return skip(place, "an address without a name");
	while (word && add_name(&address, word, place))
		word = strtok_r(NULL, BLANKS, &rest);
	return !word;
}

bool hosts_read(FILE *file, const char *path)
{
	struct place place = { .path = path };
	size_t size;
	char *text = read_all(file, &size);
	bool added = true;

	if (!text)
		return false;
	decode(text, size);
	for (char *line = text, *next; added && *line; line = next) {
		char *end = line + strcspn(line, "\r\n");

		next = end + (end[0] == '\r');
		next += *next == '\n';
		*end = 0;
		place.line++;
		added = add_line(line, &place);
	}
	free(text);
	return added;
}
