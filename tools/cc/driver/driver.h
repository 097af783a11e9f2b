/* SPDX-License-Identifier: MIT */
/* "kgmp cc", which takes a C compiler's command line. */
#ifndef KGMP_CC_DRIVER_H
#define KGMP_CC_DRIVER_H

#include "cc.h"

/* Where the work stops. Of several on one command line, the last in this list wins. */
enum stage {
	STAGE_IMAGE,
	STAGE_OBJECT, /* -c */
	STAGE_TEXT, /* -S */
	STAGE_FRONT_END, /* -E, -M, -fsyntax-only and the like, which clang does alone */
};

struct input {
	const char *name;
	enum {
		INPUT_C,
		INPUT_OBJECT, /* or an archive */
		INPUT_LIBRARY, /* the name after -l */
	} kind;
	bool whole; /* it follows --whole-archive */
};

struct command {
	struct options *options;
	enum stage stage;
	DECLARE_VECTOR(inputs, struct input);
	struct strings library_path;
	struct strings linker_words; /* of -Wl and -Xlinker, that have yet to be understood */
	const char *question; /* such as --version, which needs no input */
	bool all_is_c; /* after -x c */
	bool whole; /* after --whole-archive */
};

/* response.c */
void expand_responses(struct strings *words, const char *word, unsigned int depth);

/* command.c */
void parse_command(struct command *command, const struct strings *words);
bool matches(const char *word, const char *const *patterns);

/* linker.c */
void take_linker_words(struct command *command);
void find_link_inputs(struct command *command);

#endif
