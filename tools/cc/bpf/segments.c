// SPDX-License-Identifier: MIT
/*
 * Emitting the moves between stack segments. A function that lacks room takes
 * its frame to a new segment, under a struct kgmp_segment_link, and moves back
 * as it returns. A segment that it has left serves again without a trap: the
 * step's spare is the start of the one last left, which holds a struct spare.
 * The module sets the step's spare to 0 when it takes a segment back.
 */
#include "lower.h"

struct spare {
	uint64_t link; /* its low half is the address of this segment's link */
	uint64_t next; /* the start of the spare segment after this one, or 0 */
};

#define SPARE(field) ((int)offsetof(struct spare, field))
#define LINK(field) ((int)offsetof(struct kgmp_segment_link, field))
#define LINK_SIZE ((int)sizeof(struct kgmp_segment_link))
#define ARGUMENT_REGISTERS 5

#define PC R1
#define NEED R2
#define START R3 /* of the new segment */
#define NEW_FRAME R4
#define TEMPORARY R5

static void emit_take_spare(label unfit)
{
	emit(load(BPF_DW, START, SCRATCH, STEP(spare)));
	emit_jump(if_imm_32(BPF_JEQ, START, 0), unfit);
	emit(to_arena(R0, START));
	emit(load(BPF_W, NEW_FRAME, R0, SPARE(link)));
	emit(load(BPF_DW, R0, R0, SPARE(next)));
	emit(to_unknown(TEMPORARY, START));
	emit(alu_reg(BPF_ADD, TEMPORARY, NEED));
	emit_jump(if_reg(BPF_JLT, NEW_FRAME, TEMPORARY), unfit);
	emit(store(BPF_DW, SCRATCH, STEP(spare), R0));
}

static void emit_ask_for_segment(struct lowering *lowering)
{
	label granted = new_label();

	emit(alu_imm(BPF_ADD, NEED, LINK_SIZE));
	emit(store(BPF_DW, SCRATCH, STEP(args), NEED));
	emit(move_32(R0, KGMP_TRAP_STACK));
	emit_with_pc(store_imm(BPF_W, SCRATCH, STEP(pc), 0), granted);
	emit_goto(lowering->leave);

	bind_resume_point(lowering, granted, TRAP_WEIGHT);
	emit(load(BPF_DW, START, SCRATCH, STEP(value)));
	emit(load(BPF_DW, NEW_FRAME, SCRATCH, STEP(result)));
	emit(alu_imm(BPF_SUB, NEW_FRAME, LINK_SIZE));
}

static void emit_link(void)
{
	emit(to_arena(NEW_FRAME, NEW_FRAME));
	emit(load(BPF_W, TEMPORARY, FRAME, HEADER(return_to)));
	emit(alu_imm(BPF_OR, TEMPORARY, KGMP_RETURN_SEGMENT));
	emit(store(BPF_W, NEW_FRAME, HEADER(return_to), TEMPORARY));
	emit_frame_address(TEMPORARY, R0);
	emit(store(BPF_DW, NEW_FRAME, LINK(frame), TEMPORARY));
	emit(load(BPF_DW, TEMPORARY, SCRATCH, STEP(limit)));
	emit(store(BPF_DW, NEW_FRAME, LINK(limit), TEMPORARY));
	emit(store(BPF_DW, SCRATCH, STEP(limit), START));
	for (int i = 1; i <= ARGUMENT_REGISTERS; i++) {
		emit(load(BPF_DW, TEMPORARY, FRAME, -8 * i));
		emit(store(BPF_DW, NEW_FRAME, -8 * i, TEMPORARY));
	}
	emit(load(BPF_W, PC, FRAME, HEADER(entering)));
	emit(alu_reg(BPF_MOV, FRAME, NEW_FRAME));
	/* Paths must join with plain numbers in their registers. */
	emit(move_32(NEW_FRAME, 0));
	emit(move_32(START, 0));
	restore_scratch();
}

/* The slow path of a function's entry. Its arguments are saved; PC and NEED are set. */
void emit_segment_entry(struct lowering *lowering)
{
	label ask = new_label(), link = new_label(), spent = new_label(), next;

	bind_join(lowering->enter_slowly);
	start_block();
	emit_step_address();
	emit(load(BPF_W, TEMPORARY, SCRATCH, STEP(limit)));
	emit(alu_reg(BPF_ADD, TEMPORARY, NEED));
	emit_jump(if_reg(BPF_JGE, FRAME, TEMPORARY), lowering->suspend);
	emit(store(BPF_W, FRAME, HEADER(entering), PC));
	emit_take_spare(ask);
	emit_goto(link);

	bind(ask);
	emit_ask_for_segment(lowering);

	bind(link);
	emit_link();
	next = emit_may_goto(spent);
	emit_switch(PC, &lowering->growth_points, 0);

	bind(spent);
	emit_primer_link(next);
	emit_goto(lowering->suspend);
}

/* Keeps r0, the function's result. */
void emit_segment_exit(void)
{
	start_block();
	emit_step_address();
	emit(load(BPF_DW, START, SCRATCH, STEP(limit)));
	emit(load(BPF_DW, TEMPORARY, SCRATCH, STEP(spare)));
	emit(store(BPF_DW, SCRATCH, STEP(spare), START));
	emit(to_arena(START, START));
	emit(store(BPF_W, START, SPARE(link), FRAME));
	emit(store(BPF_DW, START, SPARE(next), TEMPORARY));
	emit(load(BPF_DW, START, FRAME, LINK(limit)));
	emit(store(BPF_DW, SCRATCH, STEP(limit), START));
	emit(load(BPF_DW, FRAME, FRAME, LINK(frame)));
	emit(to_arena(FRAME, FRAME));
	restore_scratch();
}
