/* SPDX-License-Identifier: GPL-2.0-only */
/* Which BPF programs are safe to run from a kthread. */
#ifndef _KGMP_RUNTIME_PROGRAM_H
#define _KGMP_RUNTIME_PROGRAM_H

#include "runtime/runtime.h"

/* Returns a reference to the program, whose one map is its arena. */
struct bpf_prog *kgmp_program_get(int fd, struct kgmp_why *why);
struct bpf_prog *kgmp_release_program_get(int fd, const struct bpf_prog *step,
					  struct kgmp_why *why);

#endif
