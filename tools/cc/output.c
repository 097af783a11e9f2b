// SPDX-License-Identifier: MIT
/* Putting the image together, and writing it as a file or as a C array. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program.h"

#define BYTES_PER_LINE 16

struct interned {
	const char *text;
	uint32_t offset;
};

static int compare_interned(const void *a, const void *b)
{
	return strcmp(((const struct interned *)a)->text, ((const struct interned *)b)->text);
}

/* The offset of @text in the image's strings. */
uint32_t intern(struct program *program, const char *text)
{
	static void *known;
	struct interned key = { .text = text }, *entry;
	struct interned **found = tfind(&key, &known, compare_interned);

	if (found)
		return (*found)->offset;
	entry = allocate(1, sizeof(*entry));
	*entry = (struct interned){ format("%s", text), program->strings.count };
	append(&program->strings, text, strlen(text) + 1);
	tsearch(entry, &known, compare_interned);
	return entry->offset;
}

static struct kgmp_image_section add_section(struct bytes *image, const void *items, size_t count,
					     size_t size)
{
	size_t offset = round_up(image->count, 8);

	append(image, NULL, offset - image->count);
	append(image, items, count * size);
	return (struct kgmp_image_section){ offset, count };
}

#define SECTION(image, vector) \
	add_section(image, (vector).items, (vector).count, sizeof(*(vector).items))

static void build_image(struct program *program, struct bytes *image)
{
	bool is_sharded = program->shards.count > 1;
	struct kgmp_image_header header = {
		.version = is_sharded ? KGMP_IMAGE_VERSION : KGMP_IMAGE_VERSION_WHOLE,
		.step_version = KGMP_STEP_VERSION,
		.first_stack = program->options->first_stack,
		.globals_size = program->globals_size,
		.arena_pc = program->shards.items[0].arena_pc,
		.directory = intern(program, get_current_dir_name() ?: ""),
	};

	memcpy(header.magic, KGMP_IMAGE_MAGIC, sizeof(header.magic));
	append(image, NULL, is_sharded ? sizeof(struct kgmp_sharded_header) : sizeof(header));
	header.sections[KGMP_SECTION_CODE] = SECTION(image, program->code);
	header.sections[KGMP_SECTION_DATA] = SECTION(image, program->data);
	header.sections[KGMP_SECTION_CODE_RELOCS] = SECTION(image, program->code_relocs);
	header.sections[KGMP_SECTION_DATA_RELOCS] = SECTION(image, program->data_relocs);
	header.sections[KGMP_SECTION_FUNCTIONS] = SECTION(image, program->functions);
	header.sections[KGMP_SECTION_GLOBALS] = SECTION(image, program->globals);
	header.sections[KGMP_SECTION_LINES] = SECTION(image, program->lines);
	header.sections[KGMP_SECTION_PLACES] = SECTION(image, program->places);
	header.sections[KGMP_SECTION_STRINGS] = SECTION(image, program->strings);
	if (is_sharded) {
		struct kgmp_image_section shards = SECTION(image, program->shards);

		((struct kgmp_sharded_header *)image->items)->shards = shards;
	}
	header.size = image->count;
	memcpy(image->items, &header, sizeof(header));
}

static void write_array(FILE *file, const char *name, const struct bytes *image)
{
	fprintf(file, "/* Made by kgmp build --embed. Pass it and its sizeof to kgmp_load(). */\n");
	fprintf(file, "static const unsigned char %s[%zu] = {", name, image->count);
	for (size_t i = 0; i < image->count; i++)
		fprintf(file, "%s%u,", i % BYTES_PER_LINE ? " " : "\n\t",
			(unsigned char)image->items[i]);
	fputs("\n};\n", file);
}

void write_image(struct program *program)
{
	const struct options *options = program->options;
	bool to_stdout = !strcmp(options->output, "-");
	struct bytes image = {};
	FILE *file;

	build_image(program, &image);
	file = to_stdout ? stdout : fopen(options->output, "we");
	if (!file)
		die("cannot write %s: %m", options->output);
	if (options->embed)
		write_array(file, options->embed, &image);
	else
		fwrite(image.items, 1, image.count, file);
	if (fflush(file) || ferror(file) || fclose(file))
		die("cannot write %s: %m", options->output);
	free(image.items);
}
