// SPDX-License-Identifier: MIT
/*
 * An image holds code that is right as it stands on x86-64. For arm64 this adds barriers, since
 * loads and stores are not ordered there, and avoids a store that its JIT gets wrong. See
 * docs/arm64.md. A task's PC is a constant in the code, not a position, so moving code is safe.
 */
#include "arm64_code.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "image_format.h"

#define GOTO (BPF_JMP | BPF_JA)
#define GOTO_FAR (BPF_JMP32 | BPF_JA)
#define MAY_GOTO (BPF_JMP | 0xe0)

#define BARRIER_LENGTH 2
/* The most that one instruction becomes here: an atomic add between two barriers. */
#define LONGEST_REWRITE (2 * BARRIER_LENGTH + 1)
#define FAR_JUMP_LENGTH 3

/* The kernel can triple an instruction to hide its constant, and expands some others further. */
#define BLINDED_LENGTH 3
#define EXPANDED_LENGTH 12

/*
 * The JIT's first pass takes the position of a branch's earlier target for its distance, and fails
 * past 2^18 machine instructions. Each instruction counted at worst becomes two of those at most.
 */
#define LAST_NEAR_LOOP (1 << 17)

/* Where an instruction of the original goes. */
struct place {
	size_t start;
	size_t start_at_worst; /* once the kernel has done its own rewriting */
};

struct rewriting {
	const struct bpf_insn *code;
	bool is_marked;
	int16_t slot; /* a free word of the BPF stack, for barriers */
	struct place *places;
};

static bool is_mark(const struct bpf_insn *insn)
{
	return !memcmp(insn, &KGMP_BARRIER_MARK, sizeof(*insn));
}

bool marks_barriers(const struct bpf_insn *code, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_mark(&code[i]))
			return true;
	return false;
}

/*
 * BPF has no barrier, but the JIT makes an exchange SWPAL, which orders all before it against all
 * after it. Exchanging the pointer @reg with a copy of itself needs no free register.
 */
static struct bpf_insn *write_barrier(struct bpf_insn *out, int16_t slot, int reg)
{
	*out++ = (struct bpf_insn){ BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, reg, slot, 0 };
	*out++ = (struct bpf_insn){ BPF_STX | BPF_ATOMIC | BPF_DW, BPF_REG_10, reg, slot,
				    BPF_XCHG };
	return out;
}

/* The register that holds the address of a load or a store, or else -1. */
static int base_of(struct bpf_insn insn)
{
	int class = BPF_CLASS(insn.code);

	if (class == BPF_LDX)
		return insn.src_reg;
	return class == BPF_ST || class == BPF_STX ? insn.dst_reg : -1;
}

static int16_t find_free_slot(const struct bpf_insn *code, size_t count)
{
	int lowest = 0;

	for (size_t i = 0; i < count; i++)
		if (base_of(code[i]) == BPF_REG_10 && code[i].off < lowest)
			lowest = code[i].off;
	return (int16_t)((lowest & -8) - 8);
}

/*
 * To store a constant in an arena at an offset that STR cannot encode, Linux 6.12 loads the offset
 * into the register that holds the address, and the store is lost.
 */
static bool is_miscompiled(struct bpf_insn insn)
{
	static const int sizes[] = { [BPF_B] = 1, [BPF_H] = 2, [BPF_W] = 4, [BPF_DW] = 8 };
	int size = sizes[BPF_SIZE(insn.code)];

	return BPF_CLASS(insn.code) == BPF_ST &&
	       (insn.off < 0 || insn.off % size || insn.off / size > 0xfff);
}

static struct bpf_insn *write_without_offset(struct bpf_insn *out, struct bpf_insn store)
{
	*out++ = (struct bpf_insn){ BPF_ALU64 | BPF_ADD, store.dst_reg, 0, 0, store.off };
	*out++ = (struct bpf_insn){ store.code, store.dst_reg, 0, 0, store.imm };
	*out++ = (struct bpf_insn){ BPF_ALU64 | BPF_SUB, store.dst_reg, 0, 0, store.off };
	return out;
}

/* In unmarked code, any load or store may be an atomic one that counts on the order of x86-64. */
static struct bpf_insn *write_access(struct bpf_insn *out, const struct rewriting *rewriting,
				     struct bpf_insn insn)
{
	bool is_atomic = BPF_CLASS(insn.code) == BPF_STX && BPF_MODE(insn.code) == BPF_ATOMIC;
	/* The JIT orders an atomic operation only if it fetches the old value. */
	bool is_unordered = is_atomic && !(insn.imm & BPF_FETCH);

	if (is_unordered || !rewriting->is_marked)
		out = write_barrier(out, rewriting->slot, base_of(insn));
	if (is_miscompiled(insn))
		return write_without_offset(out, insn);
	*out++ = insn;
	return is_unordered ? write_barrier(out, rewriting->slot, base_of(insn)) : out;
}

static bool is_jump(struct bpf_insn insn)
{
	return (BPF_CLASS(insn.code) == BPF_JMP || BPF_CLASS(insn.code) == BPF_JMP32) &&
	       BPF_OP(insn.code) != BPF_CALL && BPF_OP(insn.code) != BPF_EXIT;
}

static size_t target_of(const struct bpf_insn *code, size_t index)
{
	return index + 1 + (code[index].code == GOTO_FAR ? code[index].imm : code[index].off);
}

static bool is_near(const struct place *next, const struct place *target)
{
	if (target < next && target->start_at_worst > LAST_NEAR_LOOP)
		return false;
	return labs((long)(target->start_at_worst - next->start_at_worst)) <
	       INT16_MAX - EXPANDED_LENGTH;
}

/* A conditional jump has only 16 bits for its distance, so a far one leads to a goto with 32. */
static struct bpf_insn *write_jump(struct bpf_insn *out, const struct rewriting *rewriting,
				   size_t index)
{
	const struct place *next = &rewriting->places[index + 1];
	const struct place *target = &rewriting->places[target_of(rewriting->code, index)];
	long distance = (long)(target->start - next->start);
	struct bpf_insn jump = rewriting->code[index];

	if (is_near(next, target)) {
		jump.off = (int16_t)distance;
		*out++ = jump.code == GOTO_FAR ? (struct bpf_insn){ GOTO, 0, 0, jump.off, 0 } :
						 jump;
		return out;
	}
	if (BPF_OP(jump.code) != BPF_JA) {
		jump.off = 1;
		*out++ = jump;
		*out++ = (struct bpf_insn){ GOTO, 0, 0, 1, 0 };
	}
	*out++ = (struct bpf_insn){ GOTO_FAR, 0, 0, 0, (int32_t)distance };
	return out;
}

/* Writes what the instruction at @index becomes, and gives the end of that. */
static struct bpf_insn *write_insn(struct bpf_insn *out, const struct rewriting *rewriting,
				   size_t index)
{
	struct bpf_insn insn = rewriting->code[index];

	if (is_mark(&insn))
		return write_barrier(out, rewriting->slot, insn.dst_reg);
	if (is_jump(insn))
		return write_jump(out, rewriting, index);
	if (base_of(insn) >= 0 && base_of(insn) != BPF_REG_10)
		return write_access(out, rewriting, insn);
	*out++ = insn;
	return out;
}

static size_t length_of(const struct rewriting *rewriting, size_t index)
{
	struct bpf_insn scratch[LONGEST_REWRITE];

	return write_insn(scratch, rewriting, index) - scratch;
}

static size_t length_at_worst(const struct rewriting *rewriting, size_t index)
{
	struct bpf_insn insn = rewriting->code[index];
	bool divides = (BPF_CLASS(insn.code) == BPF_ALU || BPF_CLASS(insn.code) == BPF_ALU64) &&
		       (BPF_OP(insn.code) == BPF_DIV || BPF_OP(insn.code) == BPF_MOD);

	if (divides || insn.code == MAY_GOTO)
		return EXPANDED_LENGTH + FAR_JUMP_LENGTH;
	if (is_jump(insn))
		return BLINDED_LENGTH + FAR_JUMP_LENGTH - 1;
	return BLINDED_LENGTH * length_of(rewriting, index);
}

/* The lengths at worst come first, because they decide which jumps are far. */
static int lay_out(struct rewriting *rewriting, size_t count)
{
	struct place *places = rewriting->places;

	for (size_t i = 0; i < count; i++) {
		if (is_jump(rewriting->code[i]) && target_of(rewriting->code, i) >= count)
			return -ENOEXEC;
		places[i + 1].start_at_worst = places[i].start_at_worst +
					       length_at_worst(rewriting, i);
	}
	places[0].start = BARRIER_LENGTH;
	for (size_t i = 0; i < count; i++)
		places[i + 1].start = places[i].start + length_of(rewriting, i);
	return 0;
}

static long write_program(const struct rewriting *rewriting, size_t count, struct bpf_insn **result)
{
	struct bpf_insn *out = calloc(rewriting->places[count].start, sizeof(*out));

	if (!out)
		return -ENOMEM;
	*result = out;
	/* The verifier joins two paths only if both have used the slot, so every path does. */
	out = write_barrier(out, rewriting->slot, BPF_REG_1);
	for (size_t i = 0; i < count; i++)
		out = write_insn(out, rewriting, i);
	return out - *result;
}

long rewrite_for_arm64(const struct bpf_insn *code, size_t count, bool is_marked,
		       struct bpf_insn **result)
{
	struct rewriting rewriting = {
		.code = code,
		.is_marked = is_marked,
		.slot = find_free_slot(code, count),
		.places = calloc(count + 1, sizeof(struct place)),
	};
	long length;

	if (!rewriting.places)
		return -ENOMEM;
	length = lay_out(&rewriting, count) ?: write_program(&rewriting, count, result);
	free(rewriting.places);
	return length;
}
