// SPDX-License-Identifier: GPL-2.0-only
// test: quick=first
/* The loader's rewriting for arm64 puts barriers where they belong, and changes no result. */
#include <errno.h>
#include <stdlib.h>

#include "arm64_code.h"
#include "harness.h"
#include "image_format.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define INSN(...) ((struct bpf_insn){ __VA_ARGS__ })
#define LOAD INSN(BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0, BPF_REG_8, 0, 0)
#define STORE(base, offset, value) INSN(BPF_ST | BPF_MEM | BPF_W, base, 0, offset, value)
#define ATOMIC(operation) INSN(BPF_STX | BPF_ATOMIC | BPF_W, BPF_REG_8, BPF_REG_1, 0, operation)
#define EXIT INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

/* A letter for each access of the rewritten @code: Barrier, Load, Store or Atomic. */
static const char *accesses(const struct bpf_insn *code, size_t count)
{
	static char letters[32];
	struct bpf_insn *out = NULL;
	long length = rewrite_for_arm64(code, count, marks_barriers(code, count), &out);
	char *next = letters;

	for (long i = 0; i < length; i++) {
		int class = BPF_CLASS(out[i].code);

		if (class == BPF_STX && BPF_MODE(out[i].code) == BPF_ATOMIC)
			*next++ = out[i].dst_reg == BPF_REG_10 ? 'B' : 'A';
		else if (class == BPF_LDX || class == BPF_ST)
			*next++ = class == BPF_LDX ? 'L' : 'S';
	}
	*next = 0;
	free(out);
	return letters;
}

TEST(a_mark_becomes_a_barrier)
{
	const struct bpf_insn code[] = { LOAD, LOAD, KGMP_BARRIER_MARK, STORE(8, 0, 1), EXIT };

	EXPECT_STREQ("BLLBS", accesses(code, LENGTH(code)));
}

TEST(an_atomic_that_fetches_nothing_is_ordered_too)
{
	const struct bpf_insn code[] = {
		ATOMIC(BPF_ADD), LOAD, ATOMIC(BPF_ADD | BPF_FETCH), LOAD, KGMP_BARRIER_MARK, EXIT,
	};

	EXPECT_STREQ("BBABLALB", accesses(code, LENGTH(code)));
}

TEST(without_marks_every_access_is_ordered)
{
	const struct bpf_insn code[] = { LOAD, STORE(9, -4, 1), LOAD, EXIT };

	EXPECT_STREQ("BBLBSBL", accesses(code, LENGTH(code)));
}

TEST(barriers_leave_the_programs_stack_alone)
{
	const struct bpf_insn code[] = { STORE(BPF_REG_10, -20, 1), EXIT };
	struct bpf_insn *out;

	ASSERT_LT(0, rewrite_for_arm64(code, LENGTH(code), true, &out));
	EXPECT_EQ(-32, out[1].off);
	free(out);
}

TEST(a_jump_out_of_the_program_is_refused)
{
	struct bpf_insn code[] = { INSN(BPF_JMP | BPF_JA, 0, 0, 1, 0), EXIT }, *out;

	EXPECT_EQ(-ENOEXEC, rewrite_for_arm64(code, LENGTH(code), true, &out));
	code[0] = INSN(BPF_JMP32 | BPF_JA, 0, 0, 0, INT32_MIN);
	EXPECT_EQ(-ENOEXEC, rewrite_for_arm64(code, LENGTH(code), true, &out));
}

/* A hash of the first @stores stores that @code makes. Whether a branch is taken depends on it. */
static uint64_t trace(const struct bpf_insn *code, int stores)
{
	uint64_t hash = 0, frame = 0;

	for (const struct bpf_insn *at = code; stores && at->code != EXIT.code; at++) {
		if (at->code == STORE(0, 0, 0).code) {
			hash = hash * 6364136223846793005 + frame + at->off + 65536L * at->imm;
			stores--;
		} else if (at->code == (BPF_ALU64 | BPF_ADD)) {
			frame += at->imm;
		} else if (at->code == (BPF_ALU64 | BPF_SUB)) {
			frame -= at->imm;
		} else if (at->code == (BPF_JMP32 | BPF_JA)) {
			at += at->imm;
		} else if (at->code == (BPF_JMP | BPF_JA) ||
			   (at->code == (BPF_JMP | BPF_JSET) && hash >> 40 & at->imm)) {
			at += at->off;
		}
	}
	return hash;
}

/* Each jump leads to a store, so that no loop goes on without one. */
static void make_random_program(struct bpf_insn *code, int count)
{
	for (int i = 0; i < count; i += 2) {
		int reach = random() % 2 ? 20 : INT16_MAX / 2;
		int distance = 2 * (int)(random() % (2L * reach) - reach);

		code[i] = STORE(BPF_REG_9, (int16_t)(random() % 40000 - 20000), i);
		if (i + 2 + distance < 0 || i + 2 + distance >= count)
			code[i + 1] = KGMP_BARRIER_MARK;
		else if (random() % 8)
			code[i + 1] = INSN(BPF_JMP | BPF_JSET, 0, 0, distance, 1 << random() % 16);
		else
			code[i + 1] = random() % 2 ? INSN(BPF_JMP | BPF_JA, 0, 0, distance, 0) :
						     INSN(BPF_JMP32 | BPF_JA, 0, 0, 0, distance);
	}
	code[count - 1] = EXIT;
}

TEST(random_programs_store_the_same)
{
	static struct bpf_insn code[80000];

	for (int seed = 1; seed <= 20; seed++) {
		struct bpf_insn *out;
		long length, awkward_stores = 0;

		srandom(seed);
		make_random_program(code, LENGTH(code));
		length = rewrite_for_arm64(code, LENGTH(code), seed % 2, &out);
		ASSERT_LT(0, length);
		EXPECT_EQ(trace(code, 100000), trace(out, 100000));
		for (long i = 0; i < length; i++)
			awkward_stores += out[i].code == STORE(0, 0, 0).code &&
					  (out[i].off % 4 || out[i].off < 0 || out[i].off > 16380);
		EXPECT_EQ(0, awkward_stores);
		free(out);
	}
}

TEST(no_branch_goes_backwards_late_in_a_large_program)
{
	static struct bpf_insn code[1 << 17];
	struct bpf_insn *out;
	long length, backwards = 0;

	srandom(1);
	make_random_program(code, LENGTH(code));
	length = rewrite_for_arm64(code, LENGTH(code), true, &out);
	ASSERT_LT((long)LENGTH(code), length);
	for (long i = LENGTH(code); i < length; i++)
		backwards += out[i].code == (BPF_JMP | BPF_JSET) && out[i].off < 0;
	EXPECT_EQ(0, backwards);
	free(out);
}

TEST_HARNESS_MAIN
