// SPDX-License-Identifier: MIT
/* Sorting a C compiler's arguments into clang's, the linker's, kgmp's own, and the inputs. */
#include <fnmatch.h>
#include <string.h>

#include "driver.h"

/* clang's options whose value can be the next word. */
static const char *const with_value[] = {
	"-[DUB]",    "-M[FJQT]",   "-include", "-imacros",	 "-isystem",
	"-iquote",   "-idirafter", "-Xclang",  "-Xpreprocessor", "--param",
	"-isysroot", "--sysroot",  "-iprefix", "-iwithprefix",	 NULL,
};

/* An image is always static, has line numbers and is optimized whole, so these change nothing. */
static const char *const without_effect[] = {
	"-g*",
	"-pipe",
	"-s",
	"-static",
	"-static-*",
	"-pie",
	"-no-pie",
	"-rdynamic",
	"-m64",
	"-mtune=*",
	"-mno-*",
	"-f[pP][iI][cCeE]",
	"-flto",
	"-flto=*",
	"-fuse-ld=*",
	"-Wa,--noexecstack",
	"-fcf-protection*",
	NULL,
};

/* Options with which clang does all the work, and writes no object. */
static const char *const front_end_only[] = {
	"-E", "-M", "-MM", "-fsyntax-only", "--analyze", "-emit-ast", "-###", NULL,
};

static const char *const questions[] = {
	"--version", "-dumpversion", "-dumpmachine", "-print-*", "--print-*", NULL,
};

static const struct {
	const char *pattern, *why;
} refused[] = {
	{ "-shared", "tasks have no shared libraries: build a static one" },
	{ "-r", "objects cannot be merged: put them into an archive, with ar" },
	{ "-nostdlib", "every image needs the task library: leave the option out" },
	{ "-nostartfiles", "every image needs the task library: leave the option out" },
	{ "--native", "use the system's compiler, or 'kgmp build --native'" },
	{ "-m*", "tasks are BPF code, for no particular processor: leave the option out" },
	{ "-target", "tasks are BPF code, for no particular processor: leave the option out" },
	{ "--target=*", "tasks are BPF code, for no particular processor: leave the option out" },
	{ "-pg", "use 'kgmp profile', which needs no option" },
	{ "--coverage", "measure coverage with the system's compiler" },
};

static const char *const c_files[] = { "*.[chi]", "-", NULL };
static const char *const assembly_files[] = { "*.[sS]", "*.asm", NULL };
static const char *const other_languages[] = { "*.cc", "*.cpp", "*.cxx", "*.c++", "*.[Cm]", NULL };

struct cursor {
	const char *const *word, *const *end;
};

bool matches(const char *word, const char *const *patterns)
{
	while (*patterns)
		if (!fnmatch(*patterns++, word, 0))
			return true;
	return false;
}

/* The value of an option of @length characters: the rest of the current word, or the next word. */
static const char *take_value(struct cursor *at, size_t length)
{
	if ((*at->word)[length])
		return *at->word + length;
	if (at->word + 1 == at->end)
		die("%s needs a value", *at->word);
	return *++at->word;
}

static void take_file(struct command *command, const char *name)
{
	bool is_c = command->all_is_c || matches(name, c_files);

	if (!is_c && matches(name, assembly_files))
		die("%s: tasks cannot use assembly: configure the program to use its C version",
		    name);
	if (!is_c && matches(name, other_languages))
		die("%s: tasks are written in C, and in no other language", name);
	push(&command->inputs,
	     (struct input){ name, is_c ? INPUT_C : INPUT_OBJECT, command->whole });
}

static void take_language(struct command *command, const char *language)
{
	command->all_is_c = !strcmp(language, "c");
	if (!command->all_is_c && strcmp(language, "none") != 0)
		die("-x %s: tasks are written in C, and in no other language", language);
}

static void stop_at(struct command *command, enum stage stage)
{
	if (stage > command->stage)
		command->stage = stage;
}

/* Takes an option that has one letter and a value. Returns false for any other word. */
static bool take_letter(struct command *command, struct cursor *at)
{
	switch ((*at->word)[1]) {
	case 'o':
		command->options->output = take_value(at, 2);
		return true;
	case 'I':
		add_include_directory(command->options, take_value(at, 2));
		return true;
	case 'L':
		push(&command->library_path, take_value(at, 2));
		return true;
	case 'l':
		push(&command->inputs,
		     (struct input){ take_value(at, 2), INPUT_LIBRARY, command->whole });
		return true;
	case 'x':
		take_language(command, take_value(at, 2));
		return true;
	case 'z':
		/* The keywords of -z are all about ELF, which an image is not. */
		take_value(at, 2);
		return true;
	default:
		return false;
	}
}

static void take_clang_option(struct command *command, struct cursor *at)
{
	const char *word = *at->word;

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		if (!fnmatch(refused[i].pattern, word, 0))
			die("%s: %s", word, refused[i].why);
	if (matches(word, front_end_only))
		stop_at(command, STAGE_FRONT_END);
	if (!strcmp(word, "-v"))
		command->options->verbose = true;
	if (starts_with(word, "--") && take_image_option(command->options, word))
		return;
	push(&command->options->clang_flags, word);
	if (matches(word, with_value))
		push(&command->options->clang_flags, take_value(at, strlen(word)));
}

static void take_word(struct command *command, struct cursor *at)
{
	const char *word = *at->word;

	if (*word != '-' || !word[1]) {
		take_file(command, word);
	} else if (!strcmp(word, "-c")) {
		stop_at(command, STAGE_OBJECT);
	} else if (!strcmp(word, "-S")) {
		stop_at(command, STAGE_TEXT);
	} else if (!strcmp(word, "-pthread")) {
		push(&command->options->clang_flags, "-D_REENTRANT");
	} else if (!strcmp(word, "-Xlinker")) {
		push(&command->linker_words, take_value(at, strlen(word)));
		take_linker_words(command);
	} else if (starts_with(word, "-Wl,")) {
		for (char *rest = format("%s", word + strlen("-Wl,")); rest;)
			push(&command->linker_words, strsep(&rest, ","));
		take_linker_words(command);
	} else if (!strcmp(word, "--help") || !strcmp(word, "-h") || matches(word, questions)) {
		command->question = word;
	} else if (!matches(word, without_effect) && !take_letter(command, at)) {
		take_clang_option(command, at);
	}
}

void parse_command(struct command *command, const struct strings *words)
{
	for (struct cursor at = { words->items, words->items + words->count }; at.word < at.end;
	     at.word++)
		take_word(command, &at);
}
