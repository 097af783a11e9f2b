// SPDX-License-Identifier: GPL-2.0-only
/*
 * A libFuzzer target: any graph of branches, calls and traps, in place of the
 * backend's object. Lowering must make of it what the verifier can accept. It
 * checks for itself that every cycle has a may_goto.
 */
#include <bpf/lower.h>
#include <stdlib.h>

#define MAX_FUNCTIONS 6
#define MAX_OPS 48

static const uint8_t *input, *input_end;

static unsigned int pick(unsigned int choices)
{
	return input < input_end ? *input++ % choices : 0;
}

/* Function 0 starts the task, and nothing calls it. */
static struct function *pick_callee(struct lowering *lowering)
{
	return &lowering->functions.items[1 + pick(lowering->functions.count - 1)];
}

static struct op pick_op(struct lowering *lowering, int index, int count)
{
	int dst = (int)pick(SOURCE_REGISTERS), src = (int)pick(SOURCE_REGISTERS);
	int distance = (int)pick(count) - index - 1;
	struct bpf_insn call = insn(BPF_JMP | BPF_CALL, dst, 0, 0, 0);

	switch (pick(12)) {
	case 0:
		return (struct op){ .insn = alu_reg(BPF_MOV, dst, src) };
	case 1:
		return (struct op){ .insn = load(BPF_DW, dst, src, 8) };
	case 2:
		return (struct op){ .insn = store(BPF_W, dst, 0, src) };
	case 3:
		return (struct op){ .insn = insn(CODE_GOTO, 0, 0, distance, 0) };
	case 4:
		return (struct op){ .kind = OP_CALL,
				    .insn = call,
				    .function = pick_callee(lowering) };
	case 5:
		return (struct op){ .kind = OP_CALL_INDIRECT, .insn = call };
	case 6:
		return (struct op){ .kind = OP_TRAP, .insn = call };
	case 7:
		return (struct op){ .kind = OP_UNREACHABLE, .insn = call };
	case 8:
		return (struct op){ .kind = OP_RETURN, .insn = insn(CODE_EXIT, 0, 0, 0, 0) };
	default:
		return (struct op){ .insn = insn(BPF_JMP | BPF_JGT | BPF_X, dst, src, distance,
						 0) };
	}
}

void read_object(struct lowering *lowering)
{
	for (unsigned int i = 0, count = 2 + pick(MAX_FUNCTIONS - 1); i < count; i++) {
		struct function function = { .number = 256 + 8 * i };

		function.signature.is_start = !i;
		function.signature.is_public = i && pick(2);
		function.signature.locals = 8 * pick(40);
		function.signature.parameters = pick(2) * WHOLE(R1);
		function.signature.result = pick(2) * WHOLE(R0);
		push(&lowering->functions, function);
	}
	for_each(function, &lowering->functions) {
		int count = 2 + (int)pick(MAX_OPS);

		/* As in the task library, the first function calls through a pointer. */
		if (function->signature.is_start)
			push(&function->code,
			     (struct op){ .kind = OP_CALL_INDIRECT,
					  .insn = insn(BPF_JMP | BPF_CALL, R5, 0, 0, 0) });
		while ((int)function->code.count < count - 1)
			push(&function->code, pick_op(lowering, (int)function->code.count, count));
		push(&function->code,
		     (struct op){ .kind = OP_RETURN, .insn = insn(CODE_EXIT, 0, 0, 0, 0) });
	}
}

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void check_shard(const struct program *program, const struct kgmp_image_shard *shard)
{
	const struct bpf_insn *code = program->code.items + shard->start;
	size_t count = shard->count;

	require(code[kgmp_pc_index(shard->arena_pc)].code == CODE_LOAD_64);
	require(is_goto(code[count - 1]) || code[count - 1].code == CODE_EXIT);
	for (size_t pc = 0; pc < count; pc++) {
		size_t target = pc + 1 + jump_distance(code[pc]);

		require(BPF_CLASS(code[pc].code) != BPF_JMP || BPF_OP(code[pc].code) != BPF_CALL);
		require(code[pc].dst_reg <= R10 && code[pc].src_reg <= R10);
		if (is_jump(code[pc]))
			require(target < count && code[target].code &&
				(code[pc].code != CODE_MAY_GOTO || target != pc + 1));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct options options = { .first_stack = KGMP_SEGMENT_MIN };
	struct program program = { .options = &options };

	input = bytes;
	input_end = bytes + size;
	options.check = pick(2);
	options.preempt_always = pick(2);
	options.shard_size = pick(2) ? 1 + 4 * pick(256) : 0;
	lower(&program);
	for_each(shard, &program.shards)
		check_shard(&program, shard);
	return 0;
}
