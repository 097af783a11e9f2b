/* SPDX-License-Identifier: MIT */
/* The classes of characters in HTTP's grammar (RFC 9110) and in that of URIs (RFC 3986). */
#ifndef SYNTAX_H
#define SYNTAX_H

#include <stdbool.h>

enum char_class {
	BLANK = 1 << 0,
	DIGIT = 1 << 1,
	HEX = 1 << 2,
	TOKEN = 1 << 3, /* of a method, or of a field's name */
	HOST = 1 << 4, /* of a host's name, apart from %XX */
	TARGET = 1 << 5,
	TEXT = 1 << 6, /* of a field's value */
};

extern const unsigned char char_classes[256];

static inline bool is_in(enum char_class class, char c)
{
	return char_classes[(unsigned char)c] & class;
}

/* No class holds NUL, CR or LF, so any of those stops it. */
static inline char *skip(enum char_class class, const char *at)
{
	while (is_in(class, *at))
		at++;
	return (char *)at;
}

static inline int hex_value(char digit)
{
	return is_in(DIGIT, digit) ? digit - '0' : (digit | ' ') - 'a' + 10;
}

/* Moves past the blanks and commas between two members of a list. */
const char *skip_commas(const char *at);
/* Returns what follows @prefix in @at, or NULL. @prefix is in lower case, and @at in either. */
const char *skip_prefix(const char *at, const char *prefix);
/* Reads the digits at *@at, and moves past them. -1 if there are none; at most INT64_MAX. */
long take_number(const char **at);

#endif
