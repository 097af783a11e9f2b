// SPDX-License-Identifier: MIT
/* Pass: note what lowering must know of each function, and name it after its number. */
#include <stdlib.h>
#include <string.h>

#include "ir.h"

static regset register_for(int reg, LLVMTypeRef type)
{
	if (type == LLVMVoidType())
		return 0;
	return size_of(type) > 4 ? WHOLE(reg) : LOWER(reg);
}

static regset parameter_registers(LLVMTypeRef type)
{
	unsigned int count = LLVMCountParamTypes(type);
	LLVMTypeRef parameters[count + 1];
	regset registers = 0;

	LLVMGetParamTypes(type, parameters);
	for (unsigned int i = 0; i < count; i++)
		registers |= register_for(BPF_REG_1 + (int)i, parameters[i]);
	return registers;
}

static regset indirect_arguments(LLVMValueRef function)
{
	regset registers = 0;

	for_each_instruction(inst, function)
		if (LLVMIsACallInst(inst) && !*callee_name(inst) &&
		    !LLVMIsAInlineAsm(LLVMGetCalledValue(inst)))
			registers |= parameter_registers(LLVMGetCalledFunctionType(inst));
	return registers;
}

/* The backend places variables first, and spilled registers below them. */
static uint32_t size_of_variables(LLVMValueRef function)
{
	uint32_t size = 0;

	for_each_instruction(inst, function)
		if (LLVMIsAAllocaInst(inst))
			size += round_up(fixed_size(inst) ?: 1, 8);
	return size;
}

/* IR has no signed types, so ask the debug records, looking through typedefs and enums. */
static bool returns_signed(LLVMValueRef function)
{
	LLVMMetadataRef type = metadata_operand(LLVMGetSubprogram(function), SUBPROGRAM_TYPE);
	const char *name;
	size_t length;

	type = metadata_operand(metadata_operand(type, SUBROUTINE_TYPES), 0);
	while (type && LLVMGetMetadataKind(type) != LLVMDIBasicTypeMetadataKind)
		type = metadata_operand(type, TYPE_BASE);
	if (!type)
		return false;
	name = LLVMDITypeGetName(type, &length);
	name = format("%.*s", (int)length, name);
	return !starts_with(name, "unsigned") && !strstr(name, "ool") && strcmp(name, "float") != 0;
}

static bool is_public(const struct program *program, LLVMValueRef symbol)
{
	if (is_local(symbol))
		return false;
	for_each(name, &program->public_names)
		if (!strcmp(*name, name_of(symbol)))
			return true;
	return false;
}

static struct signature describe(struct program *program, LLVMValueRef function)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function), result = LLVMGetReturnType(type);
	const char *name = name_of(function);
	bool is_start = !strcmp(name, START_FUNCTION);

	/* Linking and optimizing add suffixes, after a dot. */
	return (struct signature){
		.name = intern(program, format("%.*s", (int)strcspn(name, "."), name)),
		.place = place_of_function(program, function),
		.variables = size_of_variables(function),
		.parameters = parameter_registers(type),
		.result = register_for(BPF_REG_0, result),
		.indirect_arguments = indirect_arguments(function),
		.result_bits = result == LLVMVoidType() ? 0 : 8 * size_of(result),
		.result_signed = returns_signed(function),
		.is_public = !is_start && is_public(program, function),
		.is_start = is_start,
		.keep_small = has_attribute(function, "optsize") || has_attribute(function, "cold"),
	};
}

void describe_functions(LLVMModuleRef module, struct program *program)
{
	intern(program, "");
	push(&program->places, (struct kgmp_image_place){});
	run_llvm_passes(module, "globaldce");
	for_each_function(function, module) {
		if (LLVMIsDeclaration(function))
			continue;
		set_name(function, format(FUNCTION_SYMBOL "%zu",
					  push(&program->signatures, describe(program, function))));
	}
}
