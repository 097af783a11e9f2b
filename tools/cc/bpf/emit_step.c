// SPDX-License-Identifier: MIT
/* Pass: emit how a step begins and ends, and the other code that all functions share. */
#include <stdlib.h>

#include "lower.h"

#define PC R1
#define CAUSE R2
#define START_FUNCTION_ARGUMENT R5

static label resume;

static void name_shared_code(struct lowering *lowering)
{
	resume = new_label();
	lowering->leave = new_label();
	lowering->suspend = new_label();
	lowering->enter_slowly = new_label();
	lowering->call_indirect = new_label();
	lowering->return_indirect = new_label();
	lowering->return_crossing = new_label();
	lowering->bad_access = new_label();
	lowering->unreachable = new_label();
	lowering->panic = new_label();
}

void emit_step_entry(struct lowering *lowering)
{
	name_shared_code(lowering);
	emit(alu_reg(BPF_MOV, SCRATCH, R1));
	emit(store(BPF_DW, R10, STEP_SLOT, SCRATCH));
	emit(load(BPF_DW, FRAME, SCRATCH, STEP(sp)));
	emit(to_arena(FRAME, FRAME));
	emit_primer_guard();

	/* C may pass on a value that it never set, but the verifier refuses to read an unset register. */
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++)
		if (reg != PC)
			emit(move_32(reg, 0));
	emit(load(BPF_W, PC, SCRATCH, STEP(pc)));
	/* Tasks start in shard 0. */
	if (lowering->shard) {
		emit_goto(resume);
		return;
	}
	emit_jump(if_imm_32(BPF_JNE, PC, 0), resume);

	emit(alu_imm(BPF_SUB, FRAME,
		     (int32_t)(lowering->program->task_block + sizeof(struct kgmp_frame_header))));
	for (int i = 0; i < KGMP_TASK_ARGS; i++)
		emit(load(BPF_DW, R1 + i, SCRATCH, STEP(args) + 8 * i));
	emit(load(BPF_W, START_FUNCTION_ARGUMENT, SCRATCH, STEP(fn)));
	assume_step_address();
	restore_scratch();
	emit_goto(lowering->start->entry);
}

/* The scratch register holds the step, which has its PC; r0 holds the trap. */
static void emit_leave(const struct lowering *lowering)
{
	bind(lowering->leave);
	emit_frame_address(R1, R2);
	emit(store(BPF_DW, SCRATCH, STEP(sp), R1));
	emit(insn(CODE_EXIT, 0, 0, 0, 0));
}

static void emit_stop(const struct lowering *lowering, enum kgmp_trap trap)
{
	emit_step_address();
	emit(store(BPF_W, SCRATCH, STEP(pc), PC));
	emit(move_32(R0, trap));
	emit_goto(lowering->leave);
}

static void emit_panics(const struct lowering *lowering)
{
	bind(lowering->bad_access);
	emit(move_32(CAUSE, KGMP_CAUSE_BAD_ACCESS));
	emit_goto(lowering->panic);
	bind(lowering->unreachable);
	emit(move_32(CAUSE, KGMP_CAUSE_UNREACHABLE));

	bind(lowering->panic);
	start_block();
	emit_step_address();
	emit(store(BPF_DW, SCRATCH, STEP(args[0]), CAUSE));
	emit(store_imm(BPF_DW, SCRATCH, STEP(args[1]), 0));
	emit(store_imm(BPF_DW, SCRATCH, STEP(args[2]), 0));
	emit_stop(lowering, KGMP_TRAP_PANIC);
}

/* r0 holds the function's number. One safe point here serves all cycles through pointers. */
static void emit_indirect_call(struct lowering *lowering)
{
	regset live = LOWER(R0) | lowering->indirect_parameters;
	struct choices functions = {};
	label unknown = new_label(), after = new_label();

	bind(lowering->call_indirect);
	start_block();
	emit_safe_point(lowering, (struct safe_point){ .live = live,
						       .may_goto = true,
						       .polls = true,
						       .is_shared = true });
	for_each_in_shard(function, lowering, lowering->shard)
		if (function->is_address_taken)
			push(&functions, (struct choice){ .value = function->number,
							  .target = function->entry,
							  .weight = 1 });
	emit_switch(R0, &functions, unknown);
	free(functions.items);

	bind(unknown);
	if (is_sharded(lowering))
		emit_crossing_indirect_call(lowering);
	/* A program must name its arena somewhere, and on this path that costs nothing. */
	emit_arena_reference();
	emit(store_imm(BPF_W, FRAME, HEADER(entering), 0));
	emit_with_pc(move_32(PC, 0), after);
	emit(move_32(CAUSE, KGMP_CAUSE_BAD_CALL));
	emit_goto(lowering->panic);
	bind(after);
}

static void emit_indirect_return(struct lowering *lowering)
{
	bind(lowering->return_indirect);
	start_block();
	emit_safe_point(lowering, (struct safe_point){ .live = WHOLE(R0),
						       .may_goto = true,
						       .is_shared = true });
	emit(load(BPF_W, R1, FRAME, HEADER(return_to)));
	emit_return_switch(lowering, &lowering->shards.items[lowering->shard].indirect_return_sites,
			   KGMP_RETURN_INDIRECT, is_sharded(lowering));
}

void emit_shared_code(struct lowering *lowering)
{
	set_place(0);
	emit_indirect_call(lowering);
	emit_indirect_return(lowering);
	emit_slow_paths(lowering);
	if (lowering->growth_points.count)
		emit_segment_entry(lowering);
	if (is_sharded(lowering))
		emit_gates(lowering);
	emit_panics(lowering);
	bind(lowering->suspend);
	start_block();
	emit_stop(lowering, KGMP_TRAP_SAFEPOINT);
	emit_leave(lowering);
	bind(resume);
	emit_switch(PC, &lowering->resume_points, 0);
}
