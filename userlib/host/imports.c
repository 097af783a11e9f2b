// SPDX-License-Identifier: MIT
/* Reads an image's imports at the load, and later makes the calls. */
#include <stdlib.h>
#include <string.h>

#include "bind.h"
#include "hostcall/hostcall.h"

/*
 * On x86-64 and arm64, integers and floats go in separate registers, each kind in order, and a
 * function ignores those that it does not take. The ellipsis suits a variadic function too.
 */
typedef uint64_t integer_function(uint64_t, ...);
typedef double floating_function(uint64_t, ...);

static uint64_t call_function(void *function, const uint64_t *ints, const double *floats,
			      bool gives_float)
{
	uint64_t bits;
	double number;

	if (!gives_float)
		return ((integer_function *)function)(ints[0], ints[1], ints[2], ints[3], ints[4],
						      ints[5], floats[0], floats[1], floats[2],
						      floats[3], floats[4], floats[5]);
	number = ((floating_function *)function)(ints[0], ints[1], ints[2], ints[3], ints[4],
						 ints[5], floats[0], floats[1], floats[2],
						 floats[3], floats[4], floats[5]);
	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

static int compare_names(const void *a, const void *b)
{
	uintptr_t left = (uintptr_t)((const struct kgmp_import *)a)->name;
	uintptr_t right = (uintptr_t)((const struct kgmp_import *)b)->name;

	return (left > right) - (left < right);
}

static bool is_import(const struct kgmp_image *image, uint32_t global)
{
	return !strncmp(image->strings + image->globals[global].name, KGMP_IMPORT_PREFIX,
			strlen(KGMP_IMPORT_PREFIX));
}

/* The global's text, or NULL if it has no end. */
static const char *text_of(const struct kgmp_image *image, uint32_t global)
{
	uint32_t size = kgmp_image_count(image, KGMP_SECTION_DATA);
	uint32_t offset = image->globals[global].offset;

	if (offset >= size || !memchr(image->data + offset, 0, size - offset))
		return NULL;
	return (const char *)image->data + offset;
}

int imports_bind(struct kgmp *rt, const struct kgmp_options *options)
{
	uint32_t globals = kgmp_image_count(&rt->image, KGMP_SECTION_GLOBALS);
	const struct log log = { options->log, options->log_size };
	struct imports *imports = &rt->imports;
	size_t count = 0;

	for (uint32_t i = 0; i < globals; i++)
		count += is_import(&rt->image, i);
	imports->bound = calloc(count + 1, sizeof(*imports->bound));
	if (!imports->bound)
		return log_line(&log, -ENOMEM, "out of memory");
	for (uint32_t i = 0; i < globals; i++) {
		if (!is_import(&rt->image, i))
			continue;
		imports->bound[imports->count].name = text_of(&rt->image, i);
		if (!imports->bound[imports->count++].name)
			return log_line(&log, -ENOEXEC,
					"the image is damaged: copy or build it again");
	}
	qsort(imports->bound, count, sizeof(*imports->bound), compare_names);
	return __kgmp_bind(imports->bound, options);
}

void imports_free(struct imports *imports)
{
	free(imports->bound);
}

/* Goes by where the name lies, not by what the arena holds there: a task can change that. */
static const struct kgmp_import *find_import(const struct hostcall *call)
{
	const struct kgmp *rt = call->rt;
	uint64_t offset = (uint64_t)call->args[0] - rt->arena.start;
	const struct kgmp_import key = { (const char *)((uintptr_t)rt->image.data + offset), NULL };

	return bsearch(&key, rt->imports.bound, rt->imports.count, sizeof(key), compare_names);
}

/* So that a crowd in one slow function leaves threads for the others. */
uint64_t import_kind(const struct hostcall *call)
{
	const struct kgmp_import *import = find_import(call);

	return import ? (uintptr_t)import->function : KIND_WAIT;
}

long serve_import(const struct hostcall *call)
{
	const struct kgmp_import *import = find_import(call);
	struct kgmp_host_import *frame = hostcall_pointer(call, 1);
	uint64_t ints[KGMP_HOST_IMPORT_ARGS] = {}, *next_int = ints;
	double floats[KGMP_HOST_IMPORT_ARGS] = {}, *next_float = floats;
	long floating = call->args[2];

	if (!import)
		return -ENOENT;
	for (int i = 0; i < KGMP_HOST_IMPORT_ARGS; i++)
		memcpy(floating >> i & 1 ? (void *)next_float++ : (void *)next_int++,
		       &frame->args[i], sizeof(frame->args[i]));
	errno = frame->error;
	frame->result = call_function(import->function, ints, floats,
				      floating & KGMP_HOST_IMPORT_FLOAT_RESULT);
	frame->error = errno;
	return 0;
}
