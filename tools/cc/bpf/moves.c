// SPDX-License-Identifier: MIT
/*
 * Pass: do without the moves of 64 bits that are left, where an op beside them
 * can swap its operands. For the verifier's sake most take two instructions.
 */
#include "lower.h"

static bool is_wide_move(struct bpf_insn insn)
{
	return is_move(insn) && BPF_CLASS(insn.code) == BPF_ALU64 &&
	       insn.src_reg < SOURCE_REGISTERS;
}

static bool commutes(struct bpf_insn insn)
{
	int code = BPF_OP(insn.code);

	return BPF_CLASS(insn.code) == BPF_ALU64 &&
	       (code == BPF_ADD || code == BPF_MUL || code == BPF_AND || code == BPF_OR ||
		code == BPF_XOR);
}

/* "a += b; b = a" becomes "b += a", if that was the last use of a. */
static bool swap_before(struct op *op, struct op *copy)
{
	int a = copy->insn.src_reg, b = copy->insn.dst_reg;

	if (!commutes(op->insn) || !has_source(op->insn) || op->insn.dst_reg != a ||
	    op->insn.src_reg != b || copy->live_after & LOWER(a))
		return false;
	op->insn = alu_reg(BPF_OP(op->insn.code), b, a);
	copy->insn = move(true, b, b);
	return true;
}

/* "a = b; a += 5" becomes "a = 5; a += b". A store of a in between stores b instead. */
static void swap_after(struct op *copy, const struct op *end)
{
	int a = copy->insn.dst_reg, b = copy->insn.src_reg;
	struct op *op = copy + 1;

	if (op < end && op->insn.code == store(BPF_DW, 0, 0, 0).code && op->insn.dst_reg != a) {
		if (op->insn.src_reg == a)
			op->insn.src_reg = b;
		op++;
	}
	if (op == end || !commutes(op->insn) || has_source(op->insn) || op->insn.dst_reg != a)
		return;
	copy->insn = alu_imm(BPF_MOV, a, op->insn.imm);
	op->insn = alu_reg(BPF_OP(op->insn.code), a, b);
}

void shorten_moves(struct function *function)
{
	for_each(block, &function->blocks) {
		struct op *first = (*block)->ops.items, *end = first + (*block)->ops.count;

		for (struct op *op = first; op < end; op++)
			if (is_wide_move(op->insn) && !(op > first && swap_before(op - 1, op)))
				swap_after(op, end);
	}
}
