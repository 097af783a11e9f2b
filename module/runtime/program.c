// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verifier has judged a program for running in its loader's own thread. On an
 * M, any helper or kfunc would act with the kernel's credentials and with the
 * descriptor table that all kthreads share. So a program may call nothing.
 */
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/kallsyms.h>
#include <linux/nospec.h>

#include "compat.h"
#include "runtime/program.h"
#include "runtime/task.h"

/* Seven instructions, and room for what the kernel may add to them. */
#define MAX_RELEASE_LENGTH 32

/* Later kernels expand may_goto into a call of this, which they do not export. */
static bool calls_timed_may_goto(const struct bpf_insn *insn)
{
	char name[KSYM_SYMBOL_LEN];

	if (insn->src_reg)
		return false;
	sprint_symbol_no_offset(name, (unsigned long)__bpf_call_base + insn->imm);
	return !strcmp(name, "arch_bpf_timed_may_goto");
}

static bool makes_a_call(const struct bpf_prog *prog)
{
	const struct bpf_insn *allowed = NULL;

	for (u32 i = 0; i < prog->len; i++) {
		const struct bpf_insn *insn = &prog->insnsi[i];

		if (insn->code == (BPF_JMP | BPF_TAIL_CALL))
			return true;
		if (insn->code != (BPF_JMP | BPF_CALL))
			continue;
		if (allowed && insn->imm == allowed->imm && !insn->src_reg)
			continue;
		if (!calls_timed_may_goto(insn))
			return true;
		allowed = insn;
	}
	return prog->aux->func_cnt;
}

static int check(const struct bpf_prog *prog, struct kgmp_why *why)
{
	const struct bpf_prog_aux *aux = prog->aux;

	if (makes_a_call(prog))
		return kgmp_refuse(why, -EACCES,
				   "the program calls a BPF helper or function; use kgmp build");
	/* A kfunc that the verifier has inlined leaves no call to find, but needs such a licence. */
	if (prog->gpl_compatible)
		return kgmp_refuse(why, -EACCES,
				   "the program has a GPL-compatible licence; load it with none");
	/* With BTF, another program could be put in its place after these checks. */
	if (aux->btf)
		return kgmp_refuse(why, -EACCES, "the program has BTF; load it without");
	/* That is per CPU, and Ms can preempt each other. */
	if (kgmp_prog_has_private_stack(prog))
		return kgmp_refuse(why, -EACCES, "the program has a private stack");
	if (aux->max_ctx_offset > sizeof(struct kgmp_step))
		return kgmp_refuse(why, -EACCES, "the program reaches past the step context");
	if (!prog->jited)
		return kgmp_refuse(why, -EOPNOTSUPP,
				   "the BPF JIT is off; set net.core.bpf_jit_enable to 1");
	/* The maps alone do not show it: one can be bound to a program that never uses it. */
	if (!aux->arena || aux->used_map_cnt != 1)
		return kgmp_refuse(why, -EINVAL, "the program must use an arena and no other map");
	if (!aux->used_maps[0]->map_extra)
		return kgmp_refuse(why, -EINVAL, "the arena has no fixed address; set map_extra");
	return 0;
}

static int add_shard(struct kgmp_program *program, int fd, struct kgmp_why *why)
{
	struct bpf_prog *prog = bpf_prog_get_type(fd, BPF_PROG_TYPE_SYSCALL);
	int err;

	if (IS_ERR(prog))
		return kgmp_refuse(why, PTR_ERR(prog), "descriptor %d is no BPF syscall program",
				   fd);
	program->shards[program->nr_shards++] = prog;
	/* BPF_PROG_BIND_MAP replaces the array of maps. */
	scoped_guard(mutex, &prog->aux->used_maps_mutex)
		err = check(prog, why);
	if (!err && prog->aux->arena != program->shards[0]->aux->arena)
		return kgmp_refuse(why, -EINVAL, "shard %u has another arena than shard 0",
				   program->nr_shards - 1);
	return err;
}

/* Stands in for the code of a program of several shards, and goes from one to the next. */
static unsigned int run_shards(const void *step, const struct bpf_insn *unused)
{
	struct kgmp_task *task = container_of(step, struct kgmp_task, step);
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	const struct kgmp_m *m = kgmp_step_m(&task->g);
	u32 count = rt->program.nr_shards, trap;

	do {
		u32 index = READ_ONCE(task->step.pc) >> KGMP_SHARD_SHIFT;
		const struct bpf_prog *shard;

		if (unlikely(index >= count)) {
			kgmp_runtime_end(rt, KGMP_ENDING_PANIC, KGMP_CAUSE_PANIC, task,
					 "a jump to a shard that the program does not have");
			return KGMP_TRAP_SAFEPOINT;
		}
		shard = rt->program.shards[array_index_nospec(index, count)];
		trap = shard->bpf_func(step, shard->insnsi);
	} while (trap == KGMP_TRAP_SAFEPOINT && !kgmp_step_must_end(m));
	return trap;
}

int kgmp_program_init(struct kgmp_program *program, const struct kgmp_ioc_attach *attach,
		      struct kgmp_why *why)
{
	const s32 __user *fds = u64_to_user_ptr(attach->more_shards);
	u32 more = attach->nr_more_shards;
	int err, fd;

	if (more >= KGMP_SHARDS_MAX)
		return kgmp_refuse(why, -ERANGE, "a program can have %u shards at most",
				   KGMP_SHARDS_MAX);
	program->shards = kcalloc(1 + more, sizeof(*program->shards), KGMP_GFP);
	if (!program->shards)
		return -ENOMEM;
	err = add_shard(program, attach->prog_fd, why);
	for (u32 i = 0; !err && i < more; i++) {
		cond_resched();
		err = get_user(fd, &fds[i]) ?: add_shard(program, fd, why);
	}
	if (err)
		return err;
	program->run = more ? run_shards : program->shards[0]->bpf_func;
	program->insns = program->shards[0]->insnsi;
	return 0;
}

void kgmp_program_fini(struct kgmp_program *program)
{
	for (u32 i = 0; i < program->nr_shards; i++)
		bpf_prog_put(program->shards[i]);
	kfree(program->shards);
}

/* A helper could close the descriptor of the ioctl that it runs in. */
static bool calls_one_kfunc(const struct bpf_prog *prog)
{
	unsigned int kfuncs = 0;

	for (u32 i = 0; i < prog->len; i++) {
		const struct bpf_insn *insn = &prog->insnsi[i];

		if (insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_KFUNC_CALL)
			kfuncs++;
		else if (insn->code == (BPF_JMP | BPF_CALL) ||
			 insn->code == (BPF_JMP | BPF_TAIL_CALL))
			return false;
	}
	return kfuncs == 1 && !prog->aux->func_cnt;
}

/* It runs only in its owner's threads, where it can do no more than BPF_PROG_TEST_RUN lets it. */
struct bpf_prog *kgmp_release_program_get(int fd, const struct bpf_prog *step, struct kgmp_why *why)
{
	struct bpf_prog *prog = bpf_prog_get_type(fd, BPF_PROG_TYPE_SYSCALL);

	if (IS_ERR(prog))
		return kgmp_refuse(why, prog, "release_fd %d is no BPF syscall program", fd);
	if (prog->len <= MAX_RELEASE_LENGTH && calls_one_kfunc(prog) && !prog->aux->btf &&
	    prog->aux->arena == step->aux->arena &&
	    prog->aux->max_ctx_offset <= sizeof(struct kgmp_release))
		return prog;
	bpf_prog_put(prog);
	return kgmp_refuse(why, ERR_PTR(-EACCES),
			   "the release program must only free pages of the tasks' arena");
}
