// SPDX-License-Identifier: MIT
/*
 * Only a BPF program can take a page out of an arena, by calling bpf_arena_free_pages(). Task
 * programs may call no kernel function. So this file loads a second, tiny program, which the module
 * runs in the owner's threads.
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <kgmp/memory.h>
#include <pthread.h>
#include <stddef.h>

#include "release.h"

#define FIELD(name) ((short)offsetof(struct kgmp_release, name))

static int free_pages_id = -1;

static void find_free_pages(void)
{
	struct btf *kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");

	if (kernel)
		free_pages_id = btf__find_by_name_kind(kernel, "bpf_arena_free_pages",
						       BTF_KIND_FUNC);
	btf__free(kernel);
}

static int load(int arena_fd)
{
	const struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, BPF_REG_1, FIELD(address), 0 },
		{ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_3, BPF_REG_1, FIELD(pages), 0 },
		/* NOLINTNEXTLINE(misc-redundant-expression): two of the three are 0 */
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, arena_fd },
		{},
		{ BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0, free_pages_id },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	struct bpf_prog_load_opts options = { .sz = sizeof(options),
					      .prog_flags = BPF_F_SLEEPABLE };

	return bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "kgmp_release", "Dual MIT/GPL", code,
			     sizeof(code) / sizeof(*code), &options);
}

int release_program_load(int arena_fd)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_free_pages);
	return free_pages_id < 0 ? free_pages_id : load(arena_fd);
}
