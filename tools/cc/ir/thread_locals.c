// SPDX-License-Identifier: MIT
/*
 * Pass: give each task its own _Thread_local variables. A few lie at the top of
 * the task's first stack segment. If there are many, they are a local of its
 * outermost function, and the top holds their address.
 */
#include <stdlib.h>
#include <string.h>

#include "ir.h"

#define MAX_IN_FIRST_SEGMENT 128
#define SEGMENT_ALIGNMENT 16

struct member {
	LLVMValueRef variable;
	uint64_t offset;
};

static DECLARE_VECTOR(thread_locals, struct member);
static uint64_t block_size, block_alignment = 8;

static void lay_out(LLVMModuleRef module)
{
	for_each_variable(variable, module) {
		uint64_t alignment = LLVMGetAlignment(variable) ?: 8;

		if (!LLVMIsThreadLocal(variable))
			continue;
		block_size = round_up(block_size, alignment);
		push(&thread_locals, (struct member){ variable, block_size });
		block_size += size_of(LLVMGlobalGetValueType(variable));
		if (alignment > block_alignment)
			block_alignment = alignment;
	}
	block_size = round_up(block_size, block_alignment);
}

static bool in_first_segment(void)
{
	return block_size <= MAX_IN_FIRST_SEGMENT && block_alignment <= SEGMENT_ALIGNMENT;
}

static uint32_t task_block_size(void)
{
	return in_first_segment() ? block_size : sizeof(uint64_t);
}

static LLVMValueRef build_task_block(void)
{
	LLVMValueRef top = build_step_load(offsetof(struct kgmp_step, stack_top));

	return build_offset(build_from_bits(top, pointer_type()), -(uint64_t)task_block_size());
}

static void build_initialization(void)
{
	LLVMValueRef block = build_task_block();

	if (!in_first_segment()) {
		LLVMValueRef local = build_local(LLVMArrayType2(LLVMInt8Type(), block_size));

		LLVMSetAlignment(local, block_alignment);
		LLVMBuildStore(builder, local, block);
		block = local;
	}
	LLVMBuildMemSet(builder, block, LLVMConstNull(LLVMInt8Type()), word(block_size), 8);
	for_each(local, &thread_locals)
		if (!LLVMIsNull(LLVMGetInitializer(local->variable)))
			LLVMBuildMemCpy(builder, build_offset(block, local->offset), 1,
					local->variable, 1,
					word(size_of(LLVMGlobalGetValueType(local->variable))));
}

static LLVMValueRef build_address(LLVMValueRef variable)
{
	LLVMValueRef block = build_task_block();

	if (!in_first_segment())
		block = LLVMBuildLoad2(builder, pointer_type(), block, "");
	for_each(local, &thread_locals)
		if (local->variable == variable)
			block = build_offset(block, local->offset);
	return block;
}

static bool depends_on_task(LLVMValueRef value)
{
	if (LLVMIsAGlobalVariable(value))
		return LLVMIsThreadLocal(value);
	if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value))
		return false;
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		if (depends_on_task(LLVMGetOperand(value, i)))
			return true;
	return false;
}

/* clang refuses _Thread_local for BPF, so the front end makes it an annotation. */
void mark_thread_locals(LLVMModuleRef module)
{
	LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global.annotations"), entry;

	if (!list)
		return;
	for (unsigned int i = 0; (entry = LLVMGetAggregateElement(LLVMGetInitializer(list), i));
	     i++) {
		LLVMValueRef symbol = LLVMGetAggregateElement(entry, 0);
		LLVMValueRef text = LLVMGetInitializer(LLVMGetAggregateElement(entry, 1));
		size_t length;

		if (LLVMIsAGlobalVariable(symbol) && LLVMIsAConstantDataArray(text) &&
		    !strcmp(LLVMGetAsString(text, &length), THREAD_LOCAL_ANNOTATION))
			LLVMSetThreadLocal(symbol, true);
	}
	LLVMDeleteGlobal(list);
	for_each_variable(variable, module)
		if (!starts_with(name_of(variable), "llvm.") && !LLVMIsDeclaration(variable) &&
		    depends_on_task(LLVMGetInitializer(variable)))
			error_at(
				variable,
				"the address of a thread-local variable is no constant: assign it in a statement");
}

/* Compute, with instructions, what the optimizer took for a constant. */
static LLVMValueRef build_value(LLVMValueRef value)
{
	int count = LLVMGetNumOperands(value);
	LLVMValueRef *operands;
	LLVMOpcode opcode;

	if (!depends_on_task(value))
		return value;
	if (LLVMIsAGlobalVariable(value))
		return build_address(value);
	if (!LLVMIsAConstantExpr(value))
		internal_error("a constant holds the address of a thread-local variable");
	operands = allocate(count, sizeof(LLVMValueRef));
	for (int i = 0; i < count; i++)
		operands[i] = build_value(LLVMGetOperand(value, i));
	opcode = LLVMGetConstOpcode(value);
	if (opcode == LLVMGetElementPtr)
		return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(value), operands[0],
				     operands + 1, count - 1, "");
	if (count == 1)
		return LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(value), "");
	return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

static LLVMValueRef rewrite_addresses(LLVMValueRef inst)
{
	for (int i = 0; i < LLVMGetNumOperands(inst); i++) {
		LLVMValueRef constant = LLVMGetOperand(inst, i), value;

		if (!depends_on_task(constant))
			continue;
		if (LLVMIsAPHINode(inst))
			build_before(first_instruction(function_of(inst)));
		value = build_value(constant);
		for (int same = i; same < LLVMGetNumOperands(inst); same++)
			if (LLVMGetOperand(inst, same) == constant)
				LLVMSetOperand(inst, same, value);
	}
	return NULL;
}

static LLVMValueRef rewrite_initialization(LLVMValueRef inst)
{
	if (strcmp(callee_name(inst), "__kgmp_init_tls") != 0)
		return NULL;
	if (block_size)
		build_initialization();
	return inst;
}

/* Returns how many bytes of each task's first stack segment the variables take. */
uint32_t place_thread_locals(LLVMModuleRef module)
{
	lay_out(module);
	rewrite_module(module, rewrite_addresses);
	rewrite_function(LLVMGetNamedFunction(module, START_FUNCTION), rewrite_initialization);
	/* What remains of each variable is its initial value. */
	for_each(local, &thread_locals) {
		LLVMSetThreadLocal(local->variable, false);
		LLVMSetLinkage(local->variable, LLVMInternalLinkage);
	}
	return task_block_size();
}
