// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stddef.h>
#include <stdint.h>

#include "syntax.h"

#define VISIBLE (TEXT | TARGET)
#define PLAIN (VISIBLE | TOKEN | HOST)

/* clang-format off */
const unsigned char char_classes[256] = {
	['\t'] = TEXT | BLANK,
	[' '] = TEXT | BLANK,
	['!'] = PLAIN,
	['"'] = VISIBLE,
	['#'] = TEXT | TOKEN,
	['$'] = PLAIN,
	['%'] = VISIBLE | TOKEN,
	['&' ... '\''] = PLAIN,
	['(' ... ')'] = VISIBLE | HOST,
	['*' ... '+'] = PLAIN,
	[','] = VISIBLE | HOST,
	['-' ... '.'] = PLAIN,
	['/'] = VISIBLE,
	['0' ... '9'] = PLAIN | HEX | DIGIT,
	[':'] = VISIBLE,
	[';'] = VISIBLE | HOST,
	['<'] = VISIBLE,
	['='] = VISIBLE | HOST,
	['>' ... '@'] = VISIBLE,
	['A' ... 'F'] = PLAIN | HEX,
	['G' ... 'Z'] = PLAIN,
	['[' ... ']'] = VISIBLE,
	['^'] = VISIBLE | TOKEN,
	['_'] = PLAIN,
	['`'] = VISIBLE | TOKEN,
	['a' ... 'f'] = PLAIN | HEX,
	['g' ... 'z'] = PLAIN,
	['{'] = VISIBLE,
	['|'] = VISIBLE | TOKEN,
	['}'] = VISIBLE,
	['~'] = PLAIN,
	/* A target should escape these, but some clients send accents as they are. */
	[0x80 ... 0xff] = VISIBLE,
};
/* clang-format on */

const char *skip_commas(const char *at)
{
	while (*at == ',' || is_in(BLANK, *at))
		at++;
	return at;
}

const char *skip_prefix(const char *at, const char *prefix)
{
	while (*prefix && tolower((unsigned char)*at) == *prefix) {
		at++;
		prefix++;
	}
	return *prefix ? NULL : at;
}

long take_number(const char **at)
{
	long number = 0;

	if (!is_in(DIGIT, **at))
		return -1;
	for (; is_in(DIGIT, **at); ++*at)
		number = number < INT64_MAX / 10 ? number * 10 + (**at - '0') : INT64_MAX;
	return number;
}
