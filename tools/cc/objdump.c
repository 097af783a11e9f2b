// SPDX-License-Identifier: MIT
/* "kgmp objdump": an image's code, under the source lines that it came from. */
#include <ctype.h>
#include <image.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/insn.h"
#include "cc.h"

#define CONTEXT 16 /* instructions on each side of a PC */
#define NO_PC UINT32_MAX

struct source {
	uint32_t name;
	struct strings lines;
};

struct listing {
	struct kgmp_image image;
	LLVMDisasmContextRef disassembler;
	DECLARE_VECTOR(sources, struct source);
	uint32_t marked;
};

static const char *string_at(const struct listing *listing, uint32_t offset)
{
	return printable(listing->image.strings + offset);
}

/* A file that has moved or gone has no lines. */
static struct strings read_lines(const struct kgmp_image *image, const char *name)
{
	const char *directory = image->strings + image->header->directory;
	const char *path = *name == '/' ? name : format("%s/%s", directory, name);
	struct strings lines = {};
	struct bytes text = {};
	char *rest;

	if (!is_regular_file(path) || !read_file(path, &text))
		return lines;
	rest = skip_byte_order_mark(text.items);
	while (rest) {
		char *line = strsep(&rest, "\n");

		line[strcspn(line, "\r")] = 0;
		push(&lines, line + strspn(line, " \t"));
	}
	return lines;
}

static const struct strings *lines_of(struct listing *listing, uint32_t name)
{
	const struct kgmp_image *image = &listing->image;
	size_t index;

	for_each(source, &listing->sources)
		if (source->name == name)
			return &source->lines;
	index = push(&listing->sources,
		     (struct source){ name, read_lines(image, image->strings + name) });
	return &listing->sources.items[index].lines;
}

static void print_place(struct listing *listing, const struct kgmp_image_place *place)
{
	const struct strings *lines = lines_of(listing, place->file);

	printf("; %s:%u", string_at(listing, place->file), place->line);
	if (place->inlined_at)
		printf(" (%s, inlined)", string_at(listing, place->function));
	if (place->line && place->line <= lines->count)
		printf(": %s", printable(lines->items[place->line - 1]));
	putchar('\n');
}

/* The PC after the last instruction of a shard. */
static uint32_t end_of_shard(const struct kgmp_image *image, uint32_t shard)
{
	return kgmp_first_pc(shard) + kgmp_image_shard(image, shard).count;
}

/* Returns how many slots it takes. */
static uint32_t print_instruction(const struct listing *listing, uint32_t pc)
{
	const struct kgmp_image *image = &listing->image;
	size_t left = (end_of_shard(image, kgmp_pc_shard(pc)) - pc) * sizeof(struct bpf_insn);
	const struct bpf_insn *code = kgmp_image_instruction(image, pc);
	struct bpf_insn insn = *code;
	char text[128];
	size_t size = LLVMDisasmInstruction(listing->disassembler, (uint8_t *)code, left, 0, text,
					    sizeof(text));

	printf("%s %6u  %s", pc == listing->marked ? "=>" : "  ", pc,
	       size ? text + strspn(text, "\t") : "(not an instruction)");
	if (size && is_jump(insn)) {
		uint32_t target = pc + 1 + jump_distance(insn);
		const struct kgmp_image_function *function = kgmp_image_function_at(image, target);

		printf("  <%u", target);
		if (function && function != kgmp_image_function_at(image, pc))
			printf(" in %s", string_at(listing, function->name));
		putchar('>');
	}
	putchar('\n');
	return size > sizeof(insn) ? 2 : 1;
}

static void print_range(struct listing *listing, uint32_t start, uint32_t end)
{
	const struct kgmp_image *image = &listing->image;
	const struct kgmp_image_function *function = NULL;
	uint32_t place = 0;

	if (kgmp_pc_index(start) && kgmp_image_instruction(image, start - 1)->code == CODE_LOAD_64)
		start--;
	for (uint32_t pc = start; pc < end; pc += print_instruction(listing, pc)) {
		const struct kgmp_image_function *here = kgmp_image_function_at(image, pc);
		uint32_t last_place = place;

		if (pc == start || here != function)
			printf("%s%s:\n", pc == start ? "" : "\n",
			       here ? string_at(listing, here->name) : "(shared code)");
		function = here;
		place = kgmp_image_place_at(image, pc);
		if (place && place != last_place)
			print_place(listing, &image->places[place]);
	}
}

static void print_around(struct listing *listing, const char *text)
{
	const struct kgmp_image *image = &listing->image;
	const struct kgmp_image_function *function;
	uint32_t start, end;
	char *rest;
	unsigned long pc = strtoul(text, &rest, starts_with(text, "0x") ? 16 : 10);

	if (*rest || pc > UINT32_MAX || !kgmp_image_instruction(image, pc))
		die("%s is no PC in this image, whose PCs are %s0 to %u", text,
		    image->nr_shards > 1 ? "some of " : "",
		    end_of_shard(image, image->nr_shards - 1) - 1);
	function = kgmp_image_function_at(image, pc);
	start = function ? function->start : kgmp_first_pc(kgmp_pc_shard(pc));
	end = function ? function->end : end_of_shard(image, kgmp_pc_shard(pc));
	listing->marked = pc;
	print_range(listing, pc - start > CONTEXT ? pc - CONTEXT : start,
		    end - pc > CONTEXT ? pc + CONTEXT + 1 : end);
}

static void print_named(struct listing *listing, const char *name)
{
	const struct kgmp_image *image = &listing->image;
	bool found = false;

	for (uint32_t i = 0; i < kgmp_image_count(image, KGMP_SECTION_FUNCTIONS); i++) {
		const struct kgmp_image_function *function = &image->functions[i];

		if (!strcmp(image->strings + function->name, name)) {
			print_range(listing, function->start, function->end);
			found = true;
		}
	}
	if (!found)
		die("the image has no function '%s': it may be inlined everywhere, or unused",
		    name);
}

static void print_all(struct listing *listing)
{
	const struct kgmp_image *image = &listing->image;

	for (uint32_t shard = 0; shard < image->nr_shards; shard++) {
		if (image->nr_shards > 1)
			printf("%sShard %u of %u\n", shard ? "\n" : "", shard, image->nr_shards);
		print_range(listing, kgmp_first_pc(shard), end_of_shard(image, shard));
	}
}

void list_image(int argc, char **argv)
{
	struct listing listing = { .marked = NO_PC };
	struct bytes bytes = {};
	const char *why;

	if (argc > 1 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))
		print_help();
	if (argc < 2 || argc > 3)
		die("usage: kgmp objdump IMAGE [PC | FUNCTION]");
	if (!read_file(argv[1], &bytes))
		die("cannot read %s: %m", argv[1]);
	if (kgmp_image_open(&listing.image, bytes.items, bytes.count, &why))
		die("%s: %s", argv[1], why);

	LLVMInitializeBPFTargetInfo();
	LLVMInitializeBPFTargetMC();
	LLVMInitializeBPFDisassembler();
	listing.disassembler = LLVMCreateDisasmCPU("bpfel", "v4", NULL, 0, NULL, NULL);
	if (argc == 2)
		print_all(&listing);
	else if (isdigit((unsigned char)*argv[2]))
		print_around(&listing, argv[2]);
	else
		print_named(&listing, argv[2]);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the listing: %m");
}
