// SPDX-License-Identifier: MIT
/*
 * Finding the declarations that KGMP_IMPORT marks, and refusing those whose types cannot cross
 * into the owner. The IR has lost too much of a type for that, so this reads the debug records.
 */
#include <kgmp/hostcall.h>
#include <stdlib.h>
#include <string.h>

#include "ir.h"

/* A marked function's symbol is _Z, the length of its name, the name, and then this. */
#define IMPORT_MARK "Ua9enable_ifILi1801940336EE"

/* DWARF's DW_TAG_*. */
enum {
	TAG_ARRAY = 0x01,
	TAG_POINTER = 0x0f,
	TAG_STRUCT = 0x13,
	TAG_FUNCTION = 0x15,
	TAG_TYPEDEF = 0x16,
	TAG_UNION = 0x17,
	TAG_BASIC = 0x24,
};

/* NULL unless @function is an import. */
const char *import_name(LLVMValueRef function)
{
	const char *symbol = name_of(function);
	size_t length;
	char *name;

	if (!starts_with(symbol, "_Z"))
		return NULL;
	symbol += strlen("_Z");
	length = strtoul(symbol + (*symbol == 'L'), &name, 10); /* L marks a static function */
	if (length > strlen(name) || !starts_with(name + length, IMPORT_MARK))
		return NULL;
	return format("%.*s", (int)length, name);
}

static const char *type_name(LLVMMetadataRef type)
{
	size_t length;
	const char *name = LLVMDITypeGetName(type, &length);

	return format("%.*s", (int)length, name ?: "");
}

/* Says what @type is, if it cannot cross. NULL stands for void. */
static const char *obstacle(LLVMMetadataRef type, bool behind_pointer)
{
	if (!type)
		return NULL;
	switch (LLVMGetDINodeTag(type)) {
	case TAG_FUNCTION:
		return "a pointer to a function, and neither side can call the other's: declare it void * to pass NULL or a handle";
	case TAG_STRUCT:
	case TAG_UNION:
		/* This is what a parameter of x86-64's va_list points at. */
		if (!strcmp(type_name(type), "__va_list_tag"))
			break;
		return behind_pointer ? NULL : "a struct or union by value: pass a pointer to it";
	case TAG_ARRAY:
		return behind_pointer ? NULL : "a vector: pass a pointer to its elements";
	case TAG_BASIC:
		if (!strcmp(type_name(type), "long double"))
			return "a long double, which in a task is only a double: use the function for double";
		if (!behind_pointer &&
		    (LLVMDITypeGetSizeInBits(type) > 64 || strstr(type_name(type), "complex")))
			return "a complex or 128-bit number: pass a pointer to it";
		return NULL;
	case TAG_POINTER:
		return behind_pointer ? NULL : obstacle(metadata_operand(type, TYPE_BASE), true);
	case TAG_TYPEDEF:
		if (!strcmp(type_name(type), "__builtin_va_list"))
			break;
		/* fallthrough */
	default:
		return obstacle(metadata_operand(type, TYPE_BASE), behind_pointer);
	}
	return "a va_list, which native code cannot read: pass the values themselves";
}

static void check_types(LLVMValueRef function, const char *name)
{
	LLVMMetadataRef type = metadata_operand(LLVMGetSubprogram(function), SUBPROGRAM_TYPE);
	LLVMMetadataRef types = metadata_operand(type, SUBROUTINE_TYPES);
	const char *what = obstacle(metadata_operand(types, 0), false);

	if (what)
		error_at(function, "cannot import '%s': its result is %s", name, what);
	for (unsigned int i = 1; (type = metadata_operand(types, i)); i++) {
		what = obstacle(type, false);
		if (what)
			error_at(function, "cannot import '%s': parameter %u is %s", name, i, what);
	}
}

static void check_import(LLVMValueRef function, const char *name)
{
	if (!LLVMIsDeclaration(function))
		error_at(function, "cannot import '%s': it is defined here, so drop KGMP_IMPORT",
			 name);
	else if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
		error_at(
			function,
			"cannot import '%s': it takes variable arguments, so declare those that you pass",
			name);
	else if (LLVMCountParams(function) > KGMP_HOST_IMPORT_ARGS)
		error_at(
			function,
			"cannot import '%s': it takes more than %d arguments, so wrap it in a native function that takes fewer",
			name, KGMP_HOST_IMPORT_ARGS);
	check_types(function, name);
}

/* The imports that @module uses. If one is refused, so is the build. */
struct values list_imports(LLVMModuleRef module)
{
	struct values imports = {};

	for_each_function(function, module) {
		const char *name = import_name(function);

		if (!name)
			continue;
		check_import(function, name);
		push(&imports, function);
	}
	exit_on_errors();
	return imports;
}
