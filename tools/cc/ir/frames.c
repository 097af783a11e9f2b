// SPDX-License-Identifier: MIT
/*
 * Pass: give each frame a fixed size that a 16-bit offset can span, and an
 * alignment of 8. Variable-length arrays, alloca() and the largest locals move
 * to blocks from the task library, which the function keeps on a list.
 */
#include <stdlib.h>

#include "ir.h"

#define MAX_LOCALS (24 << 10) /* leaves 8 KiB for spilled registers */
#define FRAME_ALIGNMENT 8

/* The local that heads the current function's list, if it has one. */
static LLVMValueRef blocks;

static bool is_fixed(LLVMValueRef local)
{
	return LLVMIsAConstantInt(LLVMGetOperand(local, 0)) &&
	       LLVMGetInstructionParent(local) == LLVMGetEntryBasicBlock(function_of(local));
}

uint64_t fixed_size(LLVMValueRef local)
{
	return size_of(LLVMGetAllocatedType(local)) *
	       LLVMConstIntGetZExtValue(LLVMGetOperand(local, 0));
}

static uint64_t footprint(LLVMValueRef local)
{
	uint64_t alignment = LLVMGetAlignment(local);

	return round_up(fixed_size(local), FRAME_ALIGNMENT) +
	       (alignment > FRAME_ALIGNMENT ? alignment : 0);
}

static LLVMValueRef list_head(void)
{
	if (!blocks)
		blocks = build_local(pointer_type());
	return blocks;
}

/* LLVM allows lifetime markers only on locals, and this one is about to be replaced. */
static void drop_lifetime(LLVMValueRef local)
{
	LLVMUseRef next;

	for (LLVMUseRef use = LLVMGetFirstUse(local); use; use = next) {
		next = LLVMGetNextUse(use);
		if (starts_with(callee_name(LLVMGetUser(use)), "llvm.lifetime."))
			LLVMInstructionEraseFromParent(LLVMGetUser(use));
	}
}

static void replace_local(LLVMValueRef local, LLVMValueRef address)
{
	drop_lifetime(local);
	LLVMReplaceAllUsesWith(local, address);
	LLVMInstructionEraseFromParent(local);
}

static void move_to_block(LLVMValueRef local)
{
	LLVMValueRef size = build_to_bits(LLVMGetOperand(local, 0), LLVMInt64Type());

	size = LLVMBuildMul(builder, size, word(size_of(LLVMGetAllocatedType(local))), "");
	replace_local(local, call_helper("__kgmp_alloca", pointer_type(), list_head(), size,
					 word(LLVMGetAlignment(local))));
}

static void align_by_hand(LLVMValueRef local)
{
	LLVMValueRef room = build_local(LLVMArrayType2(LLVMInt8Type(), footprint(local)));
	uint64_t alignment = LLVMGetAlignment(local);
	LLVMValueRef address = build_to_bits(build_offset(room, alignment - 1), LLVMInt64Type());

	address = LLVMBuildAnd(builder, address, word(-alignment), "");
	replace_local(local, build_from_bits(address, pointer_type()));
}

static LLVMValueRef build_release(LLVMValueRef mark)
{
	return call_helper("__kgmp_alloca_release", LLVMVoidType(), list_head(), mark);
}

static LLVMValueRef rewrite_scope(LLVMValueRef inst)
{
	if (starts_with(callee_name(inst), "llvm.stacksave"))
		return LLVMBuildLoad2(builder, pointer_type(), list_head(), "");
	if (starts_with(callee_name(inst), "llvm.stackrestore"))
		return build_release(LLVMGetOperand(inst, 0));
	return NULL;
}

static LLVMValueRef release_at_return(LLVMValueRef inst)
{
	if (LLVMIsAReturnInst(inst))
		build_release(LLVMConstNull(pointer_type()));
	return NULL;
}

static int compare_footprints(const void *a, const void *b)
{
	uint64_t left = footprint(*(const LLVMValueRef *)a),
		 right = footprint(*(const LLVMValueRef *)b);

	return (left > right) - (left < right);
}

/* Fixed locals get their blocks first of all, so that the end of no scope releases them. */
static void place_fixed(LLVMValueRef function, struct values *locals)
{
	uint64_t total = 0;

	if (locals->count)
		qsort(locals->items, locals->count, sizeof(LLVMValueRef), compare_footprints);
	for_each(local, locals) {
		total += footprint(*local);
		build_before(first_instruction(function));
		if (total > MAX_LOCALS)
			move_to_block(*local);
		else if (LLVMGetAlignment(*local) > FRAME_ALIGNMENT)
			align_by_hand(*local);
	}
}

/* Moves the list's head to the function's start, ahead of all code that uses it, and clears it. */
static void start_list(LLVMValueRef function)
{
	LLVMValueRef head;

	build_before(first_instruction(function));
	head = LLVMBuildAlloca(builder, pointer_type(), "");
	LLVMBuildStore(builder, LLVMConstNull(pointer_type()), head);
	replace_local(blocks, head);
	blocks = head;
}

static void legalize_frame(LLVMValueRef function)
{
	struct values fixed = {}, variable = {};

	blocks = NULL;
	for_each_instruction(inst, function)
		if (LLVMIsAAllocaInst(inst))
			push(is_fixed(inst) ? &fixed : &variable, inst);
	place_fixed(function, &fixed);
	for_each(local, &variable) {
		build_before(*local);
		move_to_block(*local);
	}
	rewrite_function(function, rewrite_scope);
	if (blocks) {
		start_list(function);
		rewrite_function(function, release_at_return);
	}
	free(fixed.items);
	free(variable.items);
}

/*
 * The library's two functions share the program's heap, so they were linked with the program. They
 * get their names only here: a helper that called one by a name in the library would link a second heap.
 */
static void publish(LLVMModuleRef module, const char *library_name, const char *name)
{
	LLVMValueRef function = LLVMGetNamedFunction(module, library_name);

	if (!function)
		return;
	set_name(function, name);
	LLVMSetLinkage(function, LLVMExternalLinkage);
}

void legalize_frames(LLVMModuleRef module)
{
	publish(module, "__kgmp_locals_take", "__kgmp_alloca");
	publish(module, "__kgmp_locals_release", "__kgmp_alloca_release");
	for_each_function(function, module)
		legalize_frame(function);
}
