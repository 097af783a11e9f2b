// SPDX-License-Identifier: GPL-2.0-only
/* A hand-made BPF program whose every step does what the next line of a script says. */
#include <bpf/bpf.h>
#include <kgmp/ioctl.h>
#include <stddef.h>

#include "puppet.h"

enum {
	RESULT,
	CONTEXT,
	VALUE,
	POINTER,
	MOVE = 6
};

#define IN_SCRIPT(field) (KGMP_ARENA_GUARD + offsetof(struct script, field))
#define IN_STEP(field) offsetof(struct kgmp_step, field)
#define IN_MOVE(field) offsetof(struct move, field)

static struct bpf_insn code[128];
static size_t length;

static void emit(int opcode, int to, int from, int offset, int constant)
{
	code[length++] = (struct bpf_insn){ opcode, to, from, offset, constant };
}

static void calculate(int operation, int reg, int constant)
{
	emit(BPF_ALU64 | operation | BPF_K, reg, 0, 0, constant);
}

static void load(int size, int to, int from, int offset)
{
	emit(BPF_LDX | BPF_MEM | size, to, from, offset, 0);
}

static void store(int size, int to, int offset, int from)
{
	emit(BPF_STX | BPF_MEM | size, to, from, offset, 0);
}

/* Turns the index in @reg into a pointer to that element of an array in the arena. */
static void point_at(int reg, int array, int element_size)
{
	calculate(BPF_MUL, reg, element_size);
	calculate(BPF_ADD, reg, array);
	emit(BPF_ALU64 | BPF_MOV | BPF_X, reg, reg, 1, 1);
}

static void remember_result(void)
{
	load(BPF_W, POINTER, CONTEXT, IN_STEP(pc));
	calculate(BPF_MOD, POINTER, KGMP_TRAP_LIMIT + 1);
	point_at(POINTER, IN_SCRIPT(results), sizeof(__s64));
	load(BPF_DW, VALUE, CONTEXT, IN_STEP(result));
	emit(BPF_JMP | BPF_JSLE | BPF_K, VALUE, 0, 1, 0);
	store(BPF_DW, POINTER, 0, VALUE);
}

static void pick_move(void)
{
	calculate(BPF_MOV, POINTER, 0);
	point_at(POINTER, IN_SCRIPT(steps), 1);
	calculate(BPF_MOV, MOVE, 1);
	emit(BPF_STX | BPF_ATOMIC | BPF_DW, POINTER, MOVE, 0, BPF_ADD | BPF_FETCH);
	calculate(BPF_AND, MOVE, PUPPET_MOVES - 1);
	point_at(MOVE, IN_SCRIPT(moves), sizeof(struct move));
}

static void make_move(void)
{
	for (size_t offset = 0; offset < sizeof(struct kgmp_step); offset += sizeof(__u64)) {
		load(BPF_DW, VALUE, MOVE, offset);
		store(BPF_DW, CONTEXT, offset, VALUE);
	}
	load(BPF_W, POINTER, MOVE, IN_MOVE(target));
	point_at(POINTER, KGMP_ARENA_GUARD, 1);
	load(BPF_W, VALUE, MOVE, IN_MOVE(garbage));
	store(BPF_W, POINTER, 0, VALUE);

	load(BPF_W, RESULT, MOVE, IN_MOVE(trap));
	load(BPF_W, POINTER, MOVE, IN_MOVE(recall));
	emit(BPF_JMP | BPF_JNE | BPF_K, POINTER, 0, 1, 0);
	emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
	point_at(POINTER, IN_SCRIPT(results), sizeof(__s64));
	load(BPF_DW, VALUE, POINTER, 0);
	store(BPF_DW, CONTEXT, IN_STEP(args), VALUE);
	emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

int puppet_load(int arena)
{
	struct bpf_prog_load_opts options = { sizeof(options), .prog_flags = BPF_F_SLEEPABLE };

	length = 0;
	emit(BPF_LD | BPF_IMM | BPF_DW, VALUE, BPF_PSEUDO_MAP_FD, 0, arena);
	emit(0, 0, 0, 0, 0);
	remember_result();
	pick_move();
	make_move();
	return bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "puppet", "", code, length, &options);
}
