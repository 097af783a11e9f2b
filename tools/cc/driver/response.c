// SPDX-License-Identifier: MIT
/* Response files: "@FILE" stands for the words in FILE, which are quoted as for GCC. */
#include <ctype.h>
#include <string.h>

#include "driver.h"

#define MAX_DEPTH 16

/* Moves *@rest past the word that starts there. */
static const char *take_word(const char **rest, const char *file)
{
	struct bytes word = {};
	const char *c = *rest;
	char quote = 0;

	for (; *c && (quote || !isspace((unsigned char)*c)); c++) {
		if (*c == '\\' && c[1])
			push(&word, *++c);
		else if (*c == quote)
			quote = 0;
		else if (!quote && (*c == '"' || *c == '\''))
			quote = *c;
		else
			push(&word, *c);
	}
	if (quote)
		die("%s: a %c is never closed", file, quote);
	push(&word, 0);
	*rest = c;
	return word.items;
}

/* Appends @word, or what it stands for. */
void expand_responses(struct strings *words, const char *word, unsigned int depth)
{
	struct bytes text = {};
	const char *rest;

	if (*word != '@') {
		push(words, word);
		return;
	}
	if (depth == MAX_DEPTH)
		die("%s: response files nest over %d deep: does one name itself?", word + 1,
		    MAX_DEPTH);
	if (!read_file(word + 1, &text))
		die("cannot read %s: %m", word + 1);
	if (strlen(text.items) != text.count)
		die("%s holds a zero byte: save it as UTF-8", word + 1);
	rest = skip_byte_order_mark(text.items);
	while (*(rest += strspn(rest, " \t\n\v\f\r")))
		expand_responses(words, take_word(&rest, word + 1), depth + 1);
}
