/* SPDX-License-Identifier: MIT */
/* Every difference between the supported versions of LLVM. */
#ifndef KGMP_CC_IR_COMPAT_H
#define KGMP_CC_IR_COMPAT_H

#include <llvm/Config/llvm-config.h>

/* LLVM 22 deprecates the global context, which suits a compiler that has only one thread. */
#if LLVM_VERSION_MAJOR >= 22
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

/* The C API has no getters for these operands of debug records, and LLVM 21 moved them. */
#if LLVM_VERSION_MAJOR >= 21
#define SUBROUTINE_TYPES 5
#define TYPE_BASE 5
#else
#define SUBROUTINE_TYPES 3
#define TYPE_BASE 3
#endif

/* From LLVM 21 on, the backend would call the kernel's __bpf_trap() where code is unreachable. */
#define BACKEND_TRAPS_UNREACHABLE (LLVM_VERSION_MAJOR >= 21)

/* From LLVM 23 on, the optimizer turns some small structs into vectors. */
#define OPTIMIZER_MAKES_VECTORS (LLVM_VERSION_MAJOR >= 23)

/* Until LLVM 22, the marks of a local's lifetime also give its size. */
#define LIFETIME_HAS_SIZE (LLVM_VERSION_MAJOR < 22)

#endif
