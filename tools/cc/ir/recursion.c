// SPDX-License-Identifier: MIT
/*
 * Pass: inline a small function into itself, once. A recursive call pays for two
 * safe points and a check of the stack, and this halves the number of calls.
 * LLVM inlines no recursive call, so the calls first go to a twin of the function.
 */
#include <stdlib.h>

#include "ir.h"

/* The most that a function may grow by: its instructions times its calls of itself. */
#define MAX_GROWTH 40

/* Arguments, blocks and instructions: the twin's value at each index stands for the original's. */
static struct values originals, twins;

static bool calls(LLVMValueRef inst, LLVMValueRef function)
{
	return LLVMIsACallInst(inst) && LLVMGetCalledValue(inst) == function;
}

static bool is_worth_inlining(LLVMValueRef function)
{
	size_t size = 0, sites = 0;

	if (has_attribute(function, "noinline") || has_attribute(function, "optsize") ||
	    has_attribute(function, "cold") ||
	    LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
		return false;
	for_each_instruction(inst, function) {
		/* A frame with twice the variables would waste them at the deepest level. */
		if (LLVMIsAAllocaInst(inst))
			return false;
		/* LLVM inlines no function that returns twice from a call. */
		if (is_setjmp(callee_name(inst)))
			return false;
		size++;
		sites += calls(inst, function);
	}
	return sites && size * sites <= MAX_GROWTH;
}

static void pair(LLVMValueRef original, LLVMValueRef twin)
{
	push(&originals, original);
	push(&twins, twin);
}

static LLVMValueRef twin_of(LLVMValueRef value)
{
	for (size_t i = 0; i < originals.count; i++)
		if (originals.items[i] == value)
			return twins.items[i];
	return value;
}

/* The C API cannot change the blocks of a phi, so its twin starts empty. */
static void copy_instruction(LLVMValueRef inst)
{
	LLVMValueRef copy;

	LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(inst));
	if (LLVMIsAPHINode(inst)) {
		copy = LLVMBuildPhi(builder, LLVMTypeOf(inst), "");
	} else {
		copy = LLVMInstructionClone(inst);
		LLVMInsertIntoBuilder(builder, copy);
	}
	pair(inst, copy);
}

static void connect(LLVMValueRef inst, LLVMValueRef copy)
{
	for (int i = 0; i < LLVMGetNumOperands(inst); i++) {
		LLVMValueRef value = twin_of(LLVMGetOperand(inst, i));
		LLVMBasicBlockRef from;

		if (!LLVMIsAPHINode(inst)) {
			LLVMSetOperand(copy, i, value);
			continue;
		}
		from = LLVMGetIncomingBlock(inst, i);
		from = LLVMValueAsBasicBlock(twin_of(LLVMBasicBlockAsValue(from)));
		LLVMAddIncoming(copy, &value, &from, 1);
	}
}

static LLVMValueRef make_twin(LLVMValueRef function)
{
	LLVMValueRef twin = LLVMAddFunction(LLVMGetGlobalParent(function), "",
					    LLVMGlobalGetValueType(function));

	originals.count = 0;
	twins.count = 0;
	LLVMSetLinkage(twin, LLVMInternalLinkage);
	LLVMSetFunctionCallConv(twin, LLVMGetFunctionCallConv(function));
	add_attribute(twin, "alwaysinline");
	for (unsigned int i = 0; i < LLVMCountParams(function); i++)
		pair(LLVMGetParam(function, i), LLVMGetParam(twin, i));
	for_each_instruction(inst, function) {
		LLVMBasicBlockRef block = LLVMGetInstructionParent(inst);

		if (inst == LLVMGetFirstInstruction(block)) {
			LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(twin, ""));
			pair(LLVMBasicBlockAsValue(block),
			     LLVMBasicBlockAsValue(LLVMGetInsertBlock(builder)));
		}
		copy_instruction(inst);
	}
	for_each_instruction(inst, function)
		connect(inst, twin_of(inst));
	return twin;
}

void inline_recursion(LLVMModuleRef module)
{
	bool has_twins = false;

	for_each_function(function, module) {
		LLVMValueRef twin;

		if (!is_worth_inlining(function))
			continue;
		twin = make_twin(function);
		/* The callee is a call's last operand. */
		for_each_instruction(inst, function)
			if (calls(inst, function))
				LLVMSetOperand(inst, LLVMGetNumOperands(inst) - 1, twin);
		has_twins = true;
	}
	if (has_twins)
		run_llvm_passes(
			module,
			"always-inline,function(instcombine<no-verify-fixpoint>,simplifycfg)");
}
