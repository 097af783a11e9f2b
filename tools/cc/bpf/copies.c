// SPDX-License-Identifier: MIT
/*
 * Pass: find which registers and spill slots hold the same value, and which
 * upper bits are zero. Then drop the moves, spills, reloads and masks that
 * change nothing, and read each value from a register that stays live anyway.
 *
 * Every rewrite leaves all 64 bits of every register as they were. So the facts
 * stay true, and the live registers, which do not, serve only as a hint.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "lower.h"

/* A set of homes, which can hold a value: the registers, then the frame's lowest 32-bit words. */
typedef uint64_t homes;

#define HOME(index) ((homes)1 << (index))
#define REGISTER_HOMES (HOME(SOURCE_REGISTERS) - 1)
#define SLOT_WORDS (64 - SOURCE_REGISTERS)

struct facts {
	bool is_reached;
	struct value {
		homes lower, whole; /* the homes that equal the register in 32 bits, and in 64 */
		int bits; /* all above these are zero */
	} of[SOURCE_REGISTERS];
};

static const struct signature *signature;
static bool checks_addresses;

static bool is_frame_store(struct bpf_insn insn)
{
	return is_store(insn) && insn.dst_reg == SOURCE_FRAME;
}

static homes word_at(int offset)
{
	int index = (offset + (int)signature->locals) / 4;

	return offset >= -(int)signature->locals && index < SLOT_WORDS ?
		       HOME(SOURCE_REGISTERS + index) :
		       0;
}

/* The spill slot that @insn loads or stores, if any. No pointer reaches those. */
static homes slot_of(struct bpf_insn insn)
{
	bool is_frame_load = BPF_CLASS(insn.code) == BPF_LDX && insn.src_reg == SOURCE_FRAME;

	if (!(is_frame_load || is_frame_store(insn)) || BPF_MODE(insn.code) != BPF_MEM ||
	    access_bits(insn) < 32 || insn.off % 4 ||
	    insn.off + access_bits(insn) / 8 > -(int)signature->variables)
		return 0;
	return word_at(insn.off);
}

static void forget(struct facts *facts, homes lost)
{
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++) {
		if (lost & HOME(reg)) {
			facts->of[reg] = (struct value){ HOME(reg), HOME(reg), 64 };
		} else {
			facts->of[reg].lower &= ~lost;
			facts->of[reg].whole &= ~lost;
		}
	}
}

static homes equals(const struct facts *facts, int reg, bool is_64)
{
	const struct value *value = &facts->of[reg];
	homes found = is_64 ? value->whole : value->lower;

	for (int other = R0; other < SOURCE_REGISTERS && value->bits <= 32; other++)
		if (facts->of[other].bits <= 32)
			found |= value->lower & HOME(other);
	return found;
}

/* The registers that equal @slot. */
static homes holders(const struct facts *facts, homes slot, bool is_64)
{
	homes found = 0;

	for (int reg = R0; reg < SOURCE_REGISTERS; reg++)
		if (equals(facts, reg, is_64) & slot)
			found |= HOME(reg);
	return found;
}

/* @home has just been given the value of the homes in @from. */
static void note_copy(struct facts *facts, homes home, struct value from)
{
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++) {
		struct value *value = &facts->of[reg];

		value->lower |= HOME(reg) == home ? from.lower : from.lower & HOME(reg) ? home : 0;
		value->whole |= HOME(reg) == home ? from.whole : from.whole & HOME(reg) ? home : 0;
	}
}

static int bits_of(uint64_t value)
{
	return value ? 64 - __builtin_clzl(value) : 0;
}

static int result_bits(const struct facts *facts, const struct op *op)
{
	struct bpf_insn insn = op->insn;
	int width = BPF_CLASS(insn.code) == BPF_ALU ? 32 : 64, source = bits_of((int64_t)insn.imm);

	if (BPF_CLASS(insn.code) == BPF_LDX)
		return BPF_MODE(insn.code) == BPF_MEM ? access_bits(insn) : 64;
	if (!is_alu(insn) || BPF_OP(insn.code) == BPF_END)
		return 64;
	if (has_source(insn))
		source = insn.src_reg < SOURCE_REGISTERS ? facts->of[insn.src_reg].bits : 64;
	if (BPF_OP(insn.code) == BPF_MOV && !insn.off)
		return MIN(width, source);
	if (BPF_OP(insn.code) == BPF_AND)
		return MIN(MIN(width, source), facts->of[insn.dst_reg].bits);
	return width;
}

/* The homes of the value that @insn moves, loads or stores. */
static struct value copied_by(const struct facts *facts, struct bpf_insn insn)
{
	bool is_64 = is_alu(insn) ? BPF_CLASS(insn.code) == BPF_ALU64 : access_bits(insn) == 64;
	homes slot = slot_of(insn);

	if (slot && BPF_CLASS(insn.code) == BPF_LDX)
		return (struct value){ .lower = slot | holders(facts, slot, false),
				       .whole = is_64 ? slot | holders(facts, slot, true) : 0 };
	if ((is_move(insn) || slot) && has_source(insn) && insn.src_reg < SOURCE_REGISTERS)
		return (struct value){ .lower = equals(facts, insn.src_reg, false),
				       .whole = is_64 ? equals(facts, insn.src_reg, true) : 0 };
	return (struct value){};
}

static void apply(struct facts *facts, const struct op *op)
{
	struct bpf_insn insn = op->insn;
	struct value from = copied_by(facts, insn);
	homes lost = written_by(op) & REGISTER_HOMES, home = lost;
	int bits = result_bits(facts, op);

	if (is_call(op))
		lost = REGISTER_HOMES;
	if (is_frame_store(insn)) {
		/* A slot of 64 bits that starts a word earlier overlaps too. */
		for (int byte = -4; byte < access_bits(insn) / 8; byte++) {
			for (int reg = R0; reg < SOURCE_REGISTERS; reg++) {
				facts->of[reg].whole &= ~word_at(insn.off + byte);
				facts->of[reg].lower &= byte < 0 ? ~0UL : ~word_at(insn.off + byte);
			}
		}
		home = slot_of(insn);
		from.whole &= REGISTER_HOMES;
		from.lower &= REGISTER_HOMES;
	}
	forget(facts, lost);
	note_copy(facts, home, from);
	if (is_alu(insn) || BPF_CLASS(insn.code) == BPF_LDX)
		facts->of[insn.dst_reg].bits = bits;
}

/* Keeps in @into what also holds in @other. Returns whether that changed it. */
static bool meet(struct facts *into, const struct facts *other)
{
	bool changed = !into->is_reached;

	if (!into->is_reached)
		*into = *other;
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++) {
		struct value *value = &into->of[reg], before = *value;

		value->lower &= other->of[reg].lower;
		value->whole &= equals(other, reg, true);
		value->bits = MAX(value->bits, other->of[reg].bits);
		changed |= value->lower != before.lower || value->whole != before.whole ||
			   value->bits != before.bits;
	}
	return changed;
}

/* What holds at the start of each block, by its order. */
static struct facts *find_facts(const struct function *function)
{
	struct facts *at_start = allocate(function->ordered.count, sizeof(*at_start));
	bool changed;

	at_start[0].is_reached = true;
	forget(&at_start[0], REGISTER_HOMES);
	do {
		changed = false;
		for_each(each, &function->ordered) {
			const struct block *block = *each;
			struct facts facts = at_start[block->order];

			for_each(op, &block->ops)
				apply(&facts, op);
			if (block->taken)
				changed |= meet(&at_start[block->taken->order], &facts);
			if (block->next)
				changed |= meet(&at_start[block->next->order], &facts);
		}
	} while (changed);
	return at_start;
}

/* A stand-in for @reg as an operand of @op, so that the move that filled @reg may die. */
static int choose_operand(const struct facts *facts, const struct op *op, int reg, bool is_64)
{
	homes staying = op->live_after & ~written_by(op) & REGISTER_HOMES, choices;

	if (reg >= SOURCE_REGISTERS)
		return reg;
	choices = equals(facts, reg, is_64);
	if (is_move(op->insn) && choices & HOME(op->insn.dst_reg))
		return op->insn.dst_reg;
	return !(staying & HOME(reg)) && choices & staying ? __builtin_ctzl(choices & staying) :
							     reg;
}

static void choose_operands(const struct facts *facts, struct op *op)
{
	struct bpf_insn *insn = &op->insn;
	bool is_64 = BPF_CLASS(insn->code) == BPF_ALU64 || BPF_CLASS(insn->code) == BPF_JMP;

	if (op->kind != OP_PLAIN || is_atomic(*insn))
		return;
	if (is_store(*insn)) {
		insn->dst_reg = choose_operand(facts, op, insn->dst_reg, checks_addresses);
		is_64 = access_bits(*insn) == 64;
	} else if (is_jump(*insn)) {
		insn->dst_reg = choose_operand(facts, op, insn->dst_reg, is_64);
	} else if (BPF_CLASS(insn->code) == BPF_LDX) {
		is_64 = checks_addresses;
	}
	if (has_source(*insn))
		insn->src_reg = choose_operand(facts, op, insn->src_reg, is_64);
}

static bool masks_nothing(const struct facts *facts, struct bpf_insn insn)
{
	int bits = facts->of[insn.dst_reg].bits;

	return BPF_OP(insn.code) == BPF_AND && !has_source(insn) && bits < 32 &&
	       !(~insn.imm & ((1U << bits) - 1));
}

/* What is useless becomes a move of a register to itself, which is dead code. */
static void simplify(const struct facts *facts, struct bpf_insn *insn)
{
	homes held = holders(facts, slot_of(*insn), access_bits(*insn) == 64);
	int dst = insn->dst_reg, src = insn->src_reg;

	if (held && BPF_CLASS(insn->code) == BPF_LDX)
		*insn = move(access_bits(*insn) == 64, dst,
			     held & HOME(dst) ? dst : __builtin_ctzl(held));
	else if (held & HOME(src) && BPF_CLASS(insn->code) == BPF_STX)
		*insn = move(true, src, src);
	else if (is_alu(*insn) && masks_nothing(facts, *insn))
		*insn = move(true, dst, dst);
	else if (is_alu(*insn) && BPF_OP(insn->code) == BPF_MOV && insn->off &&
		 facts->of[src].bits < insn->off)
		*insn = move(false, dst, src);
}

/* A move of a value without an upper half may have either width. This picks the cheaper. */
static void choose_width(const struct facts *facts, struct bpf_insn *insn)
{
	if (is_move(*insn) && insn->src_reg < SOURCE_REGISTERS &&
	    facts->of[insn->src_reg].bits <= 32)
		*insn = move(insn->dst_reg == insn->src_reg, insn->dst_reg, insn->src_reg);
}

/* "a = 5; a += b" becomes "a = b; a += 5", whose move can often go. */
static void put_constant_last(struct bpf_insn *first, struct bpf_insn *second)
{
	int dst = first->dst_reg, src = second->src_reg;

	if (first->code != move_32(0, 0).code || second->code != (BPF_ALU | BPF_ADD | BPF_X) ||
	    second->dst_reg != dst || src == dst)
		return;
	*second = insn(second->code & ~BPF_X, dst, 0, 0, first->imm);
	*first = move(false, dst, src);
}

void propagate_copies(const struct lowering *lowering, struct function *function)
{
	struct facts *at_start;

	signature = &function->signature;
	checks_addresses = lowering->program->options->check;
	for_each(block, &function->blocks)
		for (size_t i = 1; i < (*block)->ops.count; i++)
			put_constant_last(&(*block)->ops.items[i - 1].insn,
					  &(*block)->ops.items[i].insn);
	at_start = find_facts(function);
	for_each(block, &function->ordered) {
		struct facts *facts = &at_start[(*block)->order];

		for_each(op, &(*block)->ops) {
			simplify(facts, &op->insn);
			choose_operands(facts, op);
			choose_width(facts, &op->insn);
			apply(facts, op);
		}
	}
	free(at_start);
}
