// SPDX-License-Identifier: MIT
/* Parses command lines, and reports errors. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "text.h"

void die(const char *format, ...)
{
	va_list args;
	char *line;
	int length;

	va_start(args, format);
	length = vasprintf(&line, format, args);
	va_end(args);
	fputs("kgmp: ", stderr);
	text_print(stderr, length < 0 ? strerror(ENOMEM) : line);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

void *or_die(void *pointer)
{
	if (!pointer)
		die("out of memory");
	return pointer;
}

__attribute__((noreturn)) static void print_and_exit(const char *text)
{
	if (fputs(text, stdout) < 0 || fflush(stdout))
		die("cannot write to stdout: %m");
	exit(EXIT_SUCCESS);
}

void print_version(void)
{
	print_and_exit("kgmp " KGMP_VERSION "\n");
}

int next_option(const struct syntax *syntax, int argc, char **argv)
{
	const char *word = argv[optind ?: 1];
	char letters[64];
	int option;

	snprintf(letters, sizeof(letters), "+:hV%s", syntax->letters);
	option = getopt_long(argc, argv, letters, syntax->options, NULL);
	switch (option) {
	case 'h':
		print_and_exit(syntax->help);
	case 'V':
		print_version();
	case ':':
		die("%s needs a value: see '%s --help'", word, syntax->command);
	case '?':
		die("unknown option %s: see '%s --help'", word, syntax->command);
	default:
		return option;
	}
}

unsigned long parse_amount(const char *option, const char *text, unsigned long max)
{
	static const char units[] = "KMG";
	const char *unit;
	unsigned long amount, scale = 1;
	char *end;

	amount = strtoul(text, &end, 10);
	unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
	if (unit) {
		scale <<= 10 * (unit - units + 1);
		end++;
	}
	if (!isdigit((unsigned char)*text) || *end || !amount || amount > max / scale)
		die("--%s takes a number from 1 to %lu, %snot '%s'", option, max,
		    max < 1024 ? "" : "with an optional K, M or G, ", text);
	return amount * scale;
}
