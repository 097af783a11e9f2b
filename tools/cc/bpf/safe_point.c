// SPDX-License-Identifier: MIT
/*
 * Emitting safe points, where a step can end. The fast path is in line. The
 * slow path saves the live registers below the frame, and comes later.
 */
#include "lower.h"

struct slow_path {
	struct safe_point point;
	label spent, start, retry;
	label next_may_goto;
	uint32_t place;
};

static DECLARE_VECTOR(slow_paths, struct slow_path);

static void emit_poll(regset live, bool always, label slow)
{
	int flag = take_temporary(live);

	emit(load(BPF_DW, flag, R10, STEP_SLOT));
	emit(load(BPF_W, flag, flag, always ? STEP(zero) : STEP(preempt)));
	emit_jump(if_imm_32(always ? BPF_JEQ : BPF_JNE, flag, 0), slow);
}

/* Polls and checks the stack. It is only for a function's entry, where r0 and r6 are free. */
static void emit_entry_checks(struct safe_point point, label slow)
{
	emit(load(BPF_DW, R0, R10, STEP_SLOT));
	if (point.polls)
		emit(load(BPF_W, R6, R0, STEP(preempt)));
	emit(load(BPF_W, R0, R0, STEP(limit)));
	if (point.polls)
		emit_jump(if_imm_32(BPF_JNE, R6, 0), slow);
	emit(alu_imm(BPF_ADD, R0, (int32_t)point.stack_need));
	emit_jump(if_reg(BPF_JLT, FRAME, R0), slow);
}

void emit_safe_point(const struct lowering *lowering, struct safe_point point)
{
	bool always = lowering->program->options->preempt_always;
	struct slow_path slow = { .point = point, .place = current_place() };

	if (!point.may_goto && !point.polls && !point.stack_need)
		return;
	slow.start = new_label();
	slow.retry = new_label();

	start_block();
	if (!always)
		bind_join(slow.retry);
	if (point.may_goto) {
		slow.spent = new_label();
		slow.next_may_goto = emit_may_goto(slow.spent);
	}
	if (always || (point.polls && !point.stack_need)) {
		emit_poll(point.live, always, slow.start);
		restore_scratch();
		point.polls = false;
	}
	if (always)
		bind_join(slow.retry);
	if (point.stack_need)
		emit_entry_checks(point, slow.start);
	push(&slow_paths, slow);
}

/* A task that stops with this PC goes on here, with the step's address in the scratch register. */
void bind_resume_point(struct lowering *lowering, label point, unsigned int weight)
{
	bind(point);
	push(&lowering->resume_points,
	     (struct choice){ .pc_of = point, .target = point, .weight = weight });
	assume_step_address();
}

/* Saves the registers in @live in the frame, under the offset @below, or else loads them again. */
void emit_transfers(regset live, int below, bool saving)
{
	int offset = below;

	for (int reg = R0; reg < SOURCE_REGISTERS; reg++) {
		if (!(live & LOWER(reg)))
			continue;
		offset -= 8;
		emit(saving ? store(BPF_DW, FRAME, offset, reg) : load(BPF_DW, reg, FRAME, offset));
	}
}

static void emit_slow_path(struct lowering *lowering, const struct slow_path *slow)
{
	const struct safe_point *point = &slow->point;
	label resume = new_label();

	set_place(slow->place);
	if (point->may_goto) {
		bind(slow->spent);
		emit_primer_link(slow->next_may_goto);
	}
	bind(slow->start);
	emit_transfers(point->live, point->save_below, true);
	if (point->is_shared)
		emit(store_imm(BPF_W, FRAME, HEADER(entering), 0));
	emit_with_pc(move_32(R1, 0), resume);
	if (point->stack_need) {
		emit(move_32(R2, (int32_t)point->stack_need));
		push(&lowering->growth_points,
		     (struct choice){ .pc_of = resume, .target = resume, .weight = 1 });
	}
	emit_goto(point->stack_need ? lowering->enter_slowly : lowering->suspend);

	bind_resume_point(lowering, resume, 1);
	emit_transfers(point->live, point->save_below, false);
	restore_scratch();
	emit_goto(slow->retry);
}

void emit_slow_paths(struct lowering *lowering)
{
	for_each(slow, &slow_paths)
		emit_slow_path(lowering, slow);
	slow_paths.count = 0;
}
