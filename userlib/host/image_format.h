/* SPDX-License-Identifier: MIT */
/*
 * A compiled task program as it is stored: see docs/image-format.md.
 * Little-endian throughout. Names are offsets into the string section.
 */
#ifndef KGMP_IMAGE_FORMAT_H
#define KGMP_IMAGE_FORMAT_H

#include <kgmp/step.h>
#include <stdint.h>

#define KGMP_IMAGE_MAGIC "\177KGMP\r\n\032"
#define KGMP_IMAGE_VERSION 2
/* A program of one shard is still stored in the first version, which older releases can load. */
#define KGMP_IMAGE_VERSION_WHOLE 1

/* Functions that libkgmp calls have names that start like this. */
#define KGMP_EXPORT_PREFIX "__kgmp_export_"
/* Runs the program's constructors. Present only if there are any. */
#define KGMP_EXPORT_INIT KGMP_EXPORT_PREFIX "init"
/* A global whose name starts like this is a string: the name of a native function to import. */
#define KGMP_IMPORT_PREFIX "__kgmp_import."

enum kgmp_section {
	KGMP_SECTION_CODE, /* struct bpf_insn: one shard after the other */
	KGMP_SECTION_DATA, /* bytes: the start of the globals, the rest being zero */
	KGMP_SECTION_CODE_RELOCS, /* uint32_t: PCs of 64-bit loads of an arena address */
	KGMP_SECTION_DATA_RELOCS, /* uint32_t: offsets of arena addresses in the data */
	KGMP_SECTION_FUNCTIONS, /* struct kgmp_image_function, by PC */
	KGMP_SECTION_GLOBALS, /* struct kgmp_image_global */
	KGMP_SECTION_LINES, /* struct kgmp_image_line, by PC */
	KGMP_SECTION_PLACES, /* struct kgmp_image_place */
	KGMP_SECTION_STRINGS, /* terminated strings, the first one empty */
	KGMP_SECTION_COUNT,
};

struct kgmp_image_section {
	uint32_t offset; /* a multiple of 8 */
	uint32_t count; /* of elements */
};

struct kgmp_image_header {
	char magic[8];
	uint32_t version;
	uint32_t size; /* of the whole image */
	uint32_t step_version;
	uint32_t first_stack;
	uint32_t globals_size; /* bytes at the start of the arena */
	uint32_t arena_pc; /* the 64-bit load that names the arena map, in shard 0 */
	uint32_t flags; /* none is defined yet */
	uint32_t directory; /* what relative file names start from */
	struct kgmp_image_section sections[KGMP_SECTION_COUNT];
};

/* From version 2 on. An image of version 1 has one shard, which is all of its code. */
struct kgmp_sharded_header {
	struct kgmp_image_header common;
	struct kgmp_image_section shards; /* struct kgmp_image_shard */
};

/* One BPF program. */
struct kgmp_image_shard {
	uint32_t start, count; /* its instructions in the code */
	uint32_t arena_pc;
};

/* A PC is the number of a shard, and below that an index into the shard's instructions. */
static inline uint32_t kgmp_first_pc(uint32_t shard)
{
	return shard << KGMP_SHARD_SHIFT;
}

static inline uint32_t kgmp_pc_shard(uint32_t pc)
{
	return pc >> KGMP_SHARD_SHIFT;
}

static inline uint32_t kgmp_pc_index(uint32_t pc)
{
	return pc - kgmp_first_pc(kgmp_pc_shard(pc));
}

/*
 * "r9 = r9" does nothing, and marks where a machine that reorders loads and stores needs a barrier.
 * A compiler that writes these marks puts at least one in every image.
 */
#define KGMP_BARRIER_MARK \
	((struct bpf_insn){ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_9, BPF_REG_9, 0, 0 })

#define KGMP_FUNCTION_PUBLIC (1U << 0) /* the host may look it up */
#define KGMP_FUNCTION_OUTERMOST (1U << 1) /* every task's first frame, which traces omit */
/* The flags from this bit up: the first stack for a spawn of it, or 0 for the header's. */
#define KGMP_FUNCTION_STACK_SHIFT 16

struct kgmp_image_function {
	uint32_t name;
	uint32_t flags;
	uint32_t number; /* the value of a pointer to it, or 0 if there can be none */
	uint32_t start, end; /* PCs */
	uint32_t frame_size; /* from its frame pointer down to its callees' */
};

struct kgmp_image_global {
	uint32_t name;
	uint32_t offset; /* from the start of the arena */
};

/* Code from @pc up to the next entry came from @place. */
struct kgmp_image_line {
	uint32_t pc;
	uint32_t place;
};

/* A source line. Place 0 stands for none. */
struct kgmp_image_place {
	uint32_t function;
	uint32_t file;
	uint32_t line;
	uint32_t inlined_at; /* an earlier place */
};

/* What a frame pointer points at. Locals lie below it. */
struct kgmp_frame_header {
	uint32_t return_to; /* a PC in the caller, and KGMP_RETURN_* */
	uint32_t entering; /* while the task is in shared code: a PC in this function, or 0 */
};

#define KGMP_RETURN_PC_MASK 0x0fffffffU
#define KGMP_RETURN_INDIRECT 0x10000000U /* called through a pointer */
#define KGMP_RETURN_SEGMENT 0x20000000U /* the header starts a struct kgmp_segment_link */

/* At the end of each stack segment but the first. */
struct kgmp_segment_link {
	struct kgmp_frame_header header;
	uint64_t frame; /* where the frame would have been, in the previous segment */
	uint64_t limit; /* the start of that segment */
};

#endif
