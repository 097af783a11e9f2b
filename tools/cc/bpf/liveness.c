// SPDX-License-Identifier: MIT
/*
 * Pass: find the live registers after each instruction. Upper halves are
 * tracked apart: they are often dead, as only the lower half addresses the arena.
 */
#include "lower.h"

#define ALL_REGISTERS (((1 << SOURCE_REGISTERS) - 1) * WHOLE(R0))
#define CLOBBERED_BY_CALL (WHOLE(R0) | WHOLE(R1) | WHOLE(R2) | WHOLE(R3) | WHOLE(R4) | WHOLE(R5))

static regset sized(int reg, bool is_64)
{
	return is_64 ? WHOLE(reg) : LOWER(reg);
}

regset written_by(const struct op *op)
{
	struct bpf_insn insn = op->insn;

	if (is_call(op))
		return CLOBBERED_BY_CALL;
	if (op->kind == OP_TRAP)
		return ALL_REGISTERS;
	if (is_atomic(insn) && insn.imm & BPF_FETCH)
		return WHOLE(insn.imm == BPF_CMPXCHG ? R0 : insn.src_reg);
	if (is_alu(insn) || BPF_CLASS(insn.code) == BPF_LDX || insn.code == CODE_LOAD_64)
		return WHOLE(insn.dst_reg);
	return 0;
}

/* Loads through pointers stay, for the sake of --check. */
bool is_dead(const struct op *op)
{
	struct bpf_insn insn = op->insn;

	return (is_alu(insn) || insn.code == CODE_LOAD_64 ||
		(BPF_CLASS(insn.code) == BPF_LDX && insn.src_reg >= SOURCE_FRAME)) &&
	       !(op->live_after & WHOLE(insn.dst_reg));
}

static regset read_by_alu(struct bpf_insn insn, regset live_after)
{
	bool is_64 = BPF_CLASS(insn.code) == BPF_ALU64;
	bool upper = is_64 && live_after & UPPER(insn.dst_reg);

	switch (BPF_OP(insn.code)) {
	case BPF_END:
		return sized(insn.dst_reg, insn.imm == 64);
	case BPF_MOV:
		return has_source(insn) ? sized(insn.src_reg, upper && !insn.off) : 0;
	case BPF_RSH:
	case BPF_ARSH:
	case BPF_DIV:
	case BPF_MOD:
		upper = is_64;
		break;
	case BPF_LSH:
		upper = upper && (has_source(insn) || insn.imm < 32);
		break;
	case BPF_AND:
		upper = upper && (has_source(insn) || insn.imm < 0);
		break;
	}
	return sized(insn.dst_reg, upper) | (has_source(insn) ? sized(insn.src_reg, upper) : 0);
}

static regset read_by_plain(const struct op *op, bool checks_addresses)
{
	struct bpf_insn insn = op->insn;
	bool moves_64 = BPF_SIZE(insn.code) == BPF_DW,
	     compares_64 = BPF_CLASS(insn.code) == BPF_JMP;

	switch (BPF_CLASS(insn.code)) {
	case BPF_LDX:
		return sized(insn.src_reg, checks_addresses);
	case BPF_ST:
		return sized(insn.dst_reg, checks_addresses);
	case BPF_STX:
		return sized(insn.dst_reg, checks_addresses) | sized(insn.src_reg, moves_64) |
		       (is_atomic(insn) && insn.imm == BPF_CMPXCHG ? sized(R0, moves_64) : 0);
	case BPF_JMP:
	case BPF_JMP32:
		return sized(insn.dst_reg, compares_64) |
		       (BPF_SRC(insn.code) == BPF_X ? sized(insn.src_reg, compares_64) : 0);
	default:
		return read_by_alu(insn, op->live_after);
	}
}

regset read_by(const struct lowering *lowering, const struct function *function,
	       const struct op *op)
{
	switch (op->kind) {
	case OP_PLAIN:
		return read_by_plain(op, lowering->program->options->check) & ALL_REGISTERS;
	case OP_CALL:
		return op->function->signature.parameters;
	case OP_CALL_INDIRECT:
		return function->signature.indirect_arguments | LOWER(op->insn.dst_reg);
	case OP_TRAP:
		return WHOLE(R0);
	case OP_RETURN:
		return function->signature.result;
	default:
		return 0;
	}
}

static bool update_block(const struct lowering *lowering, const struct function *function,
			 struct block *block)
{
	regset live = (block->taken ? block->taken->live_in : 0) |
		      (block->next ? block->next->live_in : 0);
	regset before = block->live_in;

	for (size_t i = block->ops.count; i--;) {
		struct op *op = &block->ops.items[i];

		op->live_after = live;
		if (!is_dead(op))
			live = (live & ~written_by(op)) | read_by(lowering, function, op);
	}
	block->live_in = live;
	return live != before;
}

void find_live_registers(const struct lowering *lowering, struct function *function)
{
	bool changed;

	for_each(block, &function->blocks)
		(*block)->live_in = 0;
	do {
		changed = false;
		for (size_t i = function->ordered.count; i--;)
			changed |= update_block(lowering, function, function->ordered.items[i]);
	} while (changed);
}
