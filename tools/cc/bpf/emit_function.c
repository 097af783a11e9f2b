// SPDX-License-Identifier: MIT
/*
 * Pass: emit a function. A call stores its return site's PC in the callee's
 * frame header and jumps; a return finds the site by comparing.
 */
#include <stdlib.h>

#include "lower.h"

static int locals_end(const struct function *function)
{
	return -(int)function->signature.locals;
}

static void emit_call(struct lowering *lowering, const struct function *function,
		      const struct op *op)
{
	const struct function *callee = op->function;

	if (!callee && op->insn.dst_reg != R0)
		emit(to_unknown(R0, op->insn.dst_reg));
	restore_scratch();
	emit(alu_imm(BPF_SUB, FRAME, (int32_t)function->frame_size));
	emit_with_pc(store_imm(BPF_W, FRAME, HEADER(return_to), callee ? 0 : KGMP_RETURN_INDIRECT),
		     op->return_site);
	if (callee && op->crosses)
		emit_crossing_call(lowering, callee);
	else
		emit_goto(callee ? callee->entry : lowering->call_indirect);

	bind(op->return_site);
	start_block();
	emit(alu_imm(BPF_ADD, FRAME, (int32_t)function->frame_size));
}

static void emit_trap(struct lowering *lowering, const struct block *block, const struct op *op)
{
	label resume = new_label();

	emit_step_address();
	emit_with_pc(store_imm(BPF_W, SCRATCH, STEP(pc), 0), resume);
	emit_goto(lowering->leave);

	bind_resume_point(lowering, resume, block->depth ? LOOP_TRAP_WEIGHT : TRAP_WEIGHT);
	if (op->live_after & LOWER(R0))
		emit(load(BPF_DW, R0, SCRATCH, STEP(result)));
}

/* The end of a longjmp, whose earlier instructions have set the step's pc and sp. */
static void emit_leave(void)
{
	emit(move_32(R0, KGMP_TRAP_SAFEPOINT));
	emit(insn(CODE_EXIT, 0, 0, 0, 0));
}

static void emit_unreachable(const struct lowering *lowering)
{
	label after = new_label();

	emit_with_pc(move_32(R1, 0), after);
	emit_goto(lowering->unreachable);
	bind(after);
}

/* @following is the block whose code comes next, if any. */
static void emit_branch(const struct block *block, struct bpf_insn jump,
			const struct block *following)
{
	if (jump.dst_reg >= SOURCE_REGISTERS || jump.src_reg >= SOURCE_REGISTERS)
		internal_error("the backend compares the frame pointer");
	if (following && block->taken == following && invert_jump(&jump)) {
		emit_jump(jump, block->next->start);
	} else {
		emit_jump(jump, block->taken->start);
		emit_goto(block->next->start);
	}
}

static void emit_block_start(struct lowering *lowering, const struct function *function,
			     const struct block *block)
{
	const struct block *first = block->ops.count ? block : block->next;

	if (first->ops.count)
		set_place(first->ops.items[0].place);
	enter_block(block);
	bind_join(block->start);
	emit_safe_point(lowering, (struct safe_point){
					  .live = block->live_in,
					  .save_below = locals_end(function),
					  .may_goto = block->may_goto,
					  .polls = block->polls,
				  });
}

static void emit_op(struct lowering *lowering, const struct function *function,
		    const struct block *block, const struct op *op, label epilogue)
{
	if (is_call(op))
		emit_call(lowering, function, op);
	else if (op->kind == OP_TRAP)
		emit_trap(lowering, block, op);
	else if (op->kind == OP_LEAVE)
		emit_leave();
	else if (op->kind == OP_BARRIER)
		emit(KGMP_BARRIER_MARK);
	else if (op->kind == OP_UNREACHABLE)
		emit_unreachable(lowering);
	else if (op->kind == OP_RETURN)
		emit_goto(epilogue);
	else
		emit_plain(lowering, block, op);
}

static void emit_blocks(struct lowering *lowering, const struct function *function, label epilogue)
{
	const struct blocks *blocks = &function->blocks;

	for_each(block, blocks)
		(*block)->start = new_label();
	for (size_t i = 0; i < blocks->count; i++) {
		struct block *block = blocks->items[i];

		emit_block_start(lowering, function, block);
		for_each(op, &block->ops) {
			set_place(op->place);
			if (is_jump(op->insn) || op->kind == OP_RETURN)
				restore_scratch();
			if (is_jump(op->insn))
				emit_branch(block, op->insn,
					    i + 1 < blocks->count ? blocks->items[i + 1] : NULL);
			else
				emit_op(lowering, function, block, op, epilogue);
		}
		if (block->next && !block->taken) {
			restore_scratch();
			emit_goto(block->next->start);
		}
		leave_block(block);
	}
}

static void emit_prologue(struct lowering *lowering, const struct function *function)
{
	set_place(function->signature.place);
	bind_join(function->entry);
	start_block();
	emit_safe_point(lowering,
			(struct safe_point){
				.live = live_at_entry(function),
				.may_goto = entry_has_may_goto(function),
				.polls = function->recurses_in_shard,
				.stack_need = function->checks_stack ? function->stack_need : 0,
			});
}

void add_return_sites(struct choices *choices, const struct labels *sites, uint32_t flags)
{
	for_each(site, sites)
		push(choices, (struct choice){ .value = flags,
					       .pc_of = *site,
					       .target = *site,
					       .weight = 1 });
}

/*
 * Jumps to the one of @sites that r1 names, which holds the frame header's return_to. With
 * @may_cross, a PC below or above all of them is a return to another shard.
 */
void emit_return_switch(const struct lowering *lowering, const struct labels *sites, uint32_t flags,
			bool may_cross)
{
	struct choice elsewhere = { .value = flags + kgmp_first_pc(lowering->shard + 1),
				    .target = lowering->return_crossing,
				    .weight = 1 };
	struct choices choices = {};

	if (may_cross && lowering->shard && sites->count)
		push(&choices, (struct choice){ .target = lowering->return_crossing, .weight = 1 });
	add_return_sites(&choices, sites, flags);
	if (may_cross && (lowering->shard + 1 < lowering->shards.count || !sites->count))
		push(&choices, elsewhere);
	emit_switch(R1, &choices, 0);
	free(choices.items);
}

/* The caller may be the host, which takes all 64 bits for the result. */
static void emit_indirect_return(const struct lowering *lowering, const struct signature *signature)
{
	if (signature->result_bits && signature->result_bits < 64)
		emit(to_unknown(R0, R0));
	if (!signature->result_bits)
		emit(move_32(R0, 0));
	else if (signature->result_bits < 64 && signature->result_signed)
		emit(extend_sign(R0, signature->result_bits));
	else if (signature->result_bits < 32)
		emit(alu_imm(BPF_AND, R0, (1 << signature->result_bits) - 1));
	emit_goto(lowering->return_indirect);
}

static void emit_return(const struct lowering *lowering, const struct function *function)
{
	bool is_called = function->callers || function->door;
	label direct = new_label();

	if (function->is_address_taken) {
		if (is_called)
			emit_jump(if_imm_32(BPF_JLT, R1, KGMP_RETURN_INDIRECT), direct);
		emit_indirect_return(lowering, &function->signature);
	}
	bind(direct);
	if (is_called)
		emit_return_switch(lowering, &function->return_sites, 0, function->door);
}

static void emit_epilogue(struct lowering *lowering, const struct function *function)
{
	label other_segment = new_label(), this_segment = new_label();

	emit_safe_point(lowering, (struct safe_point){
					  .live = function->signature.result,
					  .may_goto = function->recurses_in_shard,
				  });
	if (function->checks_stack || function->callers + !!function->door > 1)
		emit(load(BPF_W, R1, FRAME, HEADER(return_to)));
	if (function->checks_stack && function->likely_return)
		emit_jump_with_pc(if_imm_32(BPF_JEQ, R1, 0), function->likely_return,
				  function->likely_return);
	if (function->checks_stack)
		emit_jump(if_imm_32(BPF_JGE, R1, KGMP_RETURN_SEGMENT), other_segment);
	bind_join(this_segment);
	emit_return(lowering, function);

	bind(other_segment);
	emit_segment_exit();
	emit(load(BPF_W, R1, FRAME, HEADER(return_to)));
	emit_goto(this_segment);
}

static void emit_task_end(const struct lowering *lowering)
{
	emit_step_address();
	emit(store(BPF_DW, SCRATCH, STEP(args), R0));
	emit(move_32(R0, KGMP_TRAP_RETURN));
	emit_goto(lowering->leave);
}

void emit_function(struct lowering *lowering, struct function *function)
{
	label epilogue = new_label();

	emit_prologue(lowering, function);
	emit_blocks(lowering, function, epilogue);
	bind_join(epilogue);
	start_block();
	if (function == lowering->start)
		emit_task_end(lowering);
	else
		emit_epilogue(lowering, function);
	emit_slow_paths(lowering);
	if (function->door)
		emit_door(lowering, function);
	bind(function->end);
}
