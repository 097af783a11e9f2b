// SPDX-License-Identifier: MIT
/* What the passes that check memory share: an instruction's accesses, and whose code it is. */
#include <string.h>

#include "ir.h"

/* The C API has no getter for this operand of a debug record. */
#define SUBPROGRAM_UNIT 5

static struct values users_units;

/* Records which files are the user's, so it must run before the task library is linked. */
void note_users_code(LLVMModuleRef module)
{
	users_units.count = LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu");
	users_units.items = allocate(users_units.count, sizeof(LLVMValueRef));
	LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", users_units.items);
}

/* The debug record of the function in which @inst was written, even if it was inlined. Or NULL. */
LLVMMetadataRef subprogram_of(LLVMValueRef inst)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);

	return location ? scope_subprogram(LLVMDILocationGetScope(location)) :
			  LLVMGetSubprogram(function_of(inst));
}

/* The C file that was being compiled, also for a function in a header. Empty without a record. */
const char *unit_file(LLVMMetadataRef subprogram)
{
	return subprogram ? scope_file(metadata_operand(subprogram, SUBPROGRAM_UNIT)) : "";
}

bool is_users_code(LLVMMetadataRef subprogram)
{
	LLVMMetadataRef unit = metadata_operand(subprogram, SUBPROGRAM_UNIT);

	for_each(known, &users_units)
		if (LLVMValueAsMetadata(*known) == unit)
			return true;
	return false;
}

/* The library's str*(), stp*() and mem*(). They scan by whole words, and finish by bytes. */
bool is_string_function(LLVMMetadataRef subprogram)
{
	const char *name = subprogram && !is_users_code(subprogram) ? scope_function(subprogram) :
								      "";

	name += strspn(name, "_");
	return starts_with(name, "str") || starts_with(name, "stp") || starts_with(name, "mem");
}

static struct access single(LLVMValueRef inst, int pointer, int value, bool is_write)
{
	LLVMTypeRef type = LLVMTypeOf(value < 0 ? inst : LLVMGetOperand(inst, value));

	return (struct access){ LLVMGetOperand(inst, pointer), word(size_of(type)), is_write };
}

static struct access block(LLVMValueRef call, int pointer, bool is_write)
{
	return (struct access){ LLVMGetOperand(call, pointer),
				build_to_bits(LLVMGetOperand(call, 2), LLVMInt64Type()), is_write };
}

/* Lists and counts what @inst reads and writes. The builder must be just before @inst. */
unsigned int list_accesses(LLVMValueRef inst, struct access accesses[MAX_ACCESSES])
{
	const char *name = callee_name(inst);
	bool copies = starts_with(name, "llvm.memcpy") || starts_with(name, "llvm.memmove");
	unsigned int count = 0;

	if (LLVMIsALoadInst(inst))
		accesses[count++] = single(inst, 0, -1, false);
	if (LLVMIsAStoreInst(inst))
		accesses[count++] = single(inst, 1, 0, true);
	if (LLVMIsAAtomicRMWInst(inst) || LLVMIsAAtomicCmpXchgInst(inst))
		accesses[count++] = single(inst, 0, 1, true);
	if (copies)
		accesses[count++] = block(inst, 1, false);
	if (copies || starts_with(name, "llvm.memset"))
		accesses[count++] = block(inst, 0, true);
	/* refuse.c has yet to turn away other address spaces. */
	for (unsigned int i = 0; i < count; i++)
		if (LLVMTypeOf(accesses[i].pointer) != pointer_type())
			return 0;
	return count;
}

bool is_offset(LLVMValueRef pointer)
{
	return LLVMIsAGetElementPtrInst(pointer) ||
	       (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr);
}

/* Makes the linker take the file of the library that has @name. */
void want_checker(LLVMModuleRef module, const char *name)
{
	if (!LLVMGetNamedFunction(module, name))
		LLVMAddFunction(module, name, LLVMFunctionType(LLVMVoidType(), NULL, 0, false));
}

/*
 * Unlike call_helper(), calls the function that is in the module already, and shares its state.
 * The optimizer must not merge two such calls, which would lose their lines.
 */
void build_checker_call(const char *name, LLVMValueRef *args, size_t count)
{
	LLVMModuleRef module =
		LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
	LLVMTypeRef types[count + 1];
	LLVMValueRef call;

	for (size_t i = 0; i < count; i++)
		types[i] = LLVMTypeOf(args[i]);
	want_checker(module, name);
	call = LLVMBuildCall2(builder, LLVMFunctionType(LLVMVoidType(), types, count, false),
			      LLVMGetNamedFunction(module, name), args, count, "");
	LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
				 LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
							 attribute_kind("nomerge"), 0));
}

/* A call that can be inlined needs a line, if only line 0, in a function that has lines. */
void build_check_at(LLVMValueRef place, LLVMValueRef inst)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);
	LLVMMetadataRef subprogram = LLVMGetSubprogram(function_of(inst));

	if (!location && subprogram)
		location = LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(), 0, 0,
							    subprogram, NULL);
	LLVMPositionBuilderBefore(builder, place);
	LLVMSetCurrentDebugLocation2(builder, location);
}
