// SPDX-License-Identifier: GPL-2.0-only
/* A runtime made without libkgmp or the compiler, from hand-made BPF. */
#include <bpf/bpf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "raw.h"

#define MAP_TYPE_ARENA 33
#define FIRST_ARG offsetof(struct kgmp_step, args)

int raw_arena(__u64 *start)
{
	static __u64 boundary = 1ULL << 45;
	struct bpf_map_create_opts options = { sizeof(options), .map_flags = BPF_F_MMAPABLE };
	int fd;

	boundary += 1ULL << 32;
	*start = boundary + KGMP_ARENA_GUARD;
	options.map_extra = *start;
	fd = bpf_map_create((enum bpf_map_type)MAP_TYPE_ARENA, "raw", 0, 0,
			    RAW_ARENA_SIZE / getpagesize(), &options);
	if (fd >= 0 && mmap((void *)*start, RAW_ARENA_SIZE, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0) == MAP_FAILED)
		return -errno;
	return fd;
}

int raw_program(int arena, __u32 flags, const struct bpf_insn *prefix, size_t count)
{
	const struct bpf_insn body[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, BPF_REG_6, FIRST_ARG, 0 },
		{ BPF_ALU64 | BPF_ADD | BPF_X, BPF_REG_2, BPF_REG_2, 0, 0 },
		{ BPF_STX | BPF_MEM | BPF_DW, BPF_REG_6, BPF_REG_2, FIRST_ARG, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, KGMP_TRAP_RETURN },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	struct bpf_insn code[32] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_6, BPF_REG_1, 0, 0 },
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_2, arena < 0 ? 0 : BPF_PSEUDO_MAP_FD, 0,
		  arena },
	};
	struct bpf_prog_load_opts options = { sizeof(options), .prog_flags = flags };
	size_t size = 3;

	while (count--)
		code[size++] = *prefix++;
	memcpy(code + size, body, sizeof(body));
	size += sizeof(body) / sizeof(*body);
	return bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "raw", "", code, size, &options);
}
