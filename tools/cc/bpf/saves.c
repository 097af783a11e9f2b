// SPDX-License-Identifier: MIT
/*
 * Pass: save r6 and r7 around calls. LLVM leaves that to the callee, but a
 * callee that stops would have to save them whether or not they are live.
 * As ops of their own, the saves that repeat earlier ones can be dropped.
 */
#include <stdlib.h>

#include "lower.h"

static void add_transfers(struct block *block, const struct op *call, const int *offsets,
			  bool saving)
{
	for (int reg = R6; reg <= R7; reg++) {
		int offset = offsets[reg];

		if (call->live_after & LOWER(reg))
			push(&block->ops,
			     (struct op){ .insn = saving ?
							  store(BPF_DW, SOURCE_FRAME, offset, reg) :
							  load(BPF_DW, reg, SOURCE_FRAME, offset),
					  .place = call->place });
	}
}

void save_around_calls(const struct lowering *lowering, struct function *function)
{
	int offsets[SOURCE_REGISTERS] = {};

	find_live_registers(lowering, function);
	for_each(block, &function->blocks) {
		__auto_type ops = (*block)->ops;

		(*block)->ops = (__typeof__(ops)){};
		for_each(op, &ops) {
			for (int reg = R6; reg <= R7 && is_call(op); reg++) {
				if (offsets[reg] || !(op->live_after & LOWER(reg)))
					continue;
				function->signature.locals += 8;
				offsets[reg] = -(int)function->signature.locals;
			}
			if (is_call(op))
				add_transfers(*block, op, offsets, true);
			push(&(*block)->ops, *op);
			if (is_call(op))
				add_transfers(*block, op, offsets, false);
		}
		free(ops.items);
	}
}
