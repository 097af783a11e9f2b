// SPDX-License-Identifier: MIT
/*
 * KGMP_IMPORT in a native build. Each import becomes a jump through a table, which
 * userlib/native/import.c fills in. This file writes it, as a struct native_imports.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "ir/ir.h"

/* Jumps to the address in the word at the label 2. x16 is free at every call. */
#ifdef __aarch64__
#define JUMP_THROUGH_TABLE "adrp x16, 2b; ldr x16, [x16, :lo12:2b]; br x16"
#else
#define JUMP_THROUGH_TABLE "jmp *2b(%rip)"
#endif

struct import {
	const char *symbol, *name;
};

static DECLARE_VECTOR(imports, struct import);
static bool has_host;

static void add_import(LLVMValueRef function)
{
	for_each(import, &imports)
		if (!strcmp(import->symbol, name_of(function)))
			return;
	push(&imports, (struct import){ name_of(function), import_name(function) });
}

/* Only when it optimizes does clang record the types of functions that are merely declared. */
static void scan(const struct strings *flags, const char *source)
{
	static const char *const to_bitcode[] = {
		"-w", "-g", "-O1", "-Xclang=-disable-llvm-passes", "-emit-llvm", "-c", "-o-", "-xc",
	};
	struct strings arguments = {};
	struct bytes bitcode = {};
	LLVMModuleRef module;
	struct values found;

	for_each(flag, flags)
		push(&arguments, *flag);
	for (size_t i = 0; i < ARRAY_SIZE(to_bitcode); i++)
		push(&arguments, to_bitcode[i]);
	push(&arguments, source);
	run_clang(&arguments, &bitcode);
	module = parse_bitcode(bitcode.items, bitcode.count, source, true);
	found = list_imports(module);
	for_each(function, &found)
		add_import(*function);
	has_host |= LLVMGetNamedFunction(module, "kgmp_load") ||
		    LLVMGetNamedFunction(module, "kgmp_load_file");
	free(found.items);
	free(arguments.items);
	free(bitcode.items);
}

static void write_string_address(int fd, const char *text)
{
	dprintf(fd, ".quad 1f\n.pushsection .rodata\n1: .byte ");
	for (; *text; text++)
		dprintf(fd, "%d, ", (unsigned char)*text);
	dprintf(fd, "0\n.popsection\n");
}

static void write_table(int fd, const struct strings *libraries)
{
	dprintf(fd, ".data\n.balign 8\n.globl __kgmp_native_imports\n__kgmp_native_imports:\n");
	dprintf(fd, ".quad .Limports, .Llibraries, %d\n.Limports:\n", has_host);
	for_each(import, &imports) {
		write_string_address(fd, import->name);
		dprintf(fd, "2: .quad 0\n.pushsection .text\n.balign 16\n");
		dprintf(fd, ".globl \"%s\"\n\"%s\": %s\n.popsection\n", import->symbol,
			import->symbol, JUMP_THROUGH_TABLE);
	}
	dprintf(fd, ".quad 0, 0\n.Llibraries:\n");
	for_each(library, libraries)
		write_string_address(fd, *library);
	dprintf(fd, ".quad 0\n.section .note.GNU-stack, \"\", @progbits\n");
}

/* Gives the path of a file of assembly, held in memory. @flags are those that the sources need. */
const char *make_native_imports(const struct options *options, const struct strings *flags)
{
	int fd = memfd_create("kgmp-imports", 0);
	struct stat status;

	if (fd < 0)
		die("cannot make a temporary file: %m");
	/* A pipe can be read only once, which is left to the build itself. */
	for_each(source, &options->sources)
		if (!stat(*source, &status) && S_ISREG(status.st_mode))
			scan(flags, *source);
	write_table(fd, &options->native_libraries);
	return format("/proc/self/fd/%d", fd);
}
