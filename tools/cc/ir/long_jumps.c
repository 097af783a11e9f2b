// SPDX-License-Identifier: MIT
/*
 * Pass: expand setjmp and longjmp. A setjmp spills all its registers and ends the step. When the
 * task resumes, the step's pc, sp and limit describe that very point, and setjmp copies them to
 * the jmp_buf. A longjmp writes them back and ends the step, so the task resumes there once more.
 * The module takes back the newer stack segments as it does after returns.
 *
 * Two more words of the step reach the resumed code. The result is setjmp's value. args[0] is the
 * jmp_buf to fill in, and null after a longjmp, whose own jmp_buf may be a copy in a dead frame.
 *
 * A longjmp must also release alloca() blocks. So the functions that have any are linked in a
 * chain, which starts at a word below the task's thread-local variables.
 */
#include <rt/jump.h>
#include <string.h>

#include "ir.h"

#define RELEASE_ALL "__kgmp_release_all_blocks"

#define STEP(field) offsetof(struct kgmp_step, field)
#define JUMP(field) offsetof(struct jump, field)

/* How far below the top of the task's first segment the chain starts, or 0 if there is none. */
static uint32_t chain_offset;

bool is_setjmp(const char *name)
{
	return !strcmp(name, "setjmp") || !strcmp(name, "_setjmp") || !strcmp(name, "sigsetjmp");
}

static LLVMValueRef build_chain_start(void)
{
	LLVMValueRef top = build_from_bits(build_step_load(STEP(stack_top)), pointer_type());

	return build_offset(top, -(uint64_t)chain_offset);
}

/* @value is a word. */
static void build_step_store(size_t offset, unsigned int bits, LLVMValueRef value)
{
	build_asm(format("*(u%u *)(r11 + %zu) = $0", bits, offset), "r", LLVMVoidType(), value);
}

static void build_handover(LLVMValueRef jump, LLVMValueRef value)
{
	build_step_store(STEP(args), 64, build_to_bits(jump, LLVMInt64Type()));
	build_step_store(STEP(result), 64, value);
}

static LLVMValueRef expand_setjmp(LLVMValueRef call)
{
	/* A configure script only links it, and passes nothing. */
	LLVMValueRef jump = LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, 0) : word(0);
	LLVMValueRef value, sp, limit, pc;

	build_handover(jump, word(0));
	value = build_trap(word(KGMP_TRAP_SAFEPOINT));
	/* Keeps the backend from sharing spill slots, which a longjmp would find overwritten. */
	LLVMAddCallSiteAttribute(value, LLVMAttributeFunctionIndex,
				 LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
							 attribute_kind("returns_twice"), 0));
	jump = build_from_bits(build_step_load(STEP(args)), pointer_type());
	sp = build_step_load(STEP(sp));
	limit = build_step_load(STEP(limit));
	pc = build_step_load(STEP(pc)); /* only its lower half is written back */
	call_helper("__kgmp_jump_save", LLVMVoidType(), jump, sp, limit, pc,
		    chain_offset ? build_chain_start() : LLVMConstNull(pointer_type()));
	return LLVMTypeOf(call) == LLVMVoidType() ? value :
						    build_from_bits(value, LLVMTypeOf(call));
}

static LLVMValueRef build_saved(LLVMValueRef jump, size_t offset)
{
	return LLVMBuildLoad2(builder, LLVMInt64Type(), build_offset(jump, offset), "");
}

/* No safe point may come between the stores to the step and its end. */
static LLVMValueRef expand_longjmp(LLVMValueRef call)
{
	LLVMValueRef jump = LLVMGetOperand(call, 0);

	if (chain_offset)
		call_helper("__kgmp_jump_release_blocks", LLVMVoidType(), jump,
			    build_chain_start());
	build_handover(word(0), LLVMGetOperand(call, 1));
	/* The spare segment follows the one that is being left, so it is of no use at the target. */
	build_step_store(STEP(spare), 64, word(0));
	build_step_store(STEP(sp), 64, build_saved(jump, JUMP(sp)));
	build_step_store(STEP(limit), 64, build_saved(jump, JUMP(limit)));
	build_step_store(STEP(pc), 32, build_saved(jump, JUMP(pc)));
	return build_asm(format("call %d", PSEUDO_LEAVE), "~{memory}", LLVMVoidType(), NULL);
}

/* For pthread_exit(), which leaves every frame of the task. */
static LLVMValueRef expand_release_all(LLVMValueRef call)
{
	if (chain_offset)
		call_helper("__kgmp_jump_release_all", LLVMVoidType(), build_chain_start());
	return call;
}

static LLVMValueRef expand(LLVMValueRef inst)
{
	if (!strcmp(callee_name(inst), RELEASE_ALL))
		return expand_release_all(inst);
	if (is_setjmp(callee_name(inst)) && LLVMIsDeclaration(LLVMGetCalledValue(inst)))
		return expand_setjmp(inst);
	return strcmp(callee_name(inst), "__kgmp_long_jump") ? NULL : expand_longjmp(inst);
}

/* The local that heads the list of @function's blocks, if it has any: see frames.c. */
static LLVMValueRef block_list_of(LLVMValueRef function)
{
	for_each_instruction(inst, function)
		if (!strcmp(callee_name(inst), "__kgmp_alloca"))
			return LLVMGetOperand(inst, 0);
	return NULL;
}

static void join_chain(LLVMValueRef function, LLVMValueRef list)
{
	LLVMValueRef owner, start;

	build_before(LLVMGetNextInstruction(list));
	owner = build_local(LLVMArrayType2(LLVMInt8Type(), sizeof(struct block_owner)));
	start = build_chain_start();
	LLVMBuildStore(builder, LLVMBuildLoad2(builder, pointer_type(), start, ""),
		       build_offset(owner, offsetof(struct block_owner, outer)));
	LLVMBuildStore(builder, list, build_offset(owner, offsetof(struct block_owner, list)));
	LLVMBuildStore(builder, owner, start);
	for_each_instruction(inst, function) {
		LLVMValueRef outer;

		if (!LLVMIsAReturnInst(inst))
			continue;
		build_before(inst);
		outer = build_offset(owner, offsetof(struct block_owner, outer));
		outer = LLVMBuildLoad2(builder, pointer_type(), outer, "");
		LLVMBuildStore(builder, outer, build_chain_start());
	}
}

static void chain_block_owners(LLVMModuleRef module, struct program *program)
{
	for_each_function(function, module) {
		LLVMValueRef list = block_list_of(function);

		if (!list)
			continue;
		if (!chain_offset)
			chain_offset = program->task_block += sizeof(struct block_owner *);
		join_chain(function, list);
	}
	if (!chain_offset)
		return;
	build_before(first_instruction(LLVMGetNamedFunction(module, START_FUNCTION)));
	LLVMBuildStore(builder, LLVMConstNull(pointer_type()), build_chain_start());
}

static bool is_used_setjmp(LLVMValueRef function)
{
	return is_setjmp(name_of(function)) && LLVMIsDeclaration(function) &&
	       LLVMGetFirstUse(function);
}

void expand_long_jumps(LLVMModuleRef module, struct program *program)
{
	for_each_function(function, module) {
		if (is_used_setjmp(function) || !strcmp(name_of(function), RELEASE_ALL)) {
			chain_block_owners(module, program);
			break;
		}
	}
	rewrite_module(module, expand);
	for_each_function(function, module)
		if (is_used_setjmp(function))
			error_at(function, "%s has no address: call it directly",
				 name_of(function));
	exit_on_errors();
}
