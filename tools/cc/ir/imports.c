// SPDX-License-Identifier: MIT
/*
 * Pass: give each KGMP_IMPORT a body that makes a host call. Its name goes into a global, by
 * which the loader binds it, and whose address says in each call which import is meant.
 */
#include <kgmp/hostcall.h>
#include <stdlib.h>
#include <string.h>

#include "ir.h"

static LLVMValueRef build_argument(LLVMValueRef function, unsigned int index)
{
	LLVMValueRef value = LLVMGetParam(function, index);

	if (LLVMGetEnumAttributeAtIndex(function, index + 1, attribute_kind("signext")))
		return LLVMBuildSExt(builder, value, LLVMInt64Type(), "");
	return build_to_bits(value, LLVMInt64Type());
}

static void build_body(LLVMValueRef function, const char *name)
{
	LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	uint64_t floating = is_float(result) ? KGMP_HOST_IMPORT_FLOAT_RESULT : 0;
	LLVMValueRef text, call, value;

	LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(function, ""));
	LLVMSetCurrentDebugLocation2(builder, NULL);
	text = LLVMBuildGlobalString(builder, name, KGMP_IMPORT_PREFIX "name");
	LLVMSetUnnamedAddress(text, LLVMNoUnnamedAddr);
	call = LLVMBuildAlloca(builder,
			       LLVMArrayType2(LLVMInt64Type(),
					      sizeof(struct kgmp_host_import) / sizeof(uint64_t)),
			       "");
	for (unsigned int i = 0; i < LLVMCountParams(function); i++) {
		size_t offset = offsetof(struct kgmp_host_import, args) + i * sizeof(uint64_t);

		LLVMBuildStore(builder, build_argument(function, i), build_offset(call, offset));
		floating |= (uint64_t)is_float(LLVMTypeOf(LLVMGetParam(function, i))) << i;
	}
	value = call_helper("__kgmp_call_import", LLVMInt64Type(), text, call, word(floating));
	LLVMBuildRet(builder, result == LLVMVoidType() ? NULL : build_from_bits(value, result));
}

static void define_import(LLVMValueRef function)
{
	const char *name = import_name(function);

	/* A declaration's debug record will not do for a definition. */
	LLVMGlobalClearMetadata(function);
	LLVMSetLinkage(function, LLVMInternalLinkage);
	/* A stack trace then shows the import as a frame, by its name up to the dot. */
	set_name(function, format("%s.import", name));
	add_attribute(function, "noinline");
	build_body(function, name);
}

void define_imports(LLVMModuleRef module)
{
	struct values imports = list_imports(module);

	for_each(import, &imports)
		define_import(*import);
	free(imports.items);
}

/* Lists among the image's globals the names of the imports that the optimizer has left in use. */
void publish_imports(LLVMModuleRef module)
{
	for_each_variable(variable, module)
		if (starts_with(name_of(variable), KGMP_IMPORT_PREFIX))
			LLVMSetLinkage(variable, LLVMExternalLinkage);
}
