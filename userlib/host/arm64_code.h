/* SPDX-License-Identifier: MIT */
/* Rewriting an image's code for arm64, as it is loaded. */
#ifndef KGMP_HOST_ARM64_CODE_H
#define KGMP_HOST_ARM64_CODE_H

#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether the compiler marked the places in @code that need a barrier. Older ones did not. */
bool marks_barriers(const struct bpf_insn *code, size_t count);

/*
 * Leaves in *@result, for the caller to free, the program @code as arm64 needs it. Gives its
 * number of instructions; -ENOEXEC if a jump leaves the program; or -ENOMEM.
 */
long rewrite_for_arm64(const struct bpf_insn *code, size_t count, bool is_marked,
		       struct bpf_insn **result);

#endif
