// SPDX-License-Identifier: MIT
/*
 * Pass: compute an address in the scratch register if it serves only to load
 * and store. The verifier allows 32-bit arithmetic on an arena pointer, so the
 * move that starts the computation can be the cast, which saves an instruction.
 */
#include "lower.h"

static bool names(struct bpf_insn insn, int reg)
{
	return insn.dst_reg == reg || (has_source(insn) && insn.src_reg == reg);
}

/* Whether @op can stand between the cast and the last access, untouched. */
static bool is_bystander(const struct op *op, int reg)
{
	struct bpf_insn insn = op->insn;

	if (names(insn, reg) || names(insn, SCRATCH) || is_atomic(insn))
		return false;
	if (is_alu(insn))
		return !names(insn, SOURCE_FRAME);
	return insn.code == CODE_LOAD_64 || base_of(insn) == SOURCE_FRAME;
}

static bool adjusts(struct bpf_insn insn, int reg)
{
	return BPF_CLASS(insn.code) == BPF_ALU && has_32_bit_form(insn) && insn.dst_reg == reg &&
	       BPF_OP(insn.code) != BPF_MOV && BPF_OP(insn.code) != BPF_NEG &&
	       !(has_source(insn) && insn.src_reg == reg);
}

static bool accesses(struct bpf_insn insn, int reg)
{
	return base_of(insn) == reg && !is_atomic(insn) &&
	       !(BPF_CLASS(insn.code) == BPF_STX && insn.src_reg == reg);
}

/* The last op that reads the result of @move, if all of them could use the scratch register. */
static struct op *last_use(struct op *move, const struct op *end)
{
	int reg = move->insn.dst_reg;

	for (struct op *op = move + 1; op < end; op++) {
		if (accesses(op->insn, reg)) {
			if (!(op->live_after & ~written_by(op) & LOWER(reg)))
				return op;
		} else if (!adjusts(op->insn, reg) && !is_bystander(op, reg)) {
			break;
		}
	}
	return NULL;
}

static void move_to_scratch(struct op *move, const struct op *last)
{
	int reg = move->insn.dst_reg, src = move->insn.src_reg;

	move->insn = to_arena(SCRATCH, src == SOURCE_FRAME ? FRAME : src);
	for (struct op *op = move + 1; op <= last; op++) {
		if (BPF_CLASS(op->insn.code) == BPF_LDX && op->insn.src_reg == reg)
			op->insn.src_reg = SCRATCH;
		else if (op->insn.dst_reg == reg)
			op->insn.dst_reg = SCRATCH;
	}
}

/* The pass is skipped with --check, which needs all 64 bits of an address. */
void compute_addresses_in_scratch(const struct lowering *lowering, struct function *function)
{
	if (lowering->program->options->check)
		return;
	for_each(block, &function->blocks) {
		struct op *end = (*block)->ops.items + (*block)->ops.count, *last;

		for (struct op *op = (*block)->ops.items; op < end; op++) {
			if (!is_move(op->insn) || BPF_CLASS(op->insn.code) != BPF_ALU)
				continue;
			last = last_use(op, end);
			if (!last)
				continue;
			move_to_scratch(op, last);
			op = last;
		}
	}
}
