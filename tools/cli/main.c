// SPDX-License-Identifier: MIT
/* kgmp: finds the subcommand and runs it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static const struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "build", command_build, "compile C into a task program" },
	{ "cc", command_cc, "be the C compiler of make, configure or CMake" },
	{ "run", command_run, "run a program's main() in the kernel" },
	{ "top", command_top, "watch the Ps, Ms and runtimes live" },
	{ "dump", command_dump, "print the stacks of a process's tasks" },
	{ "trace", command_trace, "record a timeline of the scheduler, for Perfetto" },
	{ "profile", command_profile, "find where tasks spend their time, for a flame graph" },
	{ "objdump", command_objdump, "show a program's code beside its source" },
	{ "doctor", command_doctor, "check this machine, and say how to mend what is wrong" },
	{}
};

static char *make_help(void)
{
	size_t size;
	char *help;
	FILE *out = or_die(open_memstream(&help, &size));

	fputs("Usage: kgmp COMMAND [ARGUMENT...]\n\n"
	      "Runs tasks, written in ordinary blocking C, inside the Linux kernel.\n\n"
	      "Commands:\n",
	      out);
	for (const struct command *command = commands; command->name; command++)
		fprintf(out, "  %-9s%s\n", command->name, command->summary);
	fputs("\nkgmp and each of its commands take --help and --version.\n", out);
	if (fclose(out))
		die("%m");
	return help;
}

static int run_command(int argc, char **argv)
{
	/* Makes getopt start afresh. */
	optind = 0;
	for (const struct command *command = commands; command->name; command++)
		if (!strcmp(command->name, argv[0]))
			return command->main(argc, argv);
	die("unknown command '%s': see 'kgmp --help'", argv[0]);
}

/* Returns the index of the command. */
static int read_options(int argc, char **argv)
{
	static const struct option options[] = { HELP_OPTION, VERSION_OPTION, {} };
	char *help = make_help();
	const struct syntax syntax = { "kgmp", help, "", options };

	next_option(&syntax, argc, argv);
	if (optind >= argc) {
		fputs(help, stderr);
		exit(EXIT_FAILURE);
	}
	free(help);
	return optind;
}

int main(int argc, char **argv)
{
	int first;

	/* text_print() prints a character at a time, but each line should be one write. */
	setlinebuf(stderr);
	first = read_options(argc, argv);
	if (strcmp(argv[first], "help") != 0)
		return run_command(argc - first, argv + first);
	if (argv[first + 1])
		return run_command(2, (char *[]){ argv[first + 1], "--help", NULL });
	optind = 0;
	return read_options(2, (char *[]){ argv[0], "--help", NULL });
}
