// SPDX-License-Identifier: MIT
/* What a command line says to the linker: its options, and the libraries to look for. */
#include <string.h>
#include <unistd.h>

#include "driver.h"

/* These options are about ELF, or about the order of archives, which does not matter here. */
static const char *const without_effect[] = {
	"--as-needed",
	"--no-as-needed",
	"--start-group",
	"--end-group",
	"-[()EsSvx]",
	"-O[0-9]",
	"-z?*",
	"-Bstatic",
	"-Bdynamic",
	"-Bsymbolic*",
	"*-export-dynamic",
	"--no-undefined",
	"--build-id*",
	"--hash-style=*",
	"--sort-common",
	"--strip-*",
	"--warn-*",
	"--fatal-warnings",
	"--*able-new-dtags",
	"*-rpath=*",
	"*-rpath-link=*",
	"--version-script=*",
	"--exclude-libs=*",
	NULL,
};

static const char *const without_effect_with_value[] = {
	"-[zR]", "*-rpath", "*-rpath-link", "--version-script", "--exclude-libs", NULL,
};

/*
 * Acts on the linker's words so far, and removes them from the list. An option stays there if its
 * value has yet to come, and so does an unknown option, for find_link_inputs() to report.
 */
void take_linker_words(struct command *command)
{
	struct strings *words = &command->linker_words, left = {};
	size_t i;

	for (i = 0; i < words->count; i++) {
		const char *word = words->items[i];

		if (!strcmp(word, "--whole-archive") || !strcmp(word, "--no-whole-archive"))
			command->whole = !starts_with(word, "--no");
		else if (!strcmp(word, "--gc-sections") || !strcmp(word, "--no-gc-sections"))
			command->options->ignores_unused = !starts_with(word, "--no");
		else if (matches(word, without_effect_with_value) && i + 1 < words->count)
			i++;
		else if (starts_with(word, "-l") && word[2])
			push(&command->inputs,
			     (struct input){ word + 2, INPUT_LIBRARY, command->whole });
		else if (starts_with(word, "-L") && word[2])
			push(&command->library_path, word + 2);
		else if (*word && *word != '-')
			push(&command->inputs,
			     (struct input){ word, INPUT_OBJECT, command->whole });
		else if (*word && !matches(word, without_effect))
			break;
	}
	while (i < words->count)
		push(&left, words->items[i++]);
	*words = left;
}

/* The task library's own directory comes first, so that -lm never finds the system's. */
static const char *find_library(const struct command *command, const char *name)
{
	const char *file = *name == ':' ? name + 1 : format("lib%s.a", name);
	const char *path = format("%s/lib/%s", command->options->library, file);

	if (!access(path, F_OK))
		return path;
	for_each(directory, &command->library_path) {
		path = format("%s/%s", *directory, file);
		if (!access(path, F_OK))
			return path;
	}
	die("cannot find -l%s: build %s with 'kgmp cc', and name its directory with -L; or call the system's library by KGMP_IMPORT",
	    name, file);
}

void find_link_inputs(struct command *command)
{
	struct options *options = command->options;

	if (command->linker_words.count)
		die("the linker option %s %s", command->linker_words.items[0],
		    matches(command->linker_words.items[0], without_effect_with_value) ?
			    "needs a value" :
			    "does not apply to an image: leave it out");
	for_each(input, &command->inputs) {
		const char *path = input->kind == INPUT_LIBRARY ?
					   find_library(command, input->name) :
					   input->name;

		if (input->kind != INPUT_C && access(path, R_OK))
			die("cannot read %s: %m", path);
		if (input->kind != INPUT_C && !is_compiled(path))
			die("%s is neither an object nor an archive: if it is C, put -x c before it",
			    path);
		push(&options->sources, path);
		if (input->whole)
			push(&options->whole_archives, path);
	}
}
