// SPDX-License-Identifier: MIT
/*
 * Pass: turn traps into the pseudo-instructions that lowering understands. A
 * trap clobbers every register, so LLVM's allocator saves just what is needed.
 */
#include <string.h>

#include "ir.h"

#define TRAP_CONSTRAINTS "={r0},0,~{r1},~{r2},~{r3},~{r4},~{r5},~{r6},~{r7},~{memory}"

enum {
	VALUE_OPERAND,
	NUMBER_OPERAND,
	FIRST_ARGUMENT
};

LLVMValueRef build_step_load(size_t offset)
{
	return build_asm(format("$0 = *(u64 *)(r11 + %zu)", offset), "=r", LLVMInt64Type(), NULL);
}

/* The caller has already stored the trap's arguments in the step. */
LLVMValueRef build_trap(LLVMValueRef number)
{
	return build_asm(format("call %d", PSEUDO_TRAP), TRAP_CONSTRAINTS, LLVMInt64Type(), number);
}

static LLVMValueRef expand_trap(LLVMValueRef call)
{
	LLVMValueRef value = LLVMGetOperand(call, VALUE_OPERAND), result;
	unsigned int count = LLVMGetNumArgOperands(call) - FIRST_ARGUMENT;

	for (size_t i = 0; i < count && i < KGMP_TRAP_ARGS; i++)
		build_asm(format("*(u64 *)(r11 + %zu) = $0",
				 offsetof(struct kgmp_step, args) + 8 * i),
			  "r", LLVMVoidType(), LLVMGetOperand(call, FIRST_ARGUMENT + i));
	result = build_trap(LLVMGetOperand(call, NUMBER_OPERAND));
	if (!LLVMIsNull(value))
		LLVMBuildStore(builder, build_step_load(offsetof(struct kgmp_step, value)), value);
	return result;
}

static LLVMValueRef build_unreachable(void)
{
	return build_asm(format("call %d", PSEUDO_UNREACHABLE), "", LLVMVoidType(), NULL);
}

static LLVMValueRef expand(LLVMValueRef inst)
{
	const char *name = callee_name(inst);

	if (!strcmp(name, "__kgmp_trap_call"))
		return expand_trap(inst);
	if (!strcmp(name, "__kgmp_self"))
		return build_step_load(offsetof(struct kgmp_step, self));
	if (!strcmp(name, "llvm.trap") || !strcmp(name, "llvm.debugtrap") ||
	    !strcmp(name, "llvm.ubsantrap"))
		return build_unreachable();
	/* The backend would let control run on into whatever comes next. */
	if (LLVMIsAUnreachableInst(inst))
		build_unreachable();
	return NULL;
}

void expand_traps(LLVMModuleRef module)
{
	rewrite_module(module, expand);
	/* A trap's second result can now stay in a register. */
	run_llvm_passes(module, "function(sroa)");
}
