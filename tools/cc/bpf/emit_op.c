// SPDX-License-Identifier: MIT
/* Emitting arithmetic, loads and stores, and keeping track of what the scratch register holds. */
#include "lower.h"

/* What the scratch register holds: one of these, or the number of the register that it is a cast of. */
enum {
	HOLDS_SOME_ADDRESS = -1,
	HOLDS_STEP = -2,
	HOLDS_NUMBER = -3
};

static int scratch = HOLDS_SOME_ADDRESS;
static regset in_arena; /* registers that --check need not look at again */

/* Forgets what is known of the registers, since control may come here from elsewhere. */
void start_block(void)
{
	scratch = HOLDS_SOME_ADDRESS;
	in_arena = 0;
}

/* Keeps what is known at the end of all predecessors. Nothing is known of one not yet emitted. */
void enter_block(const struct block *block)
{
	regset in_scratch = block->predecessors.count ? ~0U : 0;

	in_arena = in_scratch;
	for_each(from, &block->predecessors) {
		in_scratch &= (*from)->in_scratch;
		in_arena &= (*from)->in_arena;
	}
	scratch = in_scratch ? __builtin_ctz(in_scratch) : HOLDS_SOME_ADDRESS;
}

void leave_block(struct block *block)
{
	block->in_scratch = scratch >= 0 ? LOWER(scratch) : 0;
	block->in_arena = in_arena;
}

/* The scratch register holds the step's address at each resume point. */
void assume_step_address(void)
{
	start_block();
	scratch = HOLDS_STEP;
}

static void fill_scratch(int content, struct bpf_insn insn)
{
	if (scratch != content)
		emit(insn);
	scratch = content;
}

void emit_step_address(void)
{
	fill_scratch(HOLDS_STEP, load(BPF_DW, SCRATCH, R10, STEP_SLOT));
}

/* Wherever paths join, the scratch register must hold an arena pointer: see primer.c. */
void restore_scratch(void)
{
	if (scratch == HOLDS_STEP || scratch == HOLDS_NUMBER)
		fill_scratch(HOLDS_SOME_ADDRESS, alu_reg(BPF_MOV, SCRATCH, FRAME));
}

/* A register that is free to take a number. */
int take_temporary(regset live)
{
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++) {
		if (live & LOWER(reg))
			continue;
		if (scratch == reg)
			scratch = HOLDS_SOME_ADDRESS;
		return reg;
	}
	scratch = HOLDS_NUMBER;
	return SCRATCH;
}

/* The frame register has only an address's lower half. */
void emit_frame_address(int dst, int temporary)
{
	emit(to_unknown(dst, FRAME));
	emit_address(temporary, 0);
	emit(alu_reg(BPF_ADD, dst, temporary));
}

/* The failure comes first, so that the verifier need not put it aside for later. */
static void emit_check(const struct lowering *lowering, int base, int offset)
{
	label good = new_label();

	emit_address(SCRATCH, KGMP_ARENA_GUARD + (uint64_t)UINT32_MAX - offset);
	emit(alu_reg(BPF_SUB, SCRATCH, base));
	emit(alu_imm(BPF_RSH, SCRATCH, 32));
	emit_jump(if_imm_32(BPF_JEQ, SCRATCH, 0), good);
	emit_with_pc(move_32(R1, 0), good);
	emit_goto(lowering->bad_access);
	bind(good);
	scratch = HOLDS_NUMBER;
	in_arena |= LOWER(base);
}

/* The register through which to reach what @base points at. */
static int emit_base(const struct lowering *lowering, int base, int offset)
{
	if (base == SOURCE_FRAME)
		return FRAME;
	if (base == SCRATCH)
		return SCRATCH;
	if (base == SOURCE_STEP) {
		emit_step_address();
		return SCRATCH;
	}
	if (lowering->program->options->check && !(in_arena & LOWER(base)))
		emit_check(lowering, base, offset);
	fill_scratch(base, to_arena(SCRATCH, base));
	return SCRATCH;
}

/* Whether the next access after @load wants the cast that the scratch register has now. */
static bool scratch_is_wanted(const struct op *load, const struct op *end)
{
	if (scratch < 0 || load->insn.src_reg == scratch || load->insn.src_reg >= SOURCE_REGISTERS)
		return false;
	for (const struct op *op = load; op < end; op++) {
		if (op != load && base_of(op->insn) >= 0 && base_of(op->insn) != SOURCE_FRAME)
			return base_of(op->insn) == scratch;
		if (written_by(op) & LOWER(scratch))
			break;
	}
	return false;
}

/* Linux 6.12 cannot extend a sign as it loads from an arena. */
static void emit_load(const struct lowering *lowering, const struct op *op, const struct op *end)
{
	struct bpf_insn insn = op->insn;
	int base = insn.dst_reg;

	if (insn.src_reg == SOURCE_STEP && scratch != HOLDS_STEP)
		emit(load(BPF_DW, base, R10, STEP_SLOT));
	else if (!lowering->program->options->check && scratch_is_wanted(op, end))
		emit(to_arena(base, insn.src_reg));
	else
		base = emit_base(lowering, insn.src_reg, insn.off);
	emit(load(BPF_SIZE(insn.code), insn.dst_reg, base, insn.off));
	if (BPF_MODE(insn.code) == MODE_MEMSX)
		emit(extend_sign(insn.dst_reg, access_bits(insn)));
}

static bool is_copy(struct bpf_insn insn)
{
	return insn.code == (BPF_ALU64 | BPF_MOV | BPF_X) && !insn.off;
}

static void emit_value(const struct op *op)
{
	if (op->kind == OP_CONSTANT && op->value <= UINT32_MAX)
		emit(move_32(op->insn.dst_reg, (int32_t)op->value));
	else if (op->kind == OP_ADDRESS)
		emit_address(op->insn.dst_reg, op->value);
	else
		emit_constant(op->insn.dst_reg, op->value);
}

/*
 * Whether the verifier forgets, before @end, that @reg took part in @move. It
 * remembers across additions, and some kernels across changes of sign or byte order.
 */
static bool is_unlinked(int reg, const struct op *move, const struct op *end)
{
	for (const struct op *op = move + 1; op < end && !is_call(op) && op->kind != OP_TRAP;
	     op++) {
		int code = BPF_OP(op->insn.code);

		if (!(written_by(op) & LOWER(reg)) || is_atomic(op->insn))
			continue;
		if (!is_alu(op->insn) ||
		    (code != BPF_ADD && code != BPF_SUB && code != BPF_NEG && code != BPF_END))
			return true;
	}
	return false;
}

/* No two registers may be linked as copies where paths join: see primer.c. */
static void emit_move(const struct op *op, const struct op *end)
{
	struct bpf_insn insn = op->insn;
	int dst = insn.dst_reg, src = insn.src_reg;
	bool needs_upper = BPF_CLASS(insn.code) == BPF_ALU64;

	if ((insn.off || needs_upper) && src != SOURCE_FRAME && is_unlinked(dst, op, end) &&
	    is_unlinked(src, op, end)) {
		emit(insn);
	} else if (insn.off || !needs_upper) {
		emit(to_unknown(dst, src == SOURCE_FRAME ? FRAME : src));
		insn.src_reg = dst;
		if (insn.off)
			emit(insn);
	} else if (src == SOURCE_FRAME) {
		emit_frame_address(dst, take_temporary(op->live_after));
	} else {
		emit(move_32(dst, 0));
		emit(alu_reg(BPF_OR, dst, src));
	}
}

/* Whether @op leaves an address in or right beside the arena. */
static bool stays_in_arena(const struct op *op)
{
	struct bpf_insn insn = op->insn;

	if (is_copy(insn))
		return insn.src_reg == SOURCE_FRAME || in_arena & LOWER(insn.src_reg);
	if (insn.code == alu_imm(BPF_ADD, 0, 0).code)
		return in_arena & LOWER(insn.dst_reg) && insn.imm == (int16_t)insn.imm;
	return op->kind == OP_ADDRESS;
}

void emit_plain(const struct lowering *lowering, const struct block *block, const struct op *op)
{
	const struct op *end = block->ops.items + block->ops.count;
	struct bpf_insn insn = op->insn;

	if (op->kind != OP_PLAIN) {
		emit_value(op);
	} else if (is_alu(insn) && insn.dst_reg == SCRATCH) {
		emit(insn);
		scratch = HOLDS_SOME_ADDRESS;
	} else if (BPF_CLASS(insn.code) == BPF_LDX) {
		emit_load(lowering, op, end);
	} else if (is_alu(insn) && BPF_OP(insn.code) == BPF_MOV && BPF_SRC(insn.code) == BPF_X) {
		emit_move(op, end);
	} else {
		if (!is_alu(insn))
			insn.dst_reg = emit_base(lowering, insn.dst_reg, insn.off);
		else if (insn.dst_reg >= SOURCE_REGISTERS)
			internal_error("the backend writes r%d", insn.dst_reg);
		if (insn.src_reg >= SOURCE_REGISTERS)
			internal_error("the backend reads r%d", insn.src_reg);
		emit(insn);
	}
	in_arena = stays_in_arena(op) ? in_arena | written_by(op) : in_arena & ~written_by(op);
	if (scratch >= 0 && written_by(op) & LOWER(scratch))
		scratch = HOLDS_SOME_ADDRESS;
}
