/* SPDX-License-Identifier: MIT */
/* What the subcommands of kgmp share. To add one: a file, a line here, and a row in main.c. */
#ifndef KGMP_CLI_H
#define KGMP_CLI_H

#include <getopt.h>

/* Each gets the arguments from its own name on, and returns the exit status. */
int command_build(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_cc(int argc, char **argv);
int command_objdump(int argc, char **argv);
int command_profile(int argc, char **argv);
int command_run(int argc, char **argv);
int command_top(int argc, char **argv);
int command_trace(int argc, char **argv);

/* Prints "kgmp: " and one line that is safe for a terminal, and exits with 1. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
/* Returns @pointer, the result of an allocation, or dies if it is NULL. */
__attribute__((returns_nonnull)) void *or_die(void *pointer);

/* In every table of options. */
#define HELP_OPTION { "help", no_argument, NULL, 'h' }
#define VERSION_OPTION { "version", no_argument, NULL, 'V' }

struct syntax {
	const char *command; /* as the user types it, such as "kgmp run" */
	const char *help;
	const char *letters; /* as for getopt(), without -h and -V */
	const struct option *options;
};

/* As getopt_long(), up to the first operand. Exits after --help, --version or a mistake. */
int next_option(const struct syntax *syntax, int argc, char **argv);
__attribute__((noreturn)) void print_version(void);

/* The value of --@option: a number from 1 to @max, with an optional K, M or G for 2^10 etc. */
unsigned long parse_amount(const char *option, const char *text, unsigned long max);

#endif
