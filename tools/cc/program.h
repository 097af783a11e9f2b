/* SPDX-License-Identifier: MIT */
/* The program on its way from C to an image, and the stages that it goes through. */
#ifndef KGMP_CC_PROGRAM_H
#define KGMP_CC_PROGRAM_H

#include <image.h>

#include "cc.h"

/* Every task's outermost function, in the task library. */
#define START_FUNCTION "__kgmp_start"

/* The object's function number N is called this, followed by N. */
#define FUNCTION_SYMBOL "kgmp.f"

/*
 * What the object says beyond BPF: loads and stores relative to r11 reach the
 * struct kgmp_step, and "call N" is one of these.
 */
enum pseudo_call {
	PSEUDO_TRAP, /* r0 holds the trap's number, then its result */
	PSEUDO_UNREACHABLE,
	PSEUDO_LEAVE, /* ends the step at once: the task goes on where the step's pc and sp say */
	PSEUDO_BARRIER, /* orders the loads and stores around it, where the machine would not */
};

/* A set of registers: bit N for the lower half of rN, bit 16 + N for its upper half. */
typedef uint32_t regset;

#define LOWER(reg) ((regset)1 << (reg))
#define UPPER(reg) (LOWER(reg) << 16)
#define WHOLE(reg) (LOWER(reg) | UPPER(reg))

/* What lowering must know of a function, and cannot see in its code. */
struct signature {
	uint32_t name; /* in the string table */
	uint32_t place;
	uint32_t locals; /* bytes of frame that LLVM uses */
	uint32_t variables; /* bytes at the top of those that hold all that a pointer may reach */
	regset parameters;
	regset result;
	regset indirect_arguments; /* of all its calls through pointers */
	uint8_t result_bits;
	bool result_signed;
	bool is_public;
	bool keep_small;
	bool is_start;
};

struct program {
	const struct options *options;

	/* From the IR. */
	struct strings public_names;
	DECLARE_VECTOR(signatures, struct signature);
	uint32_t task_block; /* bytes above a task's first frame */
	struct bytes object;

	/* The parts of the image. */
	DECLARE_VECTOR(code, struct bpf_insn);
	struct bytes data;
	DECLARE_VECTOR(code_relocs, uint32_t);
	DECLARE_VECTOR(data_relocs, uint32_t);
	DECLARE_VECTOR(functions, struct kgmp_image_function);
	DECLARE_VECTOR(globals, struct kgmp_image_global);
	DECLARE_VECTOR(lines, struct kgmp_image_line);
	DECLARE_VECTOR(places, struct kgmp_image_place);
	struct bytes strings;
	uint32_t globals_size;
	DECLARE_VECTOR(shards, struct kgmp_image_shard);
};

/* ir/compile.c: C to a BPF object. */
void compile(struct program *program);

/* bpf/lower.c: the object to resumable BPF programs, its shards. */
void lower(struct program *program);

/* output.c */
uint32_t intern(struct program *program, const char *text);
void write_image(struct program *program);

#endif
