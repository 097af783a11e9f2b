// SPDX-License-Identifier: MIT
/* Where in the C a piece of IR came from, and errors that point there. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ir.h"

/* The C API has no getters for these operands of debug records. */
#define SCOPE_PARENT 1
#define SUBPROGRAM_NAME 2

#define MAX_ERRORS 20

static struct strings errors;

LLVMMetadataRef metadata_operand(LLVMMetadataRef node, unsigned int index)
{
	LLVMValueRef value = node ? LLVMMetadataAsValue(LLVMGetGlobalContext(), node) : NULL;
	unsigned int count = value ? LLVMGetMDNodeNumOperands(value) : 0;
	LLVMValueRef operands[count + 1];

	if (index >= count)
		return NULL;
	LLVMGetMDNodeOperands(value, operands);
	return operands[index] ? LLVMValueAsMetadata(operands[index]) : NULL;
}

LLVMMetadataRef scope_subprogram(LLVMMetadataRef scope)
{
	while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
		scope = metadata_operand(scope, SCOPE_PARENT);
	return scope;
}

const char *scope_function(LLVMMetadataRef scope)
{
	LLVMMetadataRef name = metadata_operand(scope_subprogram(scope), SUBPROGRAM_NAME);
	unsigned int length;
	const char *text;

	if (!name)
		return "";
	text = LLVMGetMDString(LLVMMetadataAsValue(LLVMGetGlobalContext(), name), &length);
	return format("%.*s", (int)length, text);
}

/* The path is relative only if the file was compiled in the current directory. */
static const char *file_path(LLVMMetadataRef file)
{
	static const char *here;
	const char *name, *directory;
	unsigned int length;

	if (!file)
		return "";
	if (!here)
		here = get_current_dir_name() ?: "";
	name = LLVMDIFileGetFilename(file, &length);
	name = format("%.*s", (int)length, name);
	directory = LLVMDIFileGetDirectory(file, &length);
	directory = format("%.*s", (int)length, directory);
	if (*name == '/' || !*directory || !strcmp(directory, here) || !strcmp(directory, "."))
		return name;
	return format("%s/%s", directory, name);
}

const char *scope_file(LLVMMetadataRef scope)
{
	return file_path(LLVMDIScopeGetFile(scope));
}

static const char *locate_function(LLVMValueRef function)
{
	LLVMMetadataRef subprogram = LLVMGetSubprogram(function);

	if (!subprogram)
		return NULL;
	return format("%s:%u", scope_file(subprogram), LLVMDISubprogramGetLine(subprogram));
}

const char *locate_instruction(LLVMValueRef inst)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);

	while (location && LLVMDILocationGetInlinedAt(location) &&
	       starts_with(scope_function(LLVMDILocationGetScope(location)), "__kgmp_"))
		location = LLVMDILocationGetInlinedAt(location);
	if (!location || !LLVMDILocationGetLine(location))
		return locate_function(function_of(inst));
	return format("%s:%u", scope_file(LLVMDILocationGetScope(location)),
		      LLVMDILocationGetLine(location));
}

static const char *locate_variable(LLVMValueRef variable)
{
	size_t count;
	LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);

	for (size_t i = 0; i < count; i++) {
		LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);

		if (LLVMGetMetadataKind(node) != LLVMDIGlobalVariableExpressionMetadataKind)
			continue;
		node = LLVMDIGlobalVariableExpressionGetVariable(node);
		return format("%s:%u", file_path(LLVMDIVariableGetFile(node)),
			      LLVMDIVariableGetLine(node));
	}
	return NULL;
}

/* For a variable that clang made up, such as a local's initial value. */
static const char *locate_use(LLVMValueRef variable)
{
	for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use))
		if (LLVMIsAInstruction(LLVMGetUser(use)))
			return locate_instruction(LLVMGetUser(use));
	return NULL;
}

/* "file:line" of a definition or an instruction, and of a use of anything else. Or NULL. */
static const char *locate(LLVMValueRef value)
{
	const char *where = NULL;

	if (LLVMIsAInstruction(value))
		return locate_instruction(value);
	if (LLVMIsAFunction(value) && !LLVMIsDeclaration(value))
		return locate_function(value);
	if (LLVMIsAFunction(value) && import_name(value) && LLVMGetSubprogram(value))
		return locate_function(value);
	if (LLVMIsAGlobalVariable(value) && !LLVMIsDeclaration(value))
		return locate_variable(value) ?: locate_use(value);
	for (LLVMUseRef use = LLVMGetFirstUse(value); use && !where; use = LLVMGetNextUse(use))
		where = locate(LLVMGetUser(use));
	return where;
}

void error_at(LLVMValueRef value, const char *what, ...)
{
	va_list arguments;
	char text[512], *line;

	va_start(arguments, what);
	vsnprintf(text, sizeof(text), what, arguments);
	va_end(arguments);
	line = printable(format("%s: error: %s", locate(value) ?: "kgmp", text));
	for_each(earlier, &errors)
		if (!strcmp(*earlier, line))
			return;
	fprintf(stderr, "%s\n", line);
	push(&errors, line);
	if (errors.count == MAX_ERRORS)
		die("too many errors");
}

void exit_on_errors(void)
{
	if (errors.count)
		exit(1);
}
