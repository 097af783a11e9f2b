// SPDX-License-Identifier: MIT
/* "kgmp cc". Its objects hold LLVM's bitcode, and the link compiles the whole program. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

#define FILE_QUESTION "print-file-name="

static void print_usage(void)
{
	puts("Usage: kgmp cc [OPTION]... FILE...\n"
	     "A C compiler for make, configure and CMake. It links an image for 'kgmp run'.\n"
	     "\n"
	     "  -c, -E, -S        stop at an object, at preprocessed C, or at LLVM's IR\n"
	     "  -o FILE           write FILE; an image is a.out by default\n"
	     "  -L DIR, -l NAME   link with DIR/libNAME.a, an archive of such objects\n"
	     "  -Wl,--gc-sections let code that is never called use undefined functions\n"
	     "  --check, --embed, --first-stack=N, --shard-size=N\n"
	     "                    when linking, as for 'kgmp build'\n"
	     "  -print-file-name=toolchain.cmake\n"
	     "                    print the path of the toolchain file for CMake\n"
	     "  @FILE             read more arguments from FILE\n"
	     "  -I -D -U -O -W -M -f -g -std= -pthread and others\n"
	     "                    as for clang");
}

static void answer(const struct options *options, const char *question)
{
	const char *bare = question + strspn(question, "-");
	struct strings arguments = {};

	if (!strcmp(bare, "help") || !strcmp(bare, "h")) {
		print_usage();
	} else if (!strcmp(bare, "version")) {
		puts("kgmp " KGMP_VERSION);
	} else if (starts_with(bare, FILE_QUESTION)) {
		const char *name = bare + strlen(FILE_QUESTION);

		puts(realpath(format("%s/%s", options->library, name), NULL) ?: name);
	} else {
		push_front_end_flags(&arguments, options);
		push(&arguments, question);
		run_clang(&arguments, NULL);
	}
}

static void translate(const struct command *command, const char *source)
{
	struct options options = *command->options;
	struct strings arguments = {};

	push_front_end_flags(&arguments, &options);
	if (command->stage != STAGE_FRONT_END) {
		bool is_text = command->stage == STAGE_TEXT;

		push(&arguments, "-emit-llvm");
		push(&arguments, is_text ? "-S" : "-c");
		if (!options.output)
			options.output = format("%s.%c", stem(source), is_text ? 's' : 'o');
	}
	options.sources = (struct strings){ &source, 1 };
	check_sources(&options);
	if (options.output) {
		push(&arguments, "-o");
		push(&arguments, options.output);
	}
	run_task_clang(&arguments, source, NULL);
	if (command->stage == STAGE_OBJECT && options.output && strcmp(options.output, "-") != 0 &&
	    is_regular_file(options.output))
		seal_object(options.output);
}

/* Compiles each C file apart. As with other compilers, the linker's inputs are then ignored. */
static void translate_each(const struct command *command)
{
	struct strings sources = {};

	for_each(input, &command->inputs)
		if (input->kind == INPUT_C ||
		    (input->kind == INPUT_OBJECT && !is_compiled(input->name)))
			push(&sources, input->name);
	if (!sources.count)
		die("no C file to compile: see 'kgmp cc --help'");
	if (sources.count > 1 && command->options->output)
		die("-o names one output, but %zu files are to be compiled apart", sources.count);
	for_each(source, &sources)
		translate(command, *source);
	free(sources.items);
}

static bool has_clang_flag(const struct options *options, const char *pattern)
{
	for_each(flag, &options->clang_flags)
		if (!fnmatch(pattern, *flag, FNM_EXTMATCH))
			return true;
	return false;
}

/* In a link clang writes to a pipe, so it cannot name the file and the target of -MD by itself. */
static void name_dependencies(struct options *options)
{
	const char *output = options->output, *slash = strrchr(output, '/');
	int directory_length = slash ? (int)(slash + 1 - output) : 0;

	if (!has_clang_flag(options, "?(-Wp,)-M?(M)D?(,*)"))
		return;
	if (!has_clang_flag(options, "@(-MF*|-Wp,-M?(M)D,*)"))
		push(&options->clang_flags,
		     format("-MF%.*s%s.d", directory_length, output, stem(output)));
	if (!has_clang_flag(options, "-M[QT]*"))
		push(&options->clang_flags, format("-MQ%s", output));
}

/* Does all that the command asks for, except a link. Returns true if @options describe a link. */
bool run_driver(struct options *options, int argc, char **argv)
{
	struct command command = { .options = options };
	struct strings words = {};

	start_options(options);
	options->library = find_task_library();
	for (int i = 1; i < argc; i++)
		expand_responses(&words, argv[i], 0);
	parse_command(&command, &words);
	if (command.question || (options->verbose && !command.inputs.count)) {
		answer(options, command.question ?: "-v");
		return false;
	}
	if (command.stage != STAGE_IMAGE) {
		translate_each(&command);
		return false;
	}
	if (!command.inputs.count)
		die("no file to compile or link: see 'kgmp cc --help'");
	find_link_inputs(&command);
	options->is_executable = true;
	options->output = options->output ?: "a.out";
	name_dependencies(options);
	finish_options(options);
	return true;
}
