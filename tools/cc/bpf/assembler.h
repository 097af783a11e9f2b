/* SPDX-License-Identifier: MIT */
/* Collects each shard's instructions, with labels in place of positions. */
#ifndef KGMP_CC_ASSEMBLER_H
#define KGMP_CC_ASSEMBLER_H

#include "insn.h"
#include "program.h"

/* The name of a position in the code. 0 stands for no label. */
typedef uint32_t label;

struct labels {
	label *items;
	size_t count;
};

/* Where to go if a register holds @value plus the PC of @pc_of, if that is given. */
struct choice {
	uint32_t value;
	label pc_of;
	label target;
	unsigned int weight; /* likelier choices get shorter searches */
};

struct choices {
	struct choice *items;
	size_t count;
};

void start_assembly(void);
label new_label(void);
void bind(label name);
/* Binds a join: on each path that arrives, the scratch register is free and r0 to r7 hold numbers. */
void bind_join(label name);

/* Where the following instructions come from in the source. */
void set_place(uint32_t place);
uint32_t current_place(void);

void emit(struct bpf_insn insn);
void emit_jump(struct bpf_insn jump, label target);
void emit_goto(label target);
/* Adds the PC of @name to the instruction's immediate. */
void emit_with_pc(struct bpf_insn insn, label name);
void emit_jump_with_pc(struct bpf_insn jump, label target, label name);
void emit_constant(int dst, uint64_t value);
/* @address supposes an arena at KGMP_ARENA_GUARD. The loader moves it. */
void emit_address(int dst, uint64_t address);
void emit_arena_reference(void);

/*
 * Jump by the lower half of @reg, through a tree of comparisons. The choices
 * must be in rising order. Without @otherwise, one of them must match.
 */
void emit_switch(int reg, const struct choices *choices, label otherwise);

enum link_kind {
	LINK_NONE,
	LINK_ADDRESS,
	LINK_ARENA
};

/* An instruction that has been emitted. */
struct item {
	struct bpf_insn insn;
	label target, pc_of;
	label join; /* the join that is bound to it, if any */
	uint32_t place;
	enum link_kind link;
	bool is_kept, is_far;
	uint32_t pc;
	uint32_t expanded_pc; /* the most that its PC can be after the kernel's expansions */
};

struct items {
	struct item *items;
	size_t count;
};

const struct items *emitted(void);
struct item *item_at(label name);

static inline bool falls_through(const struct item *item)
{
	return !is_goto(item->insn) && item->insn.code != CODE_EXIT;
}

/* Adds what has been emitted to the program's code, relocations and lines, as its next shard. */
void assemble_shard(struct program *program);
/* Fills in the PCs that instructions hold, which may be those of later shards. */
void finish_assembly(struct program *program);
uint32_t label_pc(label name);

#endif
