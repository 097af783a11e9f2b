// SPDX-License-Identifier: MIT
/* "kgmp build --native": the sources and userlib/native as an ordinary executable. */
#include "cc.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/mman.h>

static void push_words(struct strings *arguments, const char *const *words)
{
	while (*words)
		push(arguments, *words++);
}

#define PUSH_WORDS(arguments, ...) push_words(arguments, (const char *[]){ __VA_ARGS__, NULL })

static int is_c_file(const struct dirent *entry)
{
	return !fnmatch("*.c", entry->d_name, 0);
}

static void push_c_files(struct strings *arguments, const char *directory)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, is_c_file, alphasort);

	if (count < 0)
		die("cannot read %s (%m): build or install kgmp again", directory);
	for (int i = 0; i < count; i++)
		push(arguments, format("%s/%s", directory, entries[i]->d_name));
}

/* Compiles the runtime, with the user's sanitizers, into an object in memory. Returns its path. */
static const char *compile_shim(const struct options *options, const char *shim)
{
	int fd = memfd_create("kgmp-native", 0);
	const char *object = format("/proc/self/fd/%d", fd);
	struct strings arguments = {};

	if (fd < 0)
		die("cannot make a temporary file: %m");
	PUSH_WORDS(&arguments, "-r", "-fno-sanitize-link-runtime", "-std=gnu11", "-D_GNU_SOURCE",
		   "-g", "-fPIC", "-I", format("%s/include", shim), "-o", object);
	for_each(flag, &options->clang_flags)
		if (starts_with(*flag, "-fsanitize") || starts_with(*flag, "-fno-sanitize"))
			push(&arguments, *flag);
	if (options->check_heap)
		PUSH_WORDS(&arguments, "-fsanitize=address", "-DKGMP_CHECK_HEAP");
	push_c_files(&arguments, shim);
	push_c_files(&arguments, format("%s/shared", shim));
	run_clang(&arguments, NULL);
	return object;
}

void build_native(const struct options *options)
{
	const char *shim = format("%s/native", options->library);
	struct strings arguments = {};
	const char *imports;

	/* char and floating point behave as a task's, and kgmp_function() finds names by dlsym(). */
	PUSH_WORDS(&arguments, "-g", "-pthread", "-fsigned-char", "-ffp-contract=off", "-rdynamic",
		   "-isystem", format("%s/include", shim), format("@%s/link.args", shim));
	for_each(flag, &options->clang_flags)
		push(&arguments, *flag);
	if (options->check_heap)
		push(&arguments, "-fsanitize=address");
	imports = make_native_imports(options, &arguments);
	PUSH_WORDS(&arguments, "-x", "assembler", imports, "-x", "c");
	for_each(source, &options->sources)
		push(&arguments, *source);
	PUSH_WORDS(&arguments, "-x", "none", compile_shim(options, shim),
		   format("%s/libtls.a", shim), "-lm", "-o", options->output);
	run_clang(&arguments, NULL);
}
