/* SPDX-License-Identifier: MIT */
/* Making and classifying BPF instructions, including those newer than Debian 12's headers. */
#ifndef KGMP_CC_INSN_H
#define KGMP_CC_INSN_H

#include <linux/bpf.h>
#include <stdbool.h>
#include <stdint.h>

#define MODE_MEMSX 0x80 /* a load that extends the sign */
#define CODE_MAY_GOTO (BPF_JMP | 0xe0)
#define CODE_GOTO (BPF_JMP | BPF_JA)
#define CODE_GOTO_FAR (BPF_JMP32 | BPF_JA)
#define CODE_EXIT (BPF_JMP | BPF_EXIT)
#define CODE_LOAD_64 (BPF_LD | BPF_IMM | BPF_DW)

enum {
	R0,
	R1,
	R2,
	R3,
	R4,
	R5,
	R6,
	R7,
	R8,
	R9,
	R10,
	R11
};

static inline struct bpf_insn insn(int code, int dst, int src, int off, int32_t imm)
{
	return (struct bpf_insn){ code, dst, src, off, imm };
}

static inline struct bpf_insn alu_reg(int op, int dst, int src)
{
	return insn(BPF_ALU64 | op | BPF_X, dst, src, 0, 0);
}

static inline struct bpf_insn alu_imm(int op, int dst, int32_t imm)
{
	return insn(BPF_ALU64 | op | BPF_K, dst, 0, 0, imm);
}

static inline struct bpf_insn move_32(int dst, int32_t imm)
{
	return insn(BPF_ALU | BPF_MOV | BPF_K, dst, 0, 0, imm);
}

static inline struct bpf_insn move(bool is_64, int dst, int src)
{
	return insn((is_64 ? BPF_ALU64 : BPF_ALU) | BPF_MOV | BPF_X, dst, src, 0, 0);
}

static inline struct bpf_insn extend_sign(int reg, int bits)
{
	return insn(BPF_ALU64 | BPF_MOV | BPF_X, reg, reg, bits, 0);
}

static inline struct bpf_insn load(int size, int dst, int base, int off)
{
	return insn(BPF_LDX | BPF_MEM | size, dst, base, off, 0);
}

static inline struct bpf_insn store(int size, int base, int off, int src)
{
	return insn(BPF_STX | BPF_MEM | size, base, src, off, 0);
}

static inline struct bpf_insn store_imm(int size, int base, int off, int32_t imm)
{
	return insn(BPF_ST | BPF_MEM | size, base, 0, off, imm);
}

static inline struct bpf_insn if_reg(int op, int dst, int src)
{
	return insn(BPF_JMP | op | BPF_X, dst, src, 0, 0);
}

static inline struct bpf_insn if_imm_32(int op, int dst, int32_t imm)
{
	return insn(BPF_JMP32 | op | BPF_K, dst, 0, 0, imm);
}

/* The cast after which the verifier lets @dst address the arena. @dst gets the lower half of @src. */
static inline struct bpf_insn to_arena(int dst, int src)
{
	return insn(BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 1, 1);
}

/*
 * The opposite cast. In an arena with BPF_F_NO_USER_CONV it gives @dst the lower half of @src, as a
 * number of which the verifier knows nothing.
 */
static inline struct bpf_insn to_unknown(int dst, int src)
{
	return insn(BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 1, 1 << 16);
}

static inline bool is_alu(struct bpf_insn i)
{
	return BPF_CLASS(i.code) == BPF_ALU || BPF_CLASS(i.code) == BPF_ALU64;
}

/* Whether @i copies one register to another, without extending a sign. */
static inline bool is_move(struct bpf_insn i)
{
	return is_alu(i) && BPF_OP(i.code) == BPF_MOV && BPF_SRC(i.code) == BPF_X && !i.off;
}

/* Whether the arithmetic of @i gives the same lower half when it is done in 32 bits. */
static inline bool has_32_bit_form(struct bpf_insn i)
{
	switch (BPF_OP(i.code)) {
	case BPF_ADD:
	case BPF_SUB:
	case BPF_MUL:
	case BPF_AND:
	case BPF_OR:
	case BPF_XOR:
	case BPF_NEG:
	case BPF_MOV:
		return true;
	case BPF_LSH:
		return BPF_SRC(i.code) == BPF_K && i.imm < 32;
	default:
		return false;
	}
}

/* Atomic operations count as stores. */
static inline bool is_store(struct bpf_insn i)
{
	return BPF_CLASS(i.code) == BPF_ST || BPF_CLASS(i.code) == BPF_STX;
}

static inline bool is_atomic(struct bpf_insn i)
{
	return BPF_CLASS(i.code) == BPF_STX && BPF_MODE(i.code) == BPF_ATOMIC;
}

/* The register that holds the address of a load or a store, or else -1. */
static inline int base_of(struct bpf_insn i)
{
	return BPF_CLASS(i.code) == BPF_LDX ? i.src_reg : is_store(i) ? i.dst_reg : -1;
}

static inline int access_bits(struct bpf_insn i)
{
	static const int bits[] = { [BPF_B] = 8, [BPF_H] = 16, [BPF_W] = 32, [BPF_DW] = 64 };

	return bits[BPF_SIZE(i.code)];
}

static inline bool is_goto(struct bpf_insn i)
{
	return i.code == CODE_GOTO || i.code == CODE_GOTO_FAR;
}

/* Any jump within the program, conditional or not. */
static inline bool is_jump(struct bpf_insn i)
{
	return (BPF_CLASS(i.code) == BPF_JMP || BPF_CLASS(i.code) == BPF_JMP32) &&
	       BPF_OP(i.code) != BPF_CALL && i.code != CODE_EXIT;
}

/* Whether src_reg names a register that @i reads. */
static inline bool has_source(struct bpf_insn i)
{
	if (is_jump(i) || (is_alu(i) && BPF_OP(i.code) != BPF_END))
		return BPF_SRC(i.code) == BPF_X;
	return BPF_CLASS(i.code) == BPF_LDX || BPF_CLASS(i.code) == BPF_STX;
}

static inline int32_t jump_distance(struct bpf_insn i)
{
	return i.code == CODE_GOTO_FAR ? i.imm : i.off;
}

/* Makes a conditional jump test the opposite, if an instruction for that exists. */
static inline bool invert_jump(struct bpf_insn *i)
{
	static const uint8_t pairs[][2] = {
		{ BPF_JEQ, BPF_JNE },	{ BPF_JGT, BPF_JLE },	{ BPF_JGE, BPF_JLT },
		{ BPF_JSGT, BPF_JSLE }, { BPF_JSGE, BPF_JSLT },
	};

	for (unsigned int n = 0; n < sizeof(pairs) / sizeof(pairs[0]); n++) {
		if (BPF_OP(i->code) == pairs[n][0] || BPF_OP(i->code) == pairs[n][1]) {
			i->code ^= pairs[n][0] ^ pairs[n][1];
			return true;
		}
	}
	return false;
}

#endif
