// SPDX-License-Identifier: MIT
/*
 * Emitting the ways from one shard to another. A task crosses by stopping as at a safe point,
 * with a PC in the other shard and its live registers under the callee's frame header.
 *
 * A direct call goes to its callee's door: code that reloads the arguments and enters the function.
 * Returns, and calls through pointers, know only the shard to go to. So they go to one of two
 * gates: resume points that have the same PCs in every shard, and search for the target there.
 */
#include <stdlib.h>

#include "lower.h"

#define PC R1
#define TARGET_SHARD R6 /* free at a call */
#define SHARD_BITS (KGMP_RETURN_PC_MASK >> KGMP_SHARD_SHIFT << KGMP_SHARD_SHIFT)

/* No resume point has these PCs, which lie in the step's entry. A trace sees shared code there. */
enum gate {
	RETURN_GATE = 1,
	CALL_GATE = 2,
};

/* A trace looks at the instruction before a stored PC, so a door's is one past its start. */
#define DOOR_OFFSET 1

static regset live_at_call_gate(const struct lowering *lowering)
{
	return LOWER(R0) | lowering->indirect_parameters;
}

/* The caller has already made the callee's frame header. */
void emit_crossing_call(const struct lowering *lowering, const struct function *callee)
{
	emit_transfers(live_at_entry(callee), 0, true);
	emit_with_pc(move_32(PC, DOOR_OFFSET), callee->door);
	emit_goto(lowering->suspend);
}

void emit_door(struct lowering *lowering, const struct function *function)
{
	set_place(function->signature.place);
	bind(function->door);
	push(&lowering->resume_points, (struct choice){ .value = DOOR_OFFSET,
							.pc_of = function->door,
							.target = function->door,
							.weight = TRAP_WEIGHT });
	assume_step_address();
	emit_transfers(live_at_entry(function), 0, false);
	restore_scratch();
	emit_goto(function->entry);
}

/* The PC register holds the shard's bits. */
static void emit_way_to_gate(const struct lowering *lowering, enum gate gate)
{
	emit(alu_imm(BPF_OR, PC, gate));
	emit(store_imm(BPF_W, FRAME, HEADER(entering), 0));
	emit_goto(lowering->suspend);
}

/* For a number in r0 that no function of this shard has. Falls through if it names no other shard. */
void emit_crossing_indirect_call(const struct lowering *lowering)
{
	label nowhere = new_label();

	emit(to_unknown(TARGET_SHARD, R0));
	emit(alu_imm(BPF_RSH, TARGET_SHARD, KGMP_SHARD_SHIFT));
	emit_jump(if_imm_32(BPF_JEQ, TARGET_SHARD, (int32_t)lowering->shard), nowhere);
	emit_jump(if_imm_32(BPF_JGE, TARGET_SHARD, (int32_t)lowering->shards.count), nowhere);
	emit_transfers(live_at_call_gate(lowering), 0, true);
	emit(to_unknown(PC, TARGET_SHARD));
	emit(alu_imm(BPF_LSH, PC, KGMP_SHARD_SHIFT));
	emit_way_to_gate(lowering, CALL_GATE);
	bind(nowhere);
}

static void emit_crossing_return(const struct lowering *lowering)
{
	bind(lowering->return_crossing);
	emit_transfers(WHOLE(R0), 0, true);
	emit(load(BPF_W, PC, FRAME, HEADER(return_to)));
	emit(alu_imm(BPF_AND, PC, SHARD_BITS));
	emit_way_to_gate(lowering, RETURN_GATE);
}

static void emit_return_gate(const struct lowering *lowering, label gate)
{
	struct choices sites = {};

	bind(gate);
	assume_step_address();
	emit_transfers(WHOLE(R0), 0, false);
	restore_scratch();
	emit(load(BPF_W, R1, FRAME, HEADER(return_to)));
	add_return_sites(&sites, &lowering->shards.items[lowering->shard].crossing_return_sites, 0);
	push(&sites, (struct choice){ .value = KGMP_RETURN_INDIRECT,
				      .target = lowering->return_indirect,
				      .weight = 1 + sites.count / 4 });
	emit_switch(R1, &sites, 0);
	free(sites.items);
}

static void emit_call_gate(const struct lowering *lowering, label gate)
{
	bind(gate);
	assume_step_address();
	emit_transfers(live_at_call_gate(lowering), 0, false);
	restore_scratch();
	emit_goto(lowering->call_indirect);
}

/* Call it once all other resume points are listed. The gates go first, as their PCs are the lowest. */
void emit_gates(struct lowering *lowering)
{
	uint32_t first_pc = kgmp_first_pc(lowering->shard);
	struct choice returns = { .value = first_pc + RETURN_GATE, .target = new_label() };
	struct choice calls = { .value = first_pc + CALL_GATE, .target = new_label() };
	struct choices points = {};

	emit_crossing_return(lowering);
	emit_return_gate(lowering, returns.target);
	emit_call_gate(lowering, calls.target);

	/* Half of all crossings are returns. */
	for_each(point, &lowering->resume_points)
		returns.weight += point->weight;
	calls.weight = returns.weight / 4;
	push(&points, returns);
	push(&points, calls);
	for_each(point, &lowering->resume_points)
		push(&points, *point);
	free(lowering->resume_points.items);
	lowering->resume_points = points;
}
