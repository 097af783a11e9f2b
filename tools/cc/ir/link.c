// SPDX-License-Identifier: MIT
/* Pass: take from the task library what the program needs, as a static linker would. */
#include <fcntl.h>
#include <libelf.h>
#include <llvm-c/Linker.h>
#include <rt/atomic.h>
#include <stdlib.h>
#include <string.h>

#include "ir.h"

#define EXPORT_MAIN KGMP_EXPORT_PREFIX "main"

static struct {
	const char *path;
	Elf *archive;
	const Elf_Arsym *index;
} library;

void open_library(const struct options *options)
{
	size_t count;
	int fd;

	library.path = format("%s/libtask.a", options->library);
	fd = open(library.path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		die("cannot read %s: %m", library.path);
	elf_version(EV_CURRENT);
	library.archive = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	library.index = elf_getarsym(library.archive, &count);
	if (!library.index)
		die("%s is damaged: build or install kgmp again", library.path);
}

void link_modules(LLVMModuleRef module, LLVMModuleRef other)
{
	if (LLVMLinkModules2(module, other))
		exit(1);
}

LLVMValueRef find_symbol(LLVMModuleRef module, const char *name)
{
	return LLVMGetNamedFunction(module, name)	?:
		       LLVMGetNamedGlobal(module, name) ?:
		       LLVMGetNamedGlobalAlias(module, name, strlen(name));
}

static bool defines(LLVMModuleRef module, const char *name)
{
	LLVMValueRef symbol = find_symbol(module, name);

	return symbol && !is_local(symbol) && !LLVMIsDeclaration(symbol);
}

/* A C99 inline function has a body, but counts on a definition elsewhere. */
bool is_wanted(LLVMValueRef symbol)
{
	LLVMLinkage linkage = LLVMGetLinkage(symbol);

	return linkage == LLVMAvailableExternallyLinkage ||
	       (LLVMIsDeclaration(symbol) && linkage != LLVMExternalWeakLinkage);
}

static void link_member(LLVMModuleRef module, const Elf_Arsym *entry)
{
	LLVMModuleRef other;
	struct values symbols;
	const char *bytes;
	Elf *member;
	size_t size;

	elf_rand(library.archive, entry->as_off);
	member = elf_begin(-1, ELF_C_READ_MMAP, library.archive);
	bytes = elf_rawfile(member, &size);
	if (!bytes)
		die("%s is damaged: build or install kgmp again", library.path);
	other = parse_bitcode(bytes, size, library.path, true);
	verify_bitcode(other, library.path);
	elf_end(member);

	/* The user's definition wins over one that merely shares a member with what is wanted. */
	symbols = symbols_of(other);
	for_each(symbol, &symbols) {
		LLVMValueRef earlier = find_symbol(module, name_of(*symbol));

		if (defines(other, name_of(*symbol)) && defines(module, name_of(*symbol)) &&
		    LLVMGetLinkage(earlier) == LLVMExternalLinkage)
			LLVMSetLinkage(*symbol, LLVMWeakAnyLinkage);
	}
	free(symbols.items);
	link_modules(module, other);
}

static void resolve(LLVMModuleRef module)
{
	struct values symbols;
	bool again;

	do {
		again = false;
		for (const Elf_Arsym *entry = library.index; entry->as_name; entry++) {
			LLVMValueRef symbol = find_symbol(module, entry->as_name);

			if (symbol && is_wanted(symbol)) {
				link_member(module, entry);
				again = true;
			}
		}
	} while (again);

	symbols = symbols_of(module);
	for_each(symbol, &symbols)
		if (LLVMGetLinkage(*symbol) == LLVMExternalWeakLinkage)
			LLVMReplaceAllUsesWith(*symbol, LLVMConstNull(pointer_type()));
	free(symbols.items);
}

static void want(LLVMModuleRef module, const char *name, struct strings *names)
{
	if (!find_symbol(module, name))
		LLVMAddFunction(module, name, LLVMFunctionType(LLVMVoidType(), NULL, 0, false));
	push(names, name);
}

/* Only @kept stays visible, which lets the optimizer change or drop all else. */
static void internalize(LLVMModuleRef module, const struct strings *kept)
{
	LLVMValueRef locks = LLVMGetNamedGlobal(module, KGMP_ATOMIC_LOCKS);
	struct values symbols = symbols_of(module);

	for_each(symbol, &symbols) {
		if (LLVMIsDeclaration(*symbol))
			continue;
		LLVMSetVisibility(*symbol, LLVMDefaultVisibility);
		LLVMSetLinkage(*symbol, LLVMInternalLinkage);
		if (!LLVMIsAGlobalAlias(*symbol))
			LLVMSetSection(*symbol, "");
	}
	for_each(name, kept)
		LLVMSetLinkage(find_symbol(module, *name), LLVMExternalLinkage);
	/*
	 * Of the operations on one 16-byte atomic, clang makes some into library calls, and others
	 * become helpers later. Both copies of atomic.c must end up with the same locks.
	 */
	if (locks)
		LLVMSetLinkage(locks, LLVMLinkOnceAnyLinkage);
	free(symbols.items);
}

static bool passes_float_varargs(LLVMValueRef inst)
{
	if (!LLVMIsACallInst(inst) || !LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(inst)))
		return false;
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(inst); i++)
		if (is_float(LLVMTypeOf(LLVMGetOperand(inst, i))))
			return true;
	return false;
}

/* Most of printf is there for floats. The library leaves that out if told that none can come. */
static void drop_unused_float_formats(LLVMModuleRef module)
{
	LLVMValueRef flag = LLVMGetNamedGlobal(module, "__kgmp_float_varargs");

	if (!flag)
		return;
	for_each_function(function, module)
		for_each_instruction(inst, function)
			if (passes_float_varargs(inst))
				return;
	LLVMSetInitializer(flag, LLVMConstNull(LLVMGlobalGetValueType(flag)));
}

/* Only main learns the program's name. Without one, warn() in a job would print "(null)". */
static void give_default_name(LLVMModuleRef module, const char *variable)
{
	LLVMValueRef name = LLVMGetNamedGlobal(module, variable), text, storage;

	if (!name || LLVMGetInitializer(name) != LLVMConstNull(pointer_type()))
		return;
	text = LLVMConstString("kgmp", strlen("kgmp"), false);
	storage = LLVMAddGlobal(module, LLVMTypeOf(text), "");
	LLVMSetLinkage(storage, LLVMPrivateLinkage);
	LLVMSetInitializer(storage, text);
	LLVMSetInitializer(name, storage);
}

static void list_public(LLVMModuleRef module, struct strings *names)
{
	struct values symbols = symbols_of(module);

	for_each(symbol, &symbols)
		if (defines(module, name_of(*symbol)) && !is_wanted(*symbol) &&
		    !LLVMIsAGlobalAlias(*symbol))
			push(names, format("%s", name_of(*symbol)));
	free(symbols.items);
}

static bool library_has(const char *name)
{
	for (const Elf_Arsym *entry = library.index; entry->as_name; entry++)
		if (!strcmp(entry->as_name, name))
			return true;
	return false;
}

static bool lacks_a_symbol(LLVMModuleRef module)
{
	struct values symbols = symbols_of(module);
	bool lacks = false;

	for_each(symbol, &symbols)
		lacks |= is_wanted(*symbol) && is_undefined(*symbol) &&
			 !library_has(name_of(*symbol));
	free(symbols.items);
	return lacks;
}

/*
 * An executable keeps what main reaches. But configure expects a link to fail for an undefined
 * function even in unused code, as it does with ld, so then all stays for refuse.c to see.
 */
static void list_kept(LLVMModuleRef module, const struct options *options, struct strings *names)
{
	if (options->is_executable &&
	    (!defines(module, "main") || LLVMGetNamedGlobal(module, "main")))
		die("undefined function 'main': for an image that a host calls, use 'kgmp build'");
	if (options->is_executable && (options->ignores_unused || !lacks_a_symbol(module)))
		push(names, "main");
	else
		list_public(module, names);
}

void link_program(LLVMModuleRef module, struct program *program)
{
	struct strings *public_names = &program->public_names;
	bool has_main = defines(module, "main");

	/* The host can call main, so a copy in the library's caller would only add to the size. */
	if (has_main && LLVMGetNamedFunction(module, "main"))
		add_attribute(LLVMGetNamedFunction(module, "main"), "noinline");
	list_kept(module, program->options, public_names);
	want(module, START_FUNCTION, public_names);
	for (const Elf_Arsym *entry = library.index; entry->as_name; entry++)
		if (starts_with(entry->as_name, KGMP_EXPORT_PREFIX) &&
		    (has_main || strcmp(entry->as_name, EXPORT_MAIN) != 0))
			want(module, entry->as_name, public_names);
	resolve(module);
	run_constructors(module);
	if (defines(module, KGMP_EXPORT_INIT)) {
		push(public_names, KGMP_EXPORT_INIT);
		resolve(module);
	}
	drop_unused_float_formats(module);
	give_default_name(module, "__progname");
	give_default_name(module, "__progname_full");
	internalize(module, public_names);
}

/*
 * A new module that defines the functions which @module still lacks, or NULL if
 * there are none. Helpers share no state with the rest of the library, but for
 * the locks of atomics.
 */
LLVMModuleRef link_helpers(LLVMModuleRef module)
{
	LLVMModuleRef helpers = LLVMModuleCreateWithName("helpers");
	struct strings names = {};

	for_each_function(function, module)
		if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
		    !LLVMGetIntrinsicID(function))
			want(helpers, name_of(function), &names);
	if (!names.count)
		return NULL;
	resolve(helpers);
	for_each(name, &names)
		if (!defines(helpers, *name))
			error_at(find_symbol(module, *name), "the task library has no '%s'", *name);
	exit_on_errors();
	internalize(helpers, &names);
	free(names.items);
	return helpers;
}
