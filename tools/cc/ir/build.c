// SPDX-License-Identifier: MIT
/* Looking at IR and making it, in fewer words than LLVM's C API takes. */
#include <stdlib.h>
#include <string.h>

#include "ir.h"

#define DATA_LAYOUT "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"

LLVMBuilderRef builder;

static LLVMValueRef first_from(LLVMBasicBlockRef block)
{
	return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef first_instruction(LLVMValueRef function)
{
	return first_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef next_instruction(LLVMValueRef inst)
{
	return LLVMGetNextInstruction(inst) ?:
		       first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(inst)));
}

LLVMValueRef function_of(LLVMValueRef inst)
{
	return LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst));
}

/* Calls @rewrite for each instruction, except those that it adds itself. */
void rewrite_function(LLVMValueRef function, rewrite_fn *rewrite)
{
	LLVMValueRef next;

	for (LLVMValueRef inst = first_instruction(function); inst; inst = next) {
		LLVMValueRef replacement;

		next = next_instruction(inst);
		build_before(inst);
		replacement = rewrite(inst);
		if (!replacement)
			continue;
		if (LLVMGetTypeKind(LLVMTypeOf(inst)) != LLVMVoidTypeKind)
			LLVMReplaceAllUsesWith(inst, replacement);
		LLVMInstructionEraseFromParent(inst);
	}
}

void rewrite_module(LLVMModuleRef module, rewrite_fn *rewrite)
{
	for_each_function(function, module)
		rewrite_function(function, rewrite);
}

/* Functions, variables and aliases, without those that are LLVM's own. */
struct values symbols_of(LLVMModuleRef module)
{
	struct values symbols = {};

	for_each_function(function, module)
		if (!starts_with(name_of(function), "llvm."))
			push(&symbols, function);
	for_each_variable(variable, module)
		if (!starts_with(name_of(variable), "llvm."))
			push(&symbols, variable);
	for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
	     alias = LLVMGetNextGlobalAlias(alias))
		push(&symbols, alias);
	return symbols;
}

const char *name_of(LLVMValueRef value)
{
	size_t length;

	return LLVMGetValueName2(value, &length);
}

void set_name(LLVMValueRef value, const char *name)
{
	LLVMSetValueName2(value, name, strlen(name));
}

/* Returns "" unless @inst is a direct call. */
const char *callee_name(LLVMValueRef inst)
{
	if (!LLVMIsACallInst(inst) || !LLVMIsAFunction(LLVMGetCalledValue(inst)))
		return "";
	return name_of(LLVMGetCalledValue(inst));
}

bool is_local(LLVMValueRef symbol)
{
	LLVMLinkage linkage = LLVMGetLinkage(symbol);

	return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

/* Returns 0 if @type is not an integer. */
unsigned int integer_bits(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

bool is_float(LLVMTypeRef type)
{
	return type == LLVMFloatType() || type == LLVMDoubleType();
}

uint64_t size_of(LLVMTypeRef type)
{
	static LLVMTargetDataRef layout;

	if (!layout)
		layout = LLVMCreateTargetData(DATA_LAYOUT);
	return LLVMABISizeOfType(layout, type);
}

unsigned int attribute_kind(const char *name)
{
	return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool has_attribute(LLVMValueRef function, const char *name)
{
	return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
					   attribute_kind(name));
}

void add_attribute(LLVMValueRef function, const char *name)
{
	LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
				LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
							attribute_kind(name), 0));
}

void add_string_attribute(LLVMValueRef function, const char *name, const char *value)
{
	LLVMAddTargetDependentFunctionAttr(function, name, value);
}

LLVMTypeRef pointer_type(void)
{
	return LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0);
}

LLVMValueRef word(uint64_t value)
{
	return LLVMConstInt(LLVMInt64Type(), value, false);
}

void build_before(LLVMValueRef inst)
{
	LLVMPositionBuilderBefore(builder, inst);
	LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(inst));
}

/* A new variable in the frame of the function being built. */
LLVMValueRef build_local(LLVMTypeRef type)
{
	LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
	LLVMBuilderRef at_entry = LLVMCreateBuilder();
	LLVMValueRef local;

	LLVMPositionBuilderBefore(at_entry, first_instruction(function));
	local = LLVMBuildAlloca(at_entry, type, "");
	LLVMSetAlignment(local, 8);
	LLVMDisposeBuilder(at_entry);
	return local;
}

LLVMValueRef build_offset(LLVMValueRef pointer, uint64_t offset)
{
	LLVMValueRef index = word(offset);

	return offset ? LLVMBuildGEP2(builder, LLVMInt8Type(), pointer, &index, 1, "") : pointer;
}

/* The bits of an integer, pointer or float, zero-extended. */
LLVMValueRef build_to_bits(LLVMValueRef value, LLVMTypeRef integer)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	if (type == pointer_type())
		return LLVMBuildPtrToInt(builder, value, integer, "");
	if (is_float(type))
		value = LLVMBuildBitCast(builder, value, LLVMIntType(8 * size_of(type)), "");
	return LLVMBuildIntCast2(builder, value, integer, false, "");
}

LLVMValueRef build_from_bits(LLVMValueRef bits, LLVMTypeRef type)
{
	if (type == pointer_type())
		return LLVMBuildIntToPtr(builder, bits, type, "");
	bits = build_to_bits(bits, is_float(type) ? LLVMIntType(8 * size_of(type)) : type);
	return LLVMBuildBitCast(builder, bits, type, "");
}

LLVMValueRef build_pair(LLVMTypeRef type, LLVMValueRef first, LLVMValueRef second)
{
	LLVMValueRef pair = LLVMBuildInsertValue(builder, LLVMGetPoison(type), first, 0, "");

	return LLVMBuildInsertValue(builder, pair, second, 1, "");
}

/* A local symbol called @name will not do: it is the user's, or was optimized for other callers. */
static LLVMValueRef declare(const char *name, LLVMTypeRef type)
{
	LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
	LLVMModuleRef module = LLVMGetGlobalParent(caller);
	LLVMValueRef function = LLVMGetNamedFunction(module, name);
	LLVMValueRef namesake = function ?: LLVMGetNamedGlobal(module, name);

	if (function && !is_local(function))
		return function;
	if (namesake)
		set_name(namesake, format("%s.local", name));
	return LLVMAddFunction(module, name, type);
}

LLVMValueRef build_call(const char *name, LLVMTypeRef result, LLVMValueRef *args, size_t count)
{
	LLVMTypeRef types[count + 1], type;

	for (size_t i = 0; i < count; i++)
		types[i] = LLVMTypeOf(args[i]);
	type = LLVMFunctionType(result, types, count, false);
	return LLVMBuildCall2(builder, type, declare(name, type), args, count, "");
}

/* Statements of assembly stay in order. @operand may be NULL. */
LLVMValueRef build_asm(const char *text, const char *constraints, LLVMTypeRef result,
		       LLVMValueRef operand)
{
	LLVMTypeRef operand_type = operand ? LLVMTypeOf(operand) : NULL;
	LLVMTypeRef type = LLVMFunctionType(result, &operand_type, !!operand, false);
	LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints,
					     strlen(constraints), true, false,
					     LLVMInlineAsmDialectATT, false);

	return LLVMBuildCall2(builder, type, code, &operand, !!operand, "");
}
