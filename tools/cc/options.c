// SPDX-License-Identifier: MIT
/* The command line of "kgmp build", and what "kgmp cc" shares with it. */
#include "cc.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <kgmp/step.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_FIRST_STACK 512
#define MAX_SHARD_SIZE 200000

enum {
	OPT_CHECK = 256,
	OPT_EMBED,
	OPT_FIRST_STACK,
	OPT_INCLUDE,
	OPT_ISYSTEM,
	OPT_LIBRARY,
	OPT_NATIVE,
	OPT_PREEMPT_ALWAYS,
	OPT_SHARD_SIZE,
	OPT_STD,
	OPT_VERSION,
};

static const struct option long_options[] = {
	{ "check", optional_argument, NULL, OPT_CHECK },
	{ "embed", optional_argument, NULL, OPT_EMBED },
	{ "first-stack", required_argument, NULL, OPT_FIRST_STACK },
	{ "help", no_argument, NULL, 'h' },
	{ "include", required_argument, NULL, OPT_INCLUDE },
	{ "isystem", required_argument, NULL, OPT_ISYSTEM },
	{ "library", required_argument, NULL, OPT_LIBRARY },
	{ "native", no_argument, NULL, OPT_NATIVE },
	{ "output", required_argument, NULL, 'o' },
	{ "preempt-always", no_argument, NULL, OPT_PREEMPT_ALWAYS },
	{ "shard-size", required_argument, NULL, OPT_SHARD_SIZE },
	{ "std", required_argument, NULL, OPT_STD },
	{ "verbose", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, OPT_VERSION },
	{},
};

void print_help(void)
{
	puts("Usage: kgmp build [OPTION]... FILE...\n"
	     "       kgmp objdump IMAGE [PC | FUNCTION]\n"
	     "Compile C files, objects and archives into an image of tasks;\n"
	     "show an image's code beside its source.\n"
	     "\n"
	     "  -o FILE           write FILE; by default it is named after the first source\n"
	     "  --check           panic at a null or unallocated address, or a division by zero\n"
	     "  --check=heap      also at a heap overflow, a use after free or a double free\n"
	     "  --embed[=NAME]    write the image as a C array, for a host program to include\n"
	     "  --native          make an ordinary threaded executable instead\n"
	     "  --library NAME    with --native: a shared library in which to find imports\n"
	     "  --first-stack=N   bytes of stack that every task starts with: 256, 512, 1024 or 2048\n"
	     "  --preempt-always  stop at every safe point, to test the compiler\n"
	     "  --shard-size=N    cut the program into shards of about N BPF instructions\n"
	     "  -v, --verbose     print the program's size, and its largest functions\n"
	     "  -I -D -U -O -W -w -f -g -std= -include -isystem\n"
	     "                    as for clang");
	exit(0);
}

static unsigned int parse_first_stack(const char *text)
{
	char *end;
	unsigned long size = strtoul(text, &end, 10);

	if (*end || size < KGMP_SEGMENT_MIN || size > KGMP_FIRST_SEGMENT_MAX || size & (size - 1))
		die("--first-stack takes a power of two from %d to %d, not '%s'", KGMP_SEGMENT_MIN,
		    KGMP_FIRST_SEGMENT_MAX, text);
	return size;
}

static unsigned int parse_shard_size(const char *text)
{
	char *end;
	unsigned long size = strtoul(text, &end, 10);

	if (*end || !size || size > MAX_SHARD_SIZE)
		die("--shard-size takes a number from 1 to %d, not '%s'", MAX_SHARD_SIZE, text);
	return size;
}

static void pass_to_clang(struct options *options, const char *flag, const char *value)
{
	push(&options->clang_flags, flag);
	push(&options->clang_flags, value);
}

void add_include_directory(struct options *options, const char *directory)
{
	/* /usr/include also holds the host's C library, which must not hide the tasks' headers. */
	pass_to_clang(options, strcmp(directory, "/usr/include") ? "-I" : "-isystem", directory);
}

static void take_option(struct options *options, int option, const char *word)
{
	switch (option) {
	case 'I':
		add_include_directory(options, optarg);
		break;
	case 'D':
	case 'U':
		pass_to_clang(options, format("-%c", option), optarg);
		break;
	case OPT_INCLUDE:
		pass_to_clang(options, "-include", optarg);
		break;
	case OPT_ISYSTEM:
		pass_to_clang(options, "-isystem", optarg);
		break;
	case 'O':
	case 'W':
	case 'f':
	case 'g':
	case 'w':
		push(&options->clang_flags, format("-%c%s", option, optarg ?: ""));
		break;
	case OPT_STD:
		push(&options->clang_flags, format("-std=%s", optarg));
		break;
	case 'l':
		/* -lm, -lpthread and the like are part of the task library. No other is known. */
		if (access(format("%s/lib/lib%s.a", find_task_library(), optarg), F_OK))
			die("tasks cannot link with -l%s: give the library's C files instead, or use 'kgmp cc'",
			    optarg);
		break;
	case 'c':
		die("-c: 'kgmp build' makes whole images: use 'kgmp cc -c' for an object");
	case 'o':
		options->output = optarg;
		break;
	case 'v':
		options->verbose = true;
		break;
	case OPT_CHECK:
		if (optarg && strcmp(optarg, "heap") != 0)
			die("--check takes 'heap' or no value, not '%s'", optarg);
		options->check = true;
		options->check_heap |= !!optarg;
		break;
	case OPT_EMBED:
		options->embed = optarg ?: "";
		break;
	case OPT_FIRST_STACK:
		options->first_stack = parse_first_stack(optarg);
		options->first_stack_is_fixed = true;
		break;
	case OPT_LIBRARY:
		push(&options->native_libraries, optarg);
		break;
	case OPT_NATIVE:
		options->native = true;
		break;
	case OPT_PREEMPT_ALWAYS:
		options->preempt_always = true;
		break;
	case OPT_SHARD_SIZE:
		options->shard_size = parse_shard_size(optarg);
		break;
	case OPT_VERSION:
		puts("kgmp " KGMP_VERSION);
		exit(0);
	case 'h':
		print_help();
	case ':':
		die("%s needs a value: see 'kgmp build --help'", word);
	default:
		die("unknown option %s: see 'kgmp build --help'", word);
	}
}

/* Takes @word if it is one of the long options above that clang does not have. */
bool take_image_option(struct options *options, const char *word)
{
	char **argv = (char *[]){ program_invocation_name, (char *)word, NULL };
	int option;

	optind = 0;
	option = getopt_long(2, argv, ":", long_options, NULL);
	if (option == '?' || option == -1 || option == OPT_INCLUDE || option == OPT_ISYSTEM)
		return false;
	take_option(options, option, word);
	return true;
}

/* A file's name without its directory and its last extension. */
char *stem(const char *path)
{
	char *name = basename(format("%s", path));
	char *dot = strrchr(name, '.');

	return format("%.*s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)),
		      name);
}

static char *identifier(const char *text)
{
	char *name = format("%s%s", isdigit((unsigned char)*text) ? "_" : "", text);

	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	return name;
}

/* It is beside this executable in a build tree, and beside its directory once installed. */
const char *find_task_library(void)
{
	static const char *const candidates[] = { "lib/kgmp", "../lib/kgmp", "." };
	char *self = realpath("/proc/self/exe", NULL);
	const char *directory;

	if (!self)
		die("cannot find my own executable: %m");
	directory = dirname(self);
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		char *library = format("%s/%s", directory, candidates[i]);

		if (!access(format("%s/libtask.a", library), R_OK))
			return library;
	}
	die("no task library in %s/lib/kgmp: build or install kgmp again", directory);
}

void check_sources(const struct options *options)
{
	struct stat source, output;
	bool replacing = options->output && is_regular_file(options->output) &&
			 !stat(options->output, &output);

	for_each(path, &options->sources) {
		if (!strcmp(*path, "-"))
			continue;
		if (stat(*path, &source))
			die("cannot read %s: %m", *path);
		if (S_ISDIR(source.st_mode))
			die("%s is a directory: name the C files in it", *path);
		if (replacing && source.st_dev == output.st_dev && source.st_ino == output.st_ino)
			die("the output would overwrite %s: choose another name with -o", *path);
	}
}

static void choose_names(struct options *options)
{
	const char *name = stem(options->sources.items[0]);
	const char *extension = options->embed ? ".kgmp.h" : ".kgmp";

	if (!options->output)
		options->output = format("%s%s", name, options->native ? "" : extension);
	if (options->embed && !*options->embed)
		options->embed = identifier(format("%s_image", name));
	if (options->embed && strcmp(options->embed, identifier(options->embed)) != 0)
		die("--embed takes a C identifier, not '%s'", options->embed);
}

void start_options(struct options *options)
{
	*options = (struct options){ .first_stack = DEFAULT_FIRST_STACK };
}

void finish_options(struct options *options)
{
	if (options->native_libraries.count && !options->native)
		die("an image gets its libraries at the load: give --library to 'kgmp run'");
	choose_names(options);
	check_sources(options);
	options->library = find_task_library();
}

void parse_options(struct options *options, int argc, char **argv)
{
	int option;

	start_options(options);
	while ((option = getopt_long_only(argc, argv, ":D:I:O::U:W::cf:g::hl:o:vw", long_options,
					  NULL)) != -1)
		take_option(options, option, argv[optind - 1]);
	/* The prefix keeps clang from taking a file for an option. */
	for (int i = optind; i < argc; i++)
		push(&options->sources,
		     format("%s%s", strchr("-@", *argv[i]) ? "./" : "", argv[i]));
	if (!options->sources.count)
		die("no C file to build: see 'kgmp build --help'");
	if (options->native && options->embed)
		die("--native makes no image for --embed: choose one of the two");
	finish_options(options);
}
