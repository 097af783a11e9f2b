// SPDX-License-Identifier: MIT
/*
 * The last pass: drop unreachable code, which the verifier refuses, widen the
 * jumps that need it, and replace labels with positions.
 */
#include "assembler.h"

#include <stdlib.h>

/* The kernel expands some instructions after it has checked that jumps fit. */
#define MAX_EXPANSION 12

#define UNBOUND SIZE_MAX
#define NO_PC UINT32_MAX

struct binding {
	size_t item; /* the one that the label precedes, in the shard that is being emitted */
	uint32_t pc; /* once that shard is assembled */
};

/* An instruction of the program's code, to which the PC of a label is yet to be added. */
struct reference {
	size_t index;
	label name;
};

static struct items items;
static DECLARE_VECTOR(bindings, struct binding);
static struct labels bound; /* in this shard */
static DECLARE_VECTOR(references, struct reference);
static uint32_t place;
static label join;

void start_assembly(void)
{
	items.count = 0;
	bindings.count = 0;
	references.count = 0;
	place = 0;
}

label new_label(void)
{
	return push(&bindings, (struct binding){ UNBOUND, NO_PC }) + 1;
}

void bind(label name)
{
	if (bindings.items[name - 1].item == UNBOUND)
		push(&bound, name);
	bindings.items[name - 1].item = items.count;
}

void bind_join(label name)
{
	bind(name);
	join = name;
}

const struct items *emitted(void)
{
	return &items;
}

struct item *item_at(label name)
{
	if (!name || bindings.items[name - 1].item == UNBOUND)
		internal_error("a label is missing");
	return &items.items[bindings.items[name - 1].item];
}

uint32_t label_pc(label name)
{
	if (bindings.items[name - 1].pc == NO_PC)
		internal_error("a label is missing");
	return bindings.items[name - 1].pc;
}

void set_place(uint32_t new_place)
{
	place = new_place;
}

uint32_t current_place(void)
{
	return place;
}

void emit_jump_with_pc(struct bpf_insn jump, label target, label name)
{
	push(&items, (struct item){ .insn = jump,
				    .target = target,
				    .pc_of = name,
				    .join = join,
				    .place = place });
	join = 0;
}

void emit(struct bpf_insn insn)
{
	emit_jump_with_pc(insn, 0, 0);
}

void emit_jump(struct bpf_insn jump, label target)
{
	emit_jump_with_pc(jump, target, 0);
}

void emit_goto(label target)
{
	emit_jump(insn(CODE_GOTO, 0, 0, 0, 0), target);
}

void emit_with_pc(struct bpf_insn insn, label name)
{
	emit_jump_with_pc(insn, 0, name);
}

static void emit_load_64(int dst, int src, uint64_t value, enum link_kind link)
{
	emit(insn(CODE_LOAD_64, dst, src, 0, (int32_t)value));
	items.items[items.count - 1].link = link;
	emit(insn(0, 0, 0, 0, (int32_t)(value >> 32)));
}

void emit_constant(int dst, uint64_t value)
{
	emit_load_64(dst, 0, value, LINK_NONE);
}

void emit_address(int dst, uint64_t address)
{
	emit_load_64(dst, 0, address, LINK_ADDRESS);
}

void emit_arena_reference(void)
{
	emit_load_64(R1, BPF_PSEUDO_MAP_FD, 0, LINK_ARENA);
}

static void keep_reachable(void)
{
	struct {
		struct item **items;
		size_t count;
	} pending = {};

	push(&pending, items.items);
	while (pending.count) {
		for (struct item *item = pending.items[--pending.count]; !item->is_kept; item++) {
			item->is_kept = true;
			if (item->target)
				push(&pending, item_at(item->target));
			if (!falls_through(item))
				break;
		}
	}
	free(pending.items);
}

/* The kernel would remove them too, but with a pass over the whole program for each. */
static void drop_gotos_to_next(void)
{
	struct item *next = &items.items[items.count - 1];

	for (size_t i = items.count - 1; i--;) {
		struct item *item = &items.items[i];

		if (item->is_kept && is_goto(item->insn) && item_at(item->target) > item &&
		    item_at(item->target) <= next)
			item->is_kept = false;
		if (item->is_kept)
			next = item;
	}
}

static unsigned int size_of_item(const struct item *item)
{
	struct bpf_insn inverse = item->insn;

	if (!item->is_far || is_goto(item->insn))
		return item->is_kept;
	return invert_jump(&inverse) ? 2 : 3;
}

/* With net.core.bpf_jit_harden, the kernel builds each constant with two or three more instructions. */
static unsigned int growth_by_blinding(struct bpf_insn insn)
{
	if (insn.code == CODE_LOAD_64)
		return 3;
	if (!insn.code || BPF_CLASS(insn.code) == BPF_ST)
		return 2;
	if (insn.code == move_32(0, 0).code && !insn.imm)
		return 0;
	return (is_alu(insn) || (is_jump(insn) && !is_goto(insn))) && !has_source(insn) ? 2 : 0;
}

static unsigned int growth_of(const struct item *item)
{
	struct bpf_insn insn = item->insn;
	bool is_expanded = insn.code == CODE_MAY_GOTO ||
			   (is_alu(insn) &&
			    (BPF_OP(insn.code) == BPF_DIV || BPF_OP(insn.code) == BPF_MOD));

	return item->is_kept ? (is_expanded ? MAX_EXPANSION : 0) + growth_by_blinding(insn) : 0;
}

static bool widen_jumps(uint32_t first_pc)
{
	uint32_t pc = first_pc, expanded_pc = 0;
	bool widened = false;

	for_each(item, &items) {
		item->pc = pc;
		item->expanded_pc = expanded_pc;
		pc += size_of_item(item);
		expanded_pc += size_of_item(item) + growth_of(item);
	}
	for_each(item, &items) {
		if (!item->is_kept || !item->target || item->is_far)
			continue;
		item->is_far = labs((long)item_at(item->target)->expanded_pc - item->expanded_pc) >
			       INT16_MAX - MAX_EXPANSION;
		widened |= item->is_far;
	}
	return widened;
}

static void write_jump(struct program *program, const struct item *item, struct bpf_insn jump)
{
	int32_t distance = (int32_t)(item_at(item->target)->pc - item->pc - size_of_item(item));

	if (!item->is_far) {
		jump.off = (int16_t)distance;
		push(&program->code, jump);
		return;
	}
	if (!is_goto(jump)) {
		bool inverted = invert_jump(&jump);

		jump.off = 1;
		push(&program->code, jump);
		if (!inverted)
			push(&program->code, insn(CODE_GOTO, 0, 0, 1, 0));
	}
	push(&program->code, insn(CODE_GOTO_FAR, 0, 0, 0, distance));
}

static void write_item(struct program *program, const struct item *item)
{
	struct bpf_insn insn = item->insn;

	if (!program->lines.count ||
	    program->lines.items[program->lines.count - 1].place != item->place)
		push(&program->lines, (struct kgmp_image_line){ item->pc, item->place });
	if (item->link == LINK_ADDRESS)
		push(&program->code_relocs, item->pc);
	if (item->link == LINK_ARENA)
		program->shards.items[program->shards.count - 1].arena_pc = item->pc;
	if (item->pc_of)
		push(&references, (struct reference){ program->code.count, item->pc_of });
	if (item->target)
		write_jump(program, item, insn);
	else
		push(&program->code, insn);
}

void assemble_shard(struct program *program)
{
	size_t start = program->code.count;
	size_t shard = push(&program->shards, (struct kgmp_image_shard){ .start = start });

	/* Never reached: it gives a label at the very end something to precede. */
	emit(insn(CODE_EXIT, 0, 0, 0, 0));
	keep_reachable();
	drop_gotos_to_next();
	while (widen_jumps(kgmp_first_pc(shard)))
		;
	for_each(item, &items)
		if (item->is_kept)
			write_item(program, item);
	program->shards.items[shard].count = program->code.count - start;

	for_each(name, &bound)
		bindings.items[*name - 1] = (struct binding){ UNBOUND, item_at(*name)->pc };
	bound.count = 0;
	items.count = 0;
}

void finish_assembly(struct program *program)
{
	for_each(reference, &references)
		program->code.items[reference->index].imm += (int32_t)label_pc(reference->name);
}
