// SPDX-License-Identifier: MIT
/* The second half of the compiler: from a BPF object to a resumable program. */
#include "lower.h"

#define TIDY_ROUNDS 3

static void list_functions(const struct lowering *lowering)
{
	for_each_reachable(function, lowering) {
		const struct signature *signature = &function->signature;

		push(&lowering->program->functions,
		     (struct kgmp_image_function){
			     .name = signature->name,
			     .flags = (signature->is_public ? KGMP_FUNCTION_PUBLIC : 0) |
				      (signature->is_start ? KGMP_FUNCTION_OUTERMOST : 0) |
				      function->first_stack << KGMP_FUNCTION_STACK_SHIFT,
			     .number = function->is_address_taken ? function->number : 0,
			     .start = label_pc(function->entry),
			     .end = label_pc(function->end),
			     .frame_size = function->frame_size,
		     });
	}
}

/* Each of these passes finds more to do after the others. */
static void tidy_registers(const struct lowering *lowering, struct function *function)
{
	save_around_calls(lowering, function);
	drop_dead_code(lowering, function);
	for (int round = 0; round < TIDY_ROUNDS; round++) {
		propagate_copies(lowering, function);
		drop_dead_code(lowering, function);
		coalesce_moves(lowering, function);
		drop_dead_code(lowering, function);
	}
	shorten_moves(function);
	drop_dead_code(lowering, function);
}

static void emit_shard(struct lowering *lowering)
{
	lowering->resume_points.count = 0;
	lowering->growth_points.count = 0;
	emit_step_entry(lowering);
	for_each_in_shard(function, lowering, lowering->shard)
		emit_function(lowering, function);
	emit_shared_code(lowering);
	emit_primer();
	assemble_shard(lowering->program);
}

void lower(struct program *program)
{
	struct lowering lowering = { .program = program };

	start_assembly();
	read_object(&lowering);
	for_each(function, &lowering.functions)
		find_blocks(function);
	find_reachable(&lowering);
	for_each_reachable(function, &lowering)
		find_loops(function);
	build_call_graph(&lowering);
	cut_into_shards(&lowering);
	count_callers(&lowering);
	for_each_reachable(function, &lowering) {
		place_safe_points(function);
		tidy_registers(&lowering, function);
		unroll_loops(function);
		skip_empty_blocks(function);
		lay_out_blocks(function);
		name_return_sites(&lowering, function);
		drop_dead_code(&lowering, function);
		compute_addresses_in_scratch(&lowering, function);
	}
	size_frames(&lowering);

	for (; lowering.shard < lowering.shards.count; lowering.shard++)
		emit_shard(&lowering);
	finish_assembly(program);
	list_functions(&lowering);
	check_size(&lowering);
}
