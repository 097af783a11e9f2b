// SPDX-License-Identifier: MIT
/*
 * Checking, linking and searching an image. Every offset and index is checked
 * once, when the image is opened. The code itself is the verifier's business.
 */
#include "image.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LOAD_64 (BPF_LD | BPF_IMM | BPF_DW)

static const size_t element_size[KGMP_SECTION_COUNT] = {
	[KGMP_SECTION_CODE] = sizeof(struct bpf_insn),
	[KGMP_SECTION_DATA] = 1,
	[KGMP_SECTION_CODE_RELOCS] = sizeof(uint32_t),
	[KGMP_SECTION_DATA_RELOCS] = sizeof(uint32_t),
	[KGMP_SECTION_FUNCTIONS] = sizeof(struct kgmp_image_function),
	[KGMP_SECTION_GLOBALS] = sizeof(struct kgmp_image_global),
	[KGMP_SECTION_LINES] = sizeof(struct kgmp_image_line),
	[KGMP_SECTION_PLACES] = sizeof(struct kgmp_image_place),
	[KGMP_SECTION_STRINGS] = 1,
};

static bool section_fits(const struct kgmp_image_header *header, struct kgmp_image_section section,
			 size_t element)
{
	size_t header_size = header->version == KGMP_IMAGE_VERSION_WHOLE ?
				     sizeof(*header) :
				     sizeof(struct kgmp_sharded_header);

	return !(section.offset % 8) && section.offset >= header_size &&
	       section.offset + (uint64_t)section.count * element <= header->size;
}

static bool sections_fit(const struct kgmp_image_header *header)
{
	for (int i = 0; i < KGMP_SECTION_COUNT; i++)
		if (!section_fits(header, header->sections[i], element_size[i]))
			return false;
	return true;
}

static const void *section_start(const struct kgmp_image *image, enum kgmp_section section)
{
	return (const char *)image->header + image->header->sections[section].offset;
}

static void find_sections(struct kgmp_image *image)
{
	image->code = section_start(image, KGMP_SECTION_CODE);
	image->data = section_start(image, KGMP_SECTION_DATA);
	image->code_relocs = section_start(image, KGMP_SECTION_CODE_RELOCS);
	image->data_relocs = section_start(image, KGMP_SECTION_DATA_RELOCS);
	image->functions = section_start(image, KGMP_SECTION_FUNCTIONS);
	image->globals = section_start(image, KGMP_SECTION_GLOBALS);
	image->lines = section_start(image, KGMP_SECTION_LINES);
	image->places = section_start(image, KGMP_SECTION_PLACES);
	image->strings = section_start(image, KGMP_SECTION_STRINGS);
}

/* The other sections lie after the longer header, so the image is known to hold that. */
static bool find_shards(struct kgmp_image *image)
{
	struct kgmp_image_section section;

	image->nr_shards = 1;
	if (image->header->version == KGMP_IMAGE_VERSION_WHOLE)
		return true;
	section = ((const struct kgmp_sharded_header *)image->header)->shards;
	if (!section.count || section.count > KGMP_SHARDS_MAX ||
	    !section_fits(image->header, section, sizeof(*image->shards)))
		return false;
	image->shards = (const void *)((const char *)image->header + section.offset);
	image->nr_shards = section.count;
	return true;
}

struct kgmp_image_shard kgmp_image_shard(const struct kgmp_image *image, uint32_t number)
{
	if (image->shards)
		return image->shards[number];
	return (struct kgmp_image_shard){ .count = kgmp_image_count(image, KGMP_SECTION_CODE),
					  .arena_pc = image->header->arena_pc };
}

const struct bpf_insn *kgmp_image_instruction(const struct kgmp_image *image, uint32_t pc)
{
	struct kgmp_image_shard shard;

	if (kgmp_pc_shard(pc) >= image->nr_shards)
		return NULL;
	shard = kgmp_image_shard(image, kgmp_pc_shard(pc));
	return kgmp_pc_index(pc) < shard.count ? &image->code[shard.start + kgmp_pc_index(pc)] :
						 NULL;
}

static bool is_string(const struct kgmp_image *image, uint32_t offset)
{
	return offset < kgmp_image_count(image, KGMP_SECTION_STRINGS);
}

static bool is_load_64(const struct kgmp_image *image, uint32_t pc)
{
	const struct bpf_insn *insn = kgmp_image_instruction(image, pc);

	return insn && insn->code == LOAD_64 && kgmp_image_instruction(image, pc + 1);
}

/* No shard fills its range of PCs, so the PC after an instruction is never in the next. */
static bool shards_are_valid(const struct kgmp_image *image)
{
	uint32_t end = 0;

	for (uint32_t i = 0; i < image->nr_shards; i++) {
		struct kgmp_image_shard shard = kgmp_image_shard(image, i);

		if (shard.start != end || shard.count >= kgmp_first_pc(1))
			return false;
		end += shard.count;
		if (end > kgmp_image_count(image, KGMP_SECTION_CODE) ||
		    kgmp_pc_shard(shard.arena_pc) != i || !is_load_64(image, shard.arena_pc))
			return false;
	}
	return end == kgmp_image_count(image, KGMP_SECTION_CODE);
}

static bool header_is_valid(const struct kgmp_image *image)
{
	const struct kgmp_image_header *header = image->header;

	return is_string(image, header->directory) &&
	       !image->strings[kgmp_image_count(image, KGMP_SECTION_STRINGS) - 1] &&
	       header->arena_pc == kgmp_image_shard(image, 0).arena_pc && header->globals_size &&
	       header->globals_size >= kgmp_image_count(image, KGMP_SECTION_DATA);
}

static bool relocs_are_valid(const struct kgmp_image *image)
{
	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_CODE_RELOCS); i++)
		if (!is_load_64(image, image->code_relocs[i]))
			return false;
	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_DATA_RELOCS); i++)
		if (image->data_relocs[i] + 8ULL > kgmp_image_count(image, KGMP_SECTION_DATA))
			return false;
	return true;
}

static bool symbols_are_valid(const struct kgmp_image *image)
{
	uint32_t pc = 0;

	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_FUNCTIONS); i++) {
		const struct kgmp_image_function *function = &image->functions[i];

		if (!is_string(image, function->name) || function->start < pc ||
		    function->end < function->start || !function->frame_size ||
		    kgmp_pc_shard(function->start) != kgmp_pc_shard(function->end) ||
		    !kgmp_image_instruction(image, function->end))
			return false;
		pc = function->end;
	}
	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_GLOBALS); i++)
		if (!is_string(image, image->globals[i].name) ||
		    image->globals[i].offset > image->header->globals_size)
			return false;
	return true;
}

static bool lines_are_valid(const struct kgmp_image *image)
{
	uint32_t places = kgmp_image_count(image, KGMP_SECTION_PLACES);

	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_LINES); i++)
		if (image->lines[i].place >= places ||
		    !kgmp_image_instruction(image, image->lines[i].pc) ||
		    (i && image->lines[i].pc <= image->lines[i - 1].pc))
			return false;
	for (uint32_t i = 0; i < places; i++) {
		const struct kgmp_image_place *place = &image->places[i];

		if (!is_string(image, place->function) || !is_string(image, place->file) ||
		    (place->inlined_at && place->inlined_at >= i))
			return false;
	}
	return places;
}

static int refuse(const char **why, int err, const char *text)
{
	*why = text;
	return err;
}

/* A later version may change all that follows the version field, so that is looked at first. */
static int read_header(struct kgmp_image_header *header, const void *bytes, size_t size,
		       const char **why)
{
	size_t magic_size = size < sizeof(header->magic) ? size : sizeof(header->magic);

	if (size)
		memcpy(header, bytes, size < sizeof(*header) ? size : sizeof(*header));
	if (!size || memcmp(header->magic, KGMP_IMAGE_MAGIC, magic_size) != 0)
		return refuse(why, -ENOEXEC, "not a kgmp image: make one with 'kgmp build'");
	if (header->version > KGMP_IMAGE_VERSION || (header->version && header->flags))
		return refuse(
			why, -EPROTONOSUPPORT,
			"the image is from a newer kgmp: upgrade kgmp, or build the image again");
	if (size < sizeof(*header) || size < header->size)
		return refuse(why, -ENOEXEC, "the image is truncated: copy or build it again");
	return 0;
}

int kgmp_image_open(struct kgmp_image *image, const void *bytes, size_t size, const char **why)
{
	static const char damaged[] = "the image is damaged: copy or build it again";
	struct kgmp_image_header header = {};
	int err = read_header(&header, bytes, size, why);

	*image = (struct kgmp_image){};
	if (err)
		return err;
	if (!header.version || !sections_fit(&header))
		return refuse(why, -ENOEXEC, damaged);

	image->header = malloc(header.size);
	if (!image->header)
		return refuse(why, -ENOMEM, "no memory for the image");
	memcpy(image->header, bytes, header.size);
	/* The bytes may be a mapped file that changes: keep the header that was checked. */
	*image->header = header;
	find_sections(image);
	if (find_shards(image) && shards_are_valid(image) && header_is_valid(image) &&
	    relocs_are_valid(image) && symbols_are_valid(image) && lines_are_valid(image))
		return 0;
	kgmp_image_close(image);
	return refuse(why, -ENOEXEC, damaged);
}

void kgmp_image_close(struct kgmp_image *image)
{
	free(image->header);
	*image = (struct kgmp_image){};
}

static size_t code_index(const struct kgmp_image *image, uint32_t pc)
{
	return kgmp_image_instruction(image, pc) - image->code;
}

/* Stored addresses suppose an arena at KGMP_ARENA_GUARD, so only their upper halves change. */
struct bpf_insn *kgmp_image_link_code(const struct kgmp_image *image, uint64_t arena, int arena_fd)
{
	size_t size = kgmp_image_count(image, KGMP_SECTION_CODE) * sizeof(struct bpf_insn);
	struct bpf_insn *code = malloc(size);

	if (!code)
		return NULL;
	memcpy(code, image->code, size);
	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_CODE_RELOCS); i++) {
		struct bpf_insn *upper = &code[code_index(image, image->code_relocs[i]) + 1];

		upper->imm = (int32_t)((uint32_t)upper->imm + (uint32_t)(arena >> 32));
	}
	for (uint32_t i = 0; i < image->nr_shards; i++)
		code[code_index(image, kgmp_image_shard(image, i).arena_pc)].imm = arena_fd;
	return code;
}

void kgmp_image_link_data(const struct kgmp_image *image, uint64_t arena, void *memory)
{
	memcpy(memory, image->data, kgmp_image_count(image, KGMP_SECTION_DATA));
	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_DATA_RELOCS); i++) {
		char *field = (char *)memory + image->data_relocs[i];
		uint64_t address;

		memcpy(&address, field, sizeof(address));
		address += arena - KGMP_ARENA_GUARD;
		memcpy(field, &address, sizeof(address));
	}
}

long kgmp_image_function(const struct kgmp_image *image, const char *name)
{
	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_FUNCTIONS); i++) {
		const struct kgmp_image_function *function = &image->functions[i];

		if (function->flags & KGMP_FUNCTION_PUBLIC &&
		    !strcmp(image->strings + function->name, name))
			return function->number;
	}
	return -ENOENT;
}

long kgmp_image_global(const struct kgmp_image *image, const char *name)
{
	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_GLOBALS); i++)
		if (!strcmp(image->strings + image->globals[i].name, name))
			return image->globals[i].offset;
	return -ENOENT;
}

const struct kgmp_image_function *kgmp_image_function_numbered(const struct kgmp_image *image,
							       uint32_t number)
{
	for (uint32_t i = 0; number && i < kgmp_image_count(image, KGMP_SECTION_FUNCTIONS); i++)
		if (image->functions[i].number == number)
			return &image->functions[i];
	return NULL;
}

const char *kgmp_image_function_name(const struct kgmp_image *image, uint32_t number)
{
	const struct kgmp_image_function *function = kgmp_image_function_numbered(image, number);

	return function ? image->strings + function->name : NULL;
}

static int compare_pc_to_function(const void *key, const void *element)
{
	const struct kgmp_image_function *function = element;
	uint32_t pc = *(const uint32_t *)key;

	return pc < function->start ? -1 : pc >= function->end;
}

const struct kgmp_image_function *kgmp_image_function_at(const struct kgmp_image *image,
							 uint32_t pc)
{
	return bsearch(&pc, image->functions, kgmp_image_count(image, KGMP_SECTION_FUNCTIONS),
		       sizeof(*image->functions), compare_pc_to_function);
}

uint32_t kgmp_image_place_at(const struct kgmp_image *image, uint32_t pc)
{
	uint32_t low = 0, high = kgmp_image_count(image, KGMP_SECTION_LINES);

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (image->lines[middle].pc <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? image->lines[low - 1].place : 0;
}
