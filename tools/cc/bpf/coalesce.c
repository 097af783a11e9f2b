// SPDX-License-Identifier: MIT
/*
 * Pass: rename registers so that both sides of a move get the same one. LLVM
 * leaves many moves, since it takes a register's lower half for another register.
 *
 * A web is a set of writes of a register and of the reads that they reach, so it
 * can only be renamed as a whole. Two webs are rivals if one is live where the
 * other is written.
 */
#include <stdlib.h>

#include "lower.h"

#define NO_WEB SIZE_MAX
#define ANY_REGISTER ((1U << SOURCE_REGISTERS) - 1)

struct web {
	size_t parent; /* the web that it has become part of, or itself */
	DECLARE_VECTOR(rivals, size_t);
	int reg;
	bool is_pinned; /* to its register, by the calling convention or an instruction */
};

/* An op, and the webs of its registers. */
struct use {
	struct op *op;
	size_t dst, src;
	unsigned int depth;
};

struct uses {
	struct use *items;
	size_t count;
};

static DECLARE_VECTOR(webs, struct web);

static size_t new_web(int reg, bool is_pinned)
{
	return push(&webs,
		    (struct web){ .parent = webs.count, .reg = reg, .is_pinned = is_pinned });
}

static struct web *web_at(size_t index)
{
	struct web *web = &webs.items[index];

	while (web != &webs.items[web->parent]) {
		web->parent = webs.items[web->parent].parent;
		web = &webs.items[web->parent];
	}
	return web;
}

static void unite(struct web *a, struct web *b)
{
	struct web *small = a->rivals.count < b->rivals.count ? a : b, *large = small == a ? b : a;

	if (a == b)
		return;
	for_each(rival, &small->rivals)
		push(&large->rivals, *rival);
	large->is_pinned |= small->is_pinned;
	small->parent = large->parent;
}

static void add_rivals(const size_t *current, int reg, regset live)
{
	for (int other = R0; other < SOURCE_REGISTERS; other++) {
		if (other == reg || !(live & LOWER(other)))
			continue;
		push(&web_at(current[reg])->rivals, current[other]);
		push(&web_at(current[other])->rivals, current[reg]);
	}
}

/* @current has the web of each register before @op, and then after it. */
static struct use follow_op(struct op *op, regset read, size_t *current)
{
	struct bpf_insn insn = op->insn;
	bool is_free = is_atomic(insn) ? false : op->kind == OP_PLAIN || insn.code == CODE_LOAD_64;
	bool replaces = !is_free || !is_alu(insn) || BPF_OP(insn.code) == BPF_MOV;
	struct use use = { .op = op, .dst = NO_WEB, .src = NO_WEB };

	if (is_free && has_source(insn) && insn.src_reg < SOURCE_REGISTERS)
		use.src = current[insn.src_reg];
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++) {
		if (!is_free && read & LOWER(reg))
			web_at(current[reg])->is_pinned = true;
		if (replaces && written_by(op) & LOWER(reg))
			current[reg] = new_web(reg, !is_free);
	}
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++)
		if (written_by(op) & LOWER(reg))
			add_rivals(current, reg, op->live_after);
	if (is_free && insn.dst_reg < SOURCE_REGISTERS)
		use.dst = current[insn.dst_reg];
	return use;
}

static size_t web_at_start(const struct block *block, int reg)
{
	return block->order * SOURCE_REGISTERS + reg;
}

static void follow_edge(const size_t *current, const struct block *to)
{
	for (int reg = R0; to && reg < SOURCE_REGISTERS; reg++)
		if (to->live_in & LOWER(reg))
			unite(web_at(current[reg]), web_at(web_at_start(to, reg)));
}

static struct uses find_webs(const struct lowering *lowering, const struct function *function)
{
	size_t current[SOURCE_REGISTERS];
	struct uses uses = {};

	for_each(block, &function->ordered)
		for (int reg = R0; reg < SOURCE_REGISTERS; reg++)
			new_web(reg, !(*block)->order);
	for_each(block, &function->ordered) {
		for (int reg = R0; reg < SOURCE_REGISTERS; reg++)
			current[reg] = web_at_start(*block, reg);
		for_each(op, &(*block)->ops) {
			push(&uses, follow_op(op, read_by(lowering, function, op), current));
			uses.items[uses.count - 1].depth = (*block)->depth;
		}
		follow_edge(current, (*block)->taken);
		follow_edge(current, (*block)->next);
	}
	return uses;
}

static unsigned int allowed_registers(const struct web *web)
{
	return web->is_pinned ? 1U << web->reg : ANY_REGISTER;
}

static unsigned int free_registers(const struct web *web)
{
	unsigned int registers = allowed_registers(web);

	for (size_t i = 0; i < web->rivals.count && registers; i++)
		registers &= ~(1U << web_at(web->rivals.items[i])->reg);
	return registers;
}

/* Moves the rivals of @web out of @reg. Those that have moved before a failure stay moved. */
static bool vacate(const struct web *web, int reg)
{
	for_each(each, &web->rivals) {
		struct web *rival = web_at(*each);
		unsigned int elsewhere;

		if (rival->reg != reg)
			continue;
		elsewhere = free_registers(rival) & ~(1U << reg);
		if (!elsewhere)
			return false;
		rival->reg = __builtin_ctz(elsewhere);
	}
	return true;
}

static void try_to_merge(struct web *a, struct web *b)
{
	unsigned int allowed = allowed_registers(a) & allowed_registers(b), choices;

	if (a == b)
		return;
	for_each(rival, &a->rivals)
		if (web_at(*rival) == b)
			return;
	choices = free_registers(a) & free_registers(b);
	for (int reg = R0; reg < SOURCE_REGISTERS && !choices; reg++)
		if (allowed & 1U << reg && vacate(a, reg) && vacate(b, reg))
			choices = 1U << reg;
	if (!choices)
		return;
	a->reg = choices & 1U << b->reg ? b->reg : __builtin_ctz(choices);
	b->reg = a->reg;
	unite(a, b);
}

/* The moves in the deepest loops get the first choice of registers. */
static void merge_moves(const struct uses *uses)
{
	unsigned int deepest = 0;

	for_each(use, uses)
		deepest = use->depth > deepest ? use->depth : deepest;
	for (unsigned int depth = deepest + 1; depth--;)
		for_each(use, uses)
			if (use->depth == depth && use->src != NO_WEB && is_alu(use->op->insn) &&
			    BPF_OP(use->op->insn.code) == BPF_MOV)
				try_to_merge(web_at(use->dst), web_at(use->src));
}

/* No register may be live across a call. */
void coalesce_moves(const struct lowering *lowering, struct function *function)
{
	struct uses uses = find_webs(lowering, function);

	merge_moves(&uses);
	for_each(use, &uses) {
		if (use->dst != NO_WEB)
			use->op->insn.dst_reg = web_at(use->dst)->reg;
		if (use->src != NO_WEB)
			use->op->insn.src_reg = web_at(use->src)->reg;
	}
	for_each(web, &webs)
		free(web->rivals.items);
	webs.count = 0;
	free(uses.items);
}
