/* SPDX-License-Identifier: MIT */
/*
 * Lowering makes one BPF program of all functions, with their frames in the
 * arena, so that a task can stop anywhere and go on in a later step. Of a large
 * program it makes several, the shards. lower.c gives the order of the passes.
 *
 * The "object" is the ELF file from LLVM's backend. A "join" is an instruction at which several
 * paths meet. A "place" is a source line, as an index into the image's table of them. The manual's
 * page on the compiler explains safe points, segments and crossings.
 */
#ifndef KGMP_CC_LOWER_H
#define KGMP_CC_LOWER_H

#include "assembler.h"

/* LLVM allocates r0 to r7, and addresses the frame through r10 and the step through r11. */
#define SCRATCH R8
#define FRAME R9
#define SOURCE_FRAME R10
#define SOURCE_STEP R11
#define SOURCE_REGISTERS 8

/* Where on the BPF stack, which lasts for one step, the address of the struct kgmp_step is kept. */
#define STEP_SLOT (-8)

/* Bytes kept free below a callee's frame header, for the registers of a task that stops. */
#define RED_ZONE 56

/* How much likelier a task is to resume after a trap than at a safe point. */
#define TRAP_WEIGHT 32
#define LOOP_TRAP_WEIGHT (4 * TRAP_WEIGHT)

/* Function numbers avoid constants such as SIG_IGN, and are aligned as the optimizer supposes. */
#define FIRST_FUNCTION_NUMBER 256
#define FUNCTION_NUMBER_STEP 8

#define STEP(field) ((int)offsetof(struct kgmp_step, field))
#define HEADER(field) ((int)offsetof(struct kgmp_frame_header, field))

enum op_kind {
	OP_PLAIN,
	OP_CONSTANT, /* of 64 bits */
	OP_ADDRESS, /* of a global */
	OP_CALL,
	OP_CALL_INDIRECT,
	OP_TRAP,
	OP_LEAVE,
	OP_BARRIER,
	OP_UNREACHABLE,
	OP_RETURN,
};

/* One instruction of the object. */
struct op {
	enum op_kind kind;
	struct bpf_insn insn;
	uint64_t value; /* a constant; an address in an arena at KGMP_ARENA_GUARD */
	struct function *function; /* the one that it calls, or whose number it loads */
	uint32_t place;
	regset live_after;
	label return_site;
	bool crosses; /* it calls a function in another shard */
};

struct blocks {
	struct block **items;
	size_t count;
};

struct block {
	DECLARE_VECTOR(ops, struct op);
	struct block *taken; /* if the last op is a conditional jump */
	struct block *next; /* otherwise, unless the last op ends the path */
	struct blocks predecessors;
	size_t order; /* in reverse postorder */
	unsigned int visit; /* the last search that came here */
	regset live_in;
	label start;
	regset in_scratch, in_arena; /* at its end, once it is emitted: see emit_op.c */

	unsigned int depth; /* how many loops it is in */
	struct block *latch; /* if it heads a loop: the empty block that all ways back to it pass */
	bool is_rare; /* a latch that only every few rounds reach */
	bool may_goto, polls; /* what its safe point must do, if anything */
};

struct callee {
	struct function *function;
	unsigned int weight; /* a guess at how often it is called; 0 if those calls never return */
};

struct callees {
	struct callee *items;
	size_t count;
};

struct functions {
	struct function **items;
	size_t count;
};

struct function {
	struct signature signature;
	DECLARE_VECTOR(code, struct op); /* as in the object, where an index is a jump's target */
	struct blocks blocks; /* in the order of their code; the first is the entry */
	struct blocks ordered; /* in reverse postorder */
	uint32_t number; /* the value of a pointer to it */
	unsigned int visit;

	bool is_reachable;
	struct function *next; /* the next reachable one, in the order of their code */
	struct callees callees;

	uint32_t shard;
	size_t size, copy_size; /* estimates: alone, and with all that it usually calls */
	struct function *copy; /* the latest copy of it that was made for another shard */

	bool is_address_taken;
	bool is_recursive; /* by direct calls */
	bool recurses_in_shard;
	unsigned int callers; /* how many direct calls of it its own shard has */
	struct labels return_sites; /* where those calls go on, in order */
	label likely_return; /* the site of its first call of itself, if any */

	uint32_t frame_size;
	uint32_t stack_need; /* bytes for it and for those of its callees that make no check */
	uint32_t whole_need; /* with all that it calls, or very large if that has no bound */
	uint32_t first_stack; /* for a task that starts in it, or 0 for the usual size */
	bool checks_stack;

	label entry, end;
	label door; /* where calls from other shards come in, if there are any */
};

struct shard {
	struct function *first;
	struct labels indirect_return_sites, crossing_return_sites;
};

/* A pointer to a function among the globals. */
struct function_pointer {
	uint64_t offset;
	const struct function *function;
};

struct lowering {
	struct program *program;
	DECLARE_VECTOR(functions, struct function); /* as in the object: copies are not here */
	DECLARE_VECTOR(function_pointers, struct function_pointer);
	struct function *start, *first;
	regset indirect_parameters; /* the registers that any function called by pointer may read */
	DECLARE_VECTOR(shards, struct shard);

	/* The rest is about the shard that is being emitted. */
	uint32_t shard;
	struct choices resume_points;
	struct choices growth_points; /* the resume points at functions' checks of the stack */

	/* Code that all its functions share. */
	label leave, suspend, enter_slowly, call_indirect, return_indirect, return_crossing;
	label bad_access, unreachable, panic;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a loop's variable is declared here */
#define for_each_reachable(each, lowering) \
	for (struct function *each = (lowering)->first; each; each = each->next)

#define for_each_in_shard(each, lowering, number)                            \
	for (struct function *each = (lowering)->shards.items[number].first; \
	     each && each->shard == (number); each = each->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool is_call(const struct op *op)
{
	return op->kind == OP_CALL || op->kind == OP_CALL_INDIRECT;
}

static inline bool is_dead_end(const struct block *block)
{
	return block->ops.count && block->ops.items[block->ops.count - 1].kind == OP_UNREACHABLE;
}

static inline void redirect(struct block *block, const struct block *from, struct block *to)
{
	if (block->taken == from)
		block->taken = to;
	if (block->next == from)
		block->next = to;
}

/* To the verifier, a function with two callers is a cycle: a return may lead to the next call. */
static inline bool entry_has_may_goto(const struct function *function)
{
	return function->callers > 1 || function->recurses_in_shard;
}

static inline regset live_at_entry(const struct function *function)
{
	return function->blocks.items[0]->live_in & function->signature.parameters;
}

static inline bool is_sharded(const struct lowering *lowering)
{
	return lowering->shards.count > 1;
}

/* The passes. */
void read_object(struct lowering *lowering);
void find_blocks(struct function *function);
void order_blocks(struct function *function);
void find_reachable(struct lowering *lowering);
void find_loops(struct function *function);
void build_call_graph(struct lowering *lowering);
void cut_into_shards(struct lowering *lowering);
void count_callers(struct lowering *lowering);
void place_safe_points(struct function *function);
void save_around_calls(const struct lowering *lowering, struct function *function);
void drop_dead_code(const struct lowering *lowering, struct function *function);
void propagate_copies(const struct lowering *lowering, struct function *function);
void coalesce_moves(const struct lowering *lowering, struct function *function);
void shorten_moves(struct function *function);
void skip_empty_blocks(struct function *function);
void compute_addresses_in_scratch(const struct lowering *lowering, struct function *function);
void unroll_loops(struct function *function);
void lay_out_blocks(struct function *function);
void name_return_sites(struct lowering *lowering, struct function *function);
void find_live_registers(const struct lowering *lowering, struct function *function);
void size_frames(struct lowering *lowering);
void emit_step_entry(struct lowering *lowering);
void emit_function(struct lowering *lowering, struct function *function);
void emit_shared_code(struct lowering *lowering);
void emit_primer(void);
void check_size(const struct lowering *lowering);

/* call_graph.c */
void reach_from_roots(struct lowering *lowering);
void add_callee(struct callees *callees, struct function *function, unsigned int weight);

/* shards.c, clusters.c */
bool is_worth_copying(const struct callee *callee, size_t shard_size);
size_t cluster_functions(const struct lowering *lowering, size_t shard_size);

/* loops.c */
struct blocks loop_body(struct block *head, bool (*stops)(const struct block *));

/* liveness.c */
regset read_by(const struct lowering *lowering, const struct function *function,
	       const struct op *op);
regset written_by(const struct op *op);
bool is_dead(const struct op *op);

/* emit_op.c */
void start_block(void);
void enter_block(const struct block *block);
void leave_block(struct block *block);
void assume_step_address(void);
void emit_step_address(void);
void restore_scratch(void);
int take_temporary(regset live);
void emit_frame_address(int dst, int temporary);
void emit_plain(const struct lowering *lowering, const struct block *block, const struct op *op);

/* safe_point.c */
struct safe_point {
	regset live;
	int save_below; /* the offset in the frame under which @live can go */
	bool may_goto, polls;
	bool is_shared; /* it is in the shared code, outside any function */
	uint32_t stack_need; /* the bytes of stack to check for, or 0 */
};

void emit_safe_point(const struct lowering *lowering, struct safe_point point);
void emit_transfers(regset live, int below, bool saving);
void emit_slow_paths(struct lowering *lowering);
void bind_resume_point(struct lowering *lowering, label point, unsigned int weight);

/* emit_function.c */
void add_return_sites(struct choices *choices, const struct labels *sites, uint32_t flags);
void emit_return_switch(const struct lowering *lowering, const struct labels *sites, uint32_t flags,
			bool may_cross);

/* crossings.c */
void emit_crossing_call(const struct lowering *lowering, const struct function *callee);
void emit_crossing_indirect_call(const struct lowering *lowering);
void emit_door(struct lowering *lowering, const struct function *function);
void emit_gates(struct lowering *lowering);

/* primer.c */
label emit_may_goto(label spent);
void emit_primer_link(label next);
void emit_primer_guard(void);

/* segments.c */
void emit_segment_entry(struct lowering *lowering);
void emit_segment_exit(void);

#endif
