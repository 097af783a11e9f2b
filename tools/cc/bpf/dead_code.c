// SPDX-License-Identifier: MIT
/*
 * Pass: drop the ops whose results nothing reads, and make 32-bit ops of those
 * whose upper halves nothing reads. It leaves the live registers up to date.
 */
#include "lower.h"

/* A move of a register to itself can at most clear the upper half. */
static bool is_idle(const struct op *op)
{
	struct bpf_insn insn = op->insn;

	return is_move(insn) && insn.dst_reg == insn.src_reg &&
	       (BPF_CLASS(insn.code) == BPF_ALU64 || !(op->live_after & UPPER(insn.dst_reg)));
}

static void narrow(struct op *op)
{
	struct bpf_insn *insn = &op->insn;

	if (op->live_after & UPPER(insn->dst_reg))
		return;
	if (insn->code == CODE_LOAD_64) {
		op->kind = OP_PLAIN;
		*insn = move_32(insn->dst_reg, (int32_t)op->value);
	} else if (insn->code == load(BPF_DW, 0, 0, 0).code && insn->src_reg == SOURCE_FRAME) {
		insn->code = load(BPF_W, 0, 0, 0).code;
	} else if (BPF_CLASS(insn->code) == BPF_ALU64 && has_32_bit_form(*insn)) {
		insn->code ^= BPF_ALU64 ^ BPF_ALU;
		if (BPF_OP(insn->code) == BPF_MOV && insn->off == 32)
			insn->off = 0;
	}
}

void drop_dead_code(const struct lowering *lowering, struct function *function)
{
	find_live_registers(lowering, function);
	for_each(block, &function->blocks) {
		size_t kept = 0;

		for_each(op, &(*block)->ops) {
			if (is_dead(op))
				continue;
			narrow(op);
			if (!is_idle(op))
				(*block)->ops.items[kept++] = *op;
		}
		(*block)->ops.count = kept;
	}
}
