// SPDX-License-Identifier: MIT
/*
 * Pass: make --check catch an access to an absent page of the arena.
 *
 * Every load from such a page gives 0. So any other value proves that the page is there, and only
 * a 0 costs a look at the module's map of pages. A store is followed by a load for that purpose.
 * The pass runs after the optimizer, on the user's code and the bytes that string functions touch.
 */
#include "ir.h"

/* One check serves for the bytes this near to it, which are nearly always in the same page. */
#define NEAR 64

struct spot {
	LLVMValueRef base;
	int64_t offset;
};

/* The addresses that have been checked in this basic block, since its last call. */
static DECLARE_VECTOR(checked, struct spot);

/* The optimizer has made every constant offset one in bytes. */
static struct spot spot_of(LLVMValueRef pointer)
{
	struct spot spot = { pointer, 0 };

	while (is_offset(spot.base) && LLVMGetGEPSourceElementType(spot.base) == LLVMInt8Type() &&
	       LLVMIsAConstantInt(LLVMGetOperand(spot.base, 1))) {
		spot.offset += LLVMConstIntGetSExtValue(LLVMGetOperand(spot.base, 1));
		spot.base = LLVMGetOperand(spot.base, 0);
	}
	return spot;
}

static bool is_in_variable(struct spot spot, uint64_t size)
{
	uint64_t room = 0;

	if (LLVMIsAGlobalVariable(spot.base))
		room = size_of(LLVMGlobalGetValueType(spot.base));
	else if (LLVMIsAAllocaInst(spot.base))
		room = size_of(LLVMGetAllocatedType(spot.base));
	return size <= room && (uint64_t)spot.offset <= room - size;
}

static bool is_near_checked(struct spot spot)
{
	for_each(earlier, &checked)
		if (earlier->base == spot.base &&
		    (uint64_t)earlier->offset - spot.offset + NEAR < 2 * (uint64_t)NEAR)
			return true;
	return false;
}

/* After an atomic or volatile store, another task may be free to give the page back. */
static bool is_plain_store(LLVMValueRef inst)
{
	return LLVMIsAStoreInst(inst) && !LLVMGetVolatile(inst) &&
	       LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic;
}

static void check_spot(LLVMValueRef inst, LLVMValueRef pointer, uint64_t size)
{
	bool is_word = size == 1 || size == 2 || size == 4 || size == 8;
	LLVMTypeRef type = LLVMIntType(is_word ? 8 * size : 8);
	LLVMValueRef value;

	if (LLVMIsALoadInst(inst) || is_plain_store(inst))
		build_check_at(LLVMGetNextInstruction(inst), inst);
	if (LLVMIsALoadInst(inst) &&
	    (LLVMTypeOf(inst) == type || LLVMTypeOf(inst) == pointer_type())) {
		value = inst;
	} else {
		value = LLVMBuildLoad2(builder, type, pointer, "");
		LLVMSetVolatile(value, true);
	}
	call_checker("__kgmp_check_page_if", LLVMBuildIsNull(builder, value, ""), pointer);
}

static void check_access(LLVMValueRef inst, const struct access *access)
{
	uint64_t size = LLVMIsAConstantInt(access->size) ? LLVMConstIntGetZExtValue(access->size) :
							   UINT64_MAX;
	LLVMMetadataRef subprogram = subprogram_of(inst);
	struct spot spot = spot_of(access->pointer);

	if (!is_users_code(subprogram) && !(size == 1 && is_string_function(subprogram)))
		return;
	if (!size || is_in_variable(spot, size) || (size <= NEAR && is_near_checked(spot)))
		return;
	build_check_at(inst, inst);
	if (size > NEAR) {
		call_checker("__kgmp_check_pages", access->pointer, access->size);
		return;
	}
	check_spot(inst, access->pointer, size);
	push(&checked, spot);
}

static LLVMValueRef check_instruction(LLVMValueRef inst)
{
	struct access accesses[MAX_ACCESSES];
	unsigned int count = list_accesses(inst, accesses);

	for (unsigned int i = 0; i < count; i++)
		check_access(inst, &accesses[i]);
	if (LLVMIsATerminatorInst(inst) ||
	    (LLVMIsACallInst(inst) && !starts_with(callee_name(inst), "llvm.")))
		checked.count = 0;
	return NULL;
}

/* This must run before the task library is linked. */
void prepare_page_checks(LLVMModuleRef module)
{
	note_users_code(module);
	want_checker(module, "__kgmp_check_pages");
}

void check_pages(LLVMModuleRef module)
{
	rewrite_module(module, check_instruction);
	run_llvm_passes(module, "always-inline");
}
