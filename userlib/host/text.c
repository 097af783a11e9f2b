// SPDX-License-Identifier: MIT
/* Prints untrusted text, such as a task's, safely on a terminal. */
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "text.h"

static locale_t utf8;

static void find_utf8(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

void text_print(FILE *out, const char *text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *end = text + strlen(text);
	locale_t callers;

	pthread_once(&once, find_utf8);
	callers = uselocale(utf8);
	while (text < end) {
		mbstate_t state = {};
		wchar_t character;
		long size = (long)mbrtowc(&character, text, (size_t)(end - text), &state);

		if (size > 0 && iswprint((wint_t)character)) {
			fwrite(text, 1, (size_t)size, out);
			text += size;
		} else {
			fprintf(out, "\\x%02x", (unsigned char)*text++);
		}
	}
	uselocale(callers);
}
