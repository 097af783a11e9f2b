// SPDX-License-Identifier: MIT
/*
 * Pass: fit every call into BPF's five argument registers and one result.
 *
 * A function that does not fit as it is keeps its first four word-sized
 * parameters in registers, and gets the address of a block in its caller's
 * frame. That holds, each on a multiple of 8 bytes: a wide result, the other
 * parameters, and the variable arguments. A va_list points into the block.
 * A struct that is passed by value is the caller's copy, by address.
 */
#include <stdlib.h>

#include "ir.h"

#define ARGUMENT_REGISTERS 5
#define IN_REGISTER UINT64_MAX

struct layout {
	LLVMTypeRef type; /* the function's new type */
	uint64_t *offsets; /* of each parameter in the block, or IN_REGISTER */
	uint64_t size; /* up to the variable arguments */
	bool wide_result;
};

/* The blocks that the current function passes and is passed. All its calls share the first. */
static LLVMValueRef outgoing, incoming;
static uint64_t outgoing_size;
static struct layout own;

static bool is_word(LLVMTypeRef type)
{
	return type == pointer_type() || type == LLVMVoidType() || is_float(type) ||
	       (integer_bits(type) && integer_bits(type) <= 64);
}

static uint64_t slot_size(LLVMTypeRef type)
{
	return round_up(size_of(type), 8);
}

static bool fits(LLVMTypeRef type)
{
	unsigned int count = LLVMCountParamTypes(type);
	LLVMTypeRef parameters[count + 1];

	LLVMGetParamTypes(type, parameters);
	for (unsigned int i = 0; i < count; i++)
		if (!is_word(parameters[i]))
			return false;
	return count <= ARGUMENT_REGISTERS && !LLVMIsFunctionVarArg(type) &&
	       is_word(LLVMGetReturnType(type));
}

static struct layout lay_out(LLVMTypeRef type)
{
	unsigned int count = LLVMCountParamTypes(type), used = 0;
	LLVMTypeRef parameters[count + 1], registers[ARGUMENT_REGISTERS];
	LLVMTypeRef result = LLVMGetReturnType(type);
	struct layout layout = { .offsets = allocate(count, sizeof(uint64_t)) };

	layout.wide_result = !is_word(result);
	if (layout.wide_result)
		layout.size = slot_size(result);
	LLVMGetParamTypes(type, parameters);
	for (unsigned int i = 0; i < count; i++) {
		if (is_word(parameters[i]) && used < ARGUMENT_REGISTERS - 1) {
			registers[used++] = parameters[i];
			layout.offsets[i] = IN_REGISTER;
		} else {
			layout.offsets[i] = layout.size;
			layout.size += slot_size(parameters[i]);
		}
	}
	registers[used++] = pointer_type();
	layout.type = LLVMFunctionType(layout.wide_result ? LLVMVoidType() : result, registers,
				       used, false);
	return layout;
}

/* The address of @size bytes at @offset in the block for calls, whose size is settled last. */
static LLVMValueRef outgoing_slot(uint64_t offset, uint64_t size)
{
	if (!outgoing)
		outgoing = build_local(LLVMInt64Type());
	if (offset + size > outgoing_size)
		outgoing_size = offset + size;
	return build_offset(outgoing, offset);
}

/* The type that argument @index points to, if that is to be passed by value. */
static LLVMTypeRef by_value_type(LLVMValueRef call, unsigned int index)
{
	LLVMAttributeRef byval = LLVMGetCallSiteEnumAttribute(call, index + 1,
							      attribute_kind("byval"));

	return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

/* Returns the slot's size. A small variable argument fills its slot, as printf("%lx", 1) hopes. */
static uint64_t store_argument(LLVMValueRef value, LLVMTypeRef by_value, uint64_t offset)
{
	uint64_t size = slot_size(by_value ?: LLVMTypeOf(value));
	LLVMValueRef slot = outgoing_slot(offset, size);

	if (by_value)
		LLVMBuildMemCpy(builder, slot, 8, value, 1, word(size_of(by_value)));
	else if (is_word(LLVMTypeOf(value)))
		LLVMBuildStore(builder, build_to_bits(value, LLVMInt64Type()), slot);
	else
		LLVMBuildStore(builder, value, slot);
	return size;
}

static void mark_lifetime(const char *intrinsic, LLVMValueRef local)
{
	if (LIFETIME_HAS_SIZE)
		call_helper(intrinsic, LLVMVoidType(), word(fixed_size(local)), local);
	else
		call_helper(intrinsic, LLVMVoidType(), local);
}

static void copy_structs(LLVMValueRef call, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		LLVMTypeRef type = by_value_type(call, i);
		LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(call, i + 1,
								      attribute_kind("align"));
		LLVMValueRef copy;

		LLVMRemoveCallSiteEnumAttribute(call, i + 1, attribute_kind("sret"));
		if (!type)
			continue;
		copy = build_local(type);
		if (align)
			LLVMSetAlignment(copy, LLVMGetEnumAttributeValue(align));
		mark_lifetime("llvm.lifetime.start.p0", copy);
		LLVMBuildMemCpy(builder, copy, 1, LLVMGetOperand(call, i), 1, word(size_of(type)));
		LLVMSetOperand(call, i, copy);
		LLVMRemoveCallSiteEnumAttribute(call, i + 1, attribute_kind("byval"));
		build_before(LLVMGetNextInstruction(call));
		mark_lifetime("llvm.lifetime.end.p0", copy);
		build_before(call);
	}
}

static LLVMValueRef rewrite_call(LLVMValueRef call)
{
	LLVMTypeRef type = LLVMGetCalledFunctionType(call);
	unsigned int fixed = LLVMCountParamTypes(type), used = 0;
	LLVMValueRef registers[ARGUMENT_REGISTERS], result;
	struct layout layout;

	copy_structs(call, fixed);
	if (fits(type))
		return NULL;
	layout = lay_out(type);
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++) {
		LLVMValueRef value = LLVMGetOperand(call, i);

		if (i >= fixed)
			layout.size += store_argument(value, by_value_type(call, i), layout.size);
		else if (layout.offsets[i] != IN_REGISTER)
			store_argument(value, NULL, layout.offsets[i]);
		else
			registers[used++] = value;
	}
	free(layout.offsets);
	registers[used++] = outgoing_slot(0, layout.size);
	result = LLVMBuildCall2(builder, layout.type, LLVMGetCalledValue(call), registers, used,
				"");
	return layout.wide_result ? LLVMBuildLoad2(builder, LLVMTypeOf(call), outgoing, "") :
				    result;
}

static LLVMValueRef rewrite_va_arg(LLVMValueRef inst)
{
	LLVMValueRef list = LLVMGetOperand(inst, 0);
	LLVMValueRef next = LLVMBuildLoad2(builder, pointer_type(), list, "");

	LLVMBuildStore(builder, build_offset(next, slot_size(LLVMTypeOf(inst))), list);
	return LLVMBuildLoad2(builder, LLVMTypeOf(inst), next, "");
}

static LLVMValueRef rewrite(LLVMValueRef inst)
{
	const char *name = callee_name(inst);

	if (LLVMIsAVAArgInst(inst))
		return rewrite_va_arg(inst);
	if (starts_with(name, "llvm.va_start"))
		return LLVMBuildStore(builder, build_offset(incoming, own.size),
				      LLVMGetOperand(inst, 0));
	if (starts_with(name, "llvm.va_copy"))
		return LLVMBuildMemCpy(builder, LLVMGetOperand(inst, 0), 8, LLVMGetOperand(inst, 1),
				       8, word(8));
	if (starts_with(name, "llvm.va_end"))
		return inst;
	if (LLVMIsAReturnInst(inst) && own.wide_result) {
		LLVMBuildStore(builder, LLVMGetOperand(inst, 0), incoming);
		return LLVMBuildRetVoid(builder);
	}
	if (LLVMIsACallInst(inst) && !starts_with(name, "llvm.") &&
	    !LLVMIsAInlineAsm(LLVMGetCalledValue(inst)))
		return rewrite_call(inst);
	return NULL;
}

static void move_body(LLVMValueRef from, LLVMValueRef to)
{
	LLVMBasicBlockRef block;
	unsigned int used = 0;

	while ((block = LLVMGetFirstBasicBlock(from))) {
		LLVMRemoveBasicBlockFromParent(block);
		LLVMAppendExistingBasicBlock(to, block);
	}
	LLVMSetSubprogram(to, LLVMGetSubprogram(from));
	build_before(first_instruction(to));
	for (unsigned int i = 0; i < LLVMCountParams(from); i++) {
		LLVMValueRef parameter = LLVMGetParam(from, i), value;

		if (own.offsets[i] == IN_REGISTER)
			value = LLVMGetParam(to, used++);
		else
			value = LLVMBuildLoad2(builder, LLVMTypeOf(parameter),
					       build_offset(incoming, own.offsets[i]), "");
		LLVMReplaceAllUsesWith(parameter, value);
	}
}

/* Returns the function that takes its place. */
static LLVMValueRef change_type(LLVMValueRef old)
{
	const char *name = format("%s", name_of(old));
	LLVMValueRef new;

	own = lay_out(LLVMGlobalGetValueType(old));
	new = LLVMAddFunction(LLVMGetGlobalParent(old), "", own.type);
	incoming = LLVMGetLastParam(new);
	LLVMSetLinkage(new, LLVMGetLinkage(old));
	move_body(old, new);
	LLVMReplaceAllUsesWith(old, new);
	LLVMDeleteFunction(old);
	set_name(new, name);
	return new;
}

static void legalize_function(LLVMValueRef function)
{
	own = (struct layout){};
	outgoing = NULL;
	outgoing_size = 0;
	if (!fits(LLVMGlobalGetValueType(function)))
		function = change_type(function);
	for (unsigned int i = 1; i <= LLVMCountParams(function); i++) {
		LLVMRemoveEnumAttributeAtIndex(function, i, attribute_kind("byval"));
		LLVMRemoveEnumAttributeAtIndex(function, i, attribute_kind("sret"));
	}
	rewrite_function(function, rewrite);
	if (outgoing)
		LLVMSetOperand(outgoing, 0, word(outgoing_size / 8 ?: 1));
	free(own.offsets);
}

void legalize_calls(LLVMModuleRef module)
{
	struct values symbols = symbols_of(module);

	for_each(symbol, &symbols)
		if (LLVMIsAFunction(*symbol) && !LLVMIsDeclaration(*symbol))
			legalize_function(*symbol);
	free(symbols.items);
}
