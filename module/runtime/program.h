/* SPDX-License-Identifier: GPL-2.0-only */
/* A runtime's program: the BPF programs that are its shards, each safe to run from a kthread. */
#ifndef _KGMP_RUNTIME_PROGRAM_H
#define _KGMP_RUNTIME_PROGRAM_H

#include <kgmp/ioctl.h>
#include <linux/bpf.h>

struct kgmp_why;

struct kgmp_program {
	/* Makes a step. With one shard it is that shard's own code, so such a program pays nothing. */
	bpf_func_t run;
	const struct bpf_insn *insns;
	struct bpf_prog **shards;
	u32 nr_shards;
};

/* After a failure too, kgmp_program_fini() drops the references that it has taken. */
int kgmp_program_init(struct kgmp_program *program, const struct kgmp_ioc_attach *attach,
		      struct kgmp_why *why);
void kgmp_program_fini(struct kgmp_program *program);

struct bpf_prog *kgmp_release_program_get(int fd, const struct bpf_prog *step,
					  struct kgmp_why *why);

/* The one map of every shard. An arena begins with its map. */
static inline struct bpf_map *kgmp_program_arena(const struct kgmp_program *program)
{
	return (struct bpf_map *)program->shards[0]->aux->arena;
}

/*
 * Makes a step, and returns its trap. Other callers of BPF pin the CPU and hold an RCU lock, for
 * the sake of helpers and maps. This program has no helper, and its one map lives as long as it does.
 */
static inline u32 kgmp_program_run(const struct kgmp_program *program, struct kgmp_step *step)
{
	return program->run(step, program->insns);
}

#endif
