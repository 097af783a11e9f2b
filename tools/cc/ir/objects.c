// SPDX-License-Identifier: MIT
/* Pass: join the C files and objects, and take from archives the members that they need. */
#include <fcntl.h>
#include <libelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ir.h"

#define BITCODE_MAGIC "BC\xc0\xde"
#define ARCHIVE_MAGIC "!<arch>\n"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"
#define ARCHIVE_HEADER 60 /* bytes before each member */

struct object {
	const char *name;
	const char *bytes;
	size_t size;
	struct strings definitions; /* of a member that has yet to be linked */
};

/* An archive's index is no help: ar leaves bitcode out of it, unless it has LLVM's plugin. */
static DECLARE_VECTOR(members, struct object);

static bool has_magic(const struct object *object, const char *magic)
{
	return object->size >= strlen(magic) && !memcmp(object->bytes, magic, strlen(magic));
}

/* Whether @path is some compiler's or archiver's output. Reading a pipe would empty it. */
bool is_compiled(const char *path)
{
	char start[sizeof(ARCHIVE_MAGIC)];
	struct object object = { .bytes = start };
	int fd = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, start, sizeof(start));
	close(fd);
	object.size = size < 0 ? 0 : size;
	return has_magic(&object, BITCODE_MAGIC) || has_magic(&object, ARCHIVE_MAGIC) ||
	       has_magic(&object, THIN_ARCHIVE_MAGIC) || has_magic(&object, ELFMAG);
}

static LLVMModuleRef parse_object(const struct object *object, bool with_bodies)
{
	LLVMModuleRef module = NULL;

	if (has_magic(object, BITCODE_MAGIC))
		module = parse_bitcode(object->bytes, object->size, object->name, with_bodies);
	if (!module || strcmp(LLVMGetTarget(module), TRIPLE) != 0)
		die("%s was not compiled for tasks: build it again, with 'kgmp cc'", object->name);
	return module;
}

static LLVMValueRef strong_definition(LLVMValueRef symbol)
{
	if (!symbol || LLVMIsDeclaration(symbol) || LLVMGetLinkage(symbol) != LLVMExternalLinkage)
		return NULL;
	return symbol;
}

/* LLVM's linker would also notice, but could not name the lines. */
static void refuse_redefinitions(LLVMModuleRef module, LLVMModuleRef other)
{
	struct values symbols = symbols_of(other);

	for_each(symbol, &symbols) {
		const char *name = name_of(*symbol);
		LLVMValueRef first = find_symbol(module, name);

		if (strong_definition(*symbol) && strong_definition(first)) {
			error_at(*symbol, "'%s' is defined twice", name);
			error_at(first, "'%s' was first defined here", name);
		}
	}
	exit_on_errors();
	free(symbols.items);
}

static void join(LLVMModuleRef *module, LLVMModuleRef other, const char *name)
{
	refuse_symbols(other);
	verify_bitcode(other, name);
	if (!*module) {
		*module = other;
		return;
	}
	refuse_redefinitions(*module, other);
	link_modules(*module, other);
}

static void offer_member(struct object member)
{
	LLVMModuleRef outline = parse_object(&member, false);
	struct values symbols = symbols_of(outline);

	for_each(symbol, &symbols)
		if (!is_local(*symbol) && !LLVMIsDeclaration(*symbol) && !is_wanted(*symbol))
			push(&member.definitions, format("%s", name_of(*symbol)));
	push(&members, member);
	free(symbols.items);
	LLVMDisposeModule(outline);
}

static void take_archive(LLVMModuleRef *module, const struct object *file, bool whole)
{
	Elf *archive = elf_memory((char *)file->bytes, file->size), *entry;
	size_t end = strlen(ARCHIVE_MAGIC);

	while (end < file->size && (entry = elf_begin(-1, ELF_C_READ_MMAP, archive))) {
		const Elf_Arhdr *header = elf_getarhdr(entry);
		struct object member = { .bytes = file->bytes + end + ARCHIVE_HEADER };

		if (!header || (size_t)header->ar_size > file->size - end - ARCHIVE_HEADER)
			break;
		member.name = format("%s(%s)", file->name, header->ar_name);
		member.size = header->ar_size;
		end += ARCHIVE_HEADER + round_up(member.size, 2);
		/* The index and the table of long names have names that start with a slash. */
		if (*header->ar_name != '/' && whole)
			join(module, parse_object(&member, true), member.name);
		else if (*header->ar_name != '/')
			offer_member(member);
		elf_next(entry);
		elf_end(entry);
	}
	if (end < file->size)
		die("%s is damaged: build it again", file->name);
}

static void take_compiled(LLVMModuleRef *module, const struct options *options, const char *path)
{
	struct bytes bytes = {};
	struct object file;
	bool whole = false;

	if (!read_file(path, &bytes))
		die("cannot read %s: %m", path);
	file = (struct object){ .name = path, .bytes = bytes.items, .size = bytes.count };
	for_each(name, &options->whole_archives)
		whole |= !strcmp(*name, path);
	if (has_magic(&file, THIN_ARCHIVE_MAGIC))
		die("%s is a thin archive: make it without ar's option T", path);
	if (has_magic(&file, ARCHIVE_MAGIC))
		take_archive(module, &file, whole);
	else
		join(module, parse_object(&file, true), path);
}

static bool is_needed(LLVMModuleRef module, const struct object *member, bool needs_main)
{
	for_each(name, &member->definitions) {
		LLVMValueRef symbol = find_symbol(module, *name);

		if (symbol ? is_wanted(symbol) : needs_main && !strcmp(*name, "main"))
			return true;
	}
	return false;
}

/* Unlike with ld, an archive also supplies the files that follow it on the command line. */
static void take_members(LLVMModuleRef module, bool needs_main)
{
	for (size_t i = 0; i < members.count;) {
		struct object *member = &members.items[i++];

		if (!is_needed(module, member, needs_main))
			continue;
		join(&module, parse_object(member, true), member->name);
		member->definitions.count = 0;
		i = 0;
	}
}

LLVMModuleRef read_inputs(const struct options *options)
{
	LLVMModuleRef module = NULL;

	for_each(path, &options->sources) {
		if (is_compiled(*path))
			take_compiled(&module, options, *path);
		else
			join(&module, run_front_end(options, *path), *path);
	}
	module = module ?: LLVMModuleCreateWithName("program");
	take_members(module, options->is_executable);
	return module;
}
