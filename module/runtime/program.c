// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verifier has judged a program for running in its loader's own thread. On an
 * M, any helper or kfunc would act with the kernel's credentials and with the
 * descriptor table that all kthreads share. So a program may call nothing.
 */
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/kallsyms.h>

#include "compat.h"
#include "runtime/program.h"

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

struct bpf_prog *kgmp_program_get(int fd, struct kgmp_why *why)
{
	struct bpf_prog *prog = bpf_prog_get_type(fd, BPF_PROG_TYPE_SYSCALL);
	int err;

	if (IS_ERR(prog))
		return kgmp_refuse(why, prog, "descriptor %d is no BPF syscall program", fd);
	/* BPF_PROG_BIND_MAP replaces the array of maps. */
	scoped_guard(mutex, &prog->aux->used_maps_mutex)
		err = check(prog, why);
	if (err) {
		bpf_prog_put(prog);
		return ERR_PTR(err);
	}
	return prog;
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
