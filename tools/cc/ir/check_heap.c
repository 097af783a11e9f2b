// SPDX-License-Identifier: MIT
/*
 * Pass: --check=heap. Sends malloc() and its kin to the versions in rt/check_heap.c, which mark
 * what may not be touched, and puts a look at those marks before each access. It runs before the
 * optimizer, which would remove faults that it can see, and mix the allocator's code with others'.
 */
#include <string.h>

#include "ir.h"

#define CHECKED_PREFIX "__kgmp_checked_"

/* memchr() is here because it reads far ahead. The other public names lead to these. */
static const char *const replaced[] = {
	"aligned_alloc",      "calloc", "free",	   "malloc",
	"malloc_usable_size", "memchr", "realloc", "valloc",
};

/* The allocator, the checks themselves, and code whose buffers the table below covers. */
static const char *const unchecked_files[] = {
	"userlib/task/heap/",
	"userlib/task/libc/malloc.c",
	"userlib/task/libc/memory.c",
	"userlib/task/rt/",
};

/* Buffers that are checked whole as a function starts, mostly since the kernel touches them. */
static const struct {
	const char *function, *checker;
	unsigned int pointer, size; /* which of its parameters the checker gets */
} buffers[] = {
	{ "memcpy", "read", 1, 2 },
	{ "memcpy", "write", 0, 2 },
	{ "memmove", "read", 1, 2 },
	{ "memmove", "write", 0, 2 },
	{ "memset", "write", 0, 2 },
	{ "memcmp", "read", 0, 2 },
	{ "memcmp", "read", 1, 2 },
	{ "read", "write", 1, 2 },
	{ "pread", "write", 1, 2 },
	{ "recv", "write", 1, 2 },
	{ "recvfrom", "write", 1, 2 },
	{ "getrandom", "write", 0, 1 },
	{ "getcwd", "write", 0, 1 },
	{ "readlinkat", "write", 2, 3 },
	{ "write", "read", 1, 2 },
	{ "pwrite", "read", 1, 2 },
	{ "send", "read", 1, 2 },
	{ "sendto", "read", 1, 2 },
	{ "readv", "write_vector", 1, 2 },
	{ "writev", "read_vector", 1, 2 },
	{ "recvmsg", "write_message", 1, 2 },
	{ "sendmsg", "read_message", 1, 2 },
};

static bool may_be_on_heap(LLVMValueRef pointer)
{
	while (is_offset(pointer))
		pointer = LLVMGetOperand(pointer, 0);
	return !LLVMIsAAllocaInst(pointer) && !LLVMIsAGlobalValue(pointer);
}

static void check_accesses(LLVMValueRef inst)
{
	struct access accesses[MAX_ACCESSES];
	unsigned int count = list_accesses(inst, accesses);

	for (struct access *access = accesses; access < accesses + count; access++) {
		if (!may_be_on_heap(access->pointer))
			continue;
		/* A string function's word may reach past the string, so check one byte. */
		if (LLVMIsALoadInst(inst) && is_string_function(subprogram_of(inst)))
			access->size = word(1);
		build_check_at(inst, inst);
		call_checker(access->is_write ? "__kgmp_check_write" : "__kgmp_check_read",
			     access->pointer, access->size);
	}
}

/* The library may allocate or free in any call, such as strdup() or fclose(). */
static bool may_enter_library(LLVMValueRef inst)
{
	LLVMValueRef callee = LLVMIsACallInst(inst) ? LLVMGetCalledValue(inst) : NULL;

	if (!callee || LLVMIsAInlineAsm(callee))
		return false;
	if (!LLVMIsAFunction(callee))
		return true;
	return LLVMIsDeclaration(callee) && !starts_with(name_of(callee), "llvm.") &&
	       !starts_with(name_of(callee), "__");
}

static LLVMValueRef check_users_instruction(LLVMValueRef inst)
{
	const char *site = may_enter_library(inst) ? locate_instruction(inst) : NULL;

	check_accesses(inst);
	if (site) {
		build_check_at(inst, inst);
		call_checker("__kgmp_note_site", LLVMBuildGlobalString(builder, site, "site"));
	}
	return NULL;
}

/* Before the library is linked, and before the optimizer can take free() for what it is. */
void check_users_heap(LLVMModuleRef module)
{
	rewrite_module(module, check_users_instruction);
	for (size_t i = 0; i < ARRAY_SIZE(replaced); i++) {
		LLVMValueRef real = LLVMGetNamedFunction(module, replaced[i]);

		if (!real || is_local(real))
			continue;
		if (LLVMIsDeclaration(real))
			set_name(real, format(CHECKED_PREFIX "%s", replaced[i]));
		else if (strcmp(replaced[i], "memchr") != 0)
			error_at(real, "--check=heap needs the task library's own '%s'",
				 replaced[i]);
	}
	exit_on_errors();
	want_checker(module, CHECKED_PREFIX "malloc");
}

static LLVMValueRef check_library_instruction(LLVMValueRef inst)
{
	LLVMModuleRef module = LLVMGetGlobalParent(function_of(inst));

	for (size_t i = 0; i < ARRAY_SIZE(replaced); i++) {
		if (strcmp(callee_name(inst), replaced[i]) != 0)
			continue;
		/* A call's last operand is its callee. */
		LLVMSetOperand(inst, LLVMGetNumOperands(inst) - 1,
			       LLVMGetNamedFunction(module,
						    format(CHECKED_PREFIX "%s", replaced[i])));
	}
	check_accesses(inst);
	return NULL;
}

static bool is_checked(LLVMMetadataRef subprogram)
{
	const char *file = unit_file(subprogram);

	for (size_t i = 0; i < ARRAY_SIZE(unchecked_files); i++)
		if (strstr(file, unchecked_files[i]))
			return false;
	return true;
}

static void check_buffers(LLVMValueRef function)
{
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		if (strcmp(name_of(function), buffers[i].function) != 0)
			continue;
		build_check_at(first_instruction(function), first_instruction(function));
		call_checker(format("__kgmp_check_%s", buffers[i].checker),
			     LLVMGetParam(function, buffers[i].pointer),
			     build_to_bits(LLVMGetParam(function, buffers[i].size),
					   LLVMInt64Type()));
	}
}

void check_library_heap(LLVMModuleRef module)
{
	for_each_function(function, module) {
		LLVMMetadataRef subprogram = LLVMGetSubprogram(function);

		/* Some of the library, such as fclose(), has no debug records. */
		if (LLVMIsDeclaration(function) || is_users_code(subprogram))
			continue;
		if (is_checked(subprogram))
			rewrite_function(function, check_library_instruction);
		check_buffers(function);
	}
}
