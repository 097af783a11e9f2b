// SPDX-License-Identifier: MIT
/* Pass: read the backend's ELF object. Lay out the globals, and resolve every relocation. */
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "lower.h"

#define MAX_GLOBALS_SIZE (1U << 31)
#define NOT_LOADED UINT64_MAX
#define RELOC_ABS64 2

/* How .BTF.ext starts. Its line records follow a size, a section's name and a count. */
struct btf_ext_header {
	uint32_t magic_and_version, size;
	uint32_t functions_offset, functions_size, lines_offset, lines_size;
};

struct object {
	struct lowering *lowering;
	Elf *elf;
	size_t text_index, section_names, symbol_names;
	Elf_Data *symbols;
	uint64_t *bases; /* for each section, its offset in the arena */
	struct op *ops; /* one for each instruction of .text */
	size_t op_count;
	struct function **starts; /* the function that starts at each, if any */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a loop's variable is declared here */
#define for_each_section(section, object)                                     \
	for (__auto_type section = elf_nextscn((object)->elf, NULL); section; \
	     section = elf_nextscn((object)->elf, section))
/* NOLINTEND(bugprone-macro-parentheses) */

static const char *section_name(const struct object *object, Elf_Scn *section)
{
	return elf_strptr(object->elf, object->section_names, elf64_getshdr(section)->sh_name);
}

static Elf_Scn *find_section(const struct object *object, const char *name)
{
	for_each_section(section, object)
		if (!strcmp(section_name(object, section), name))
			return section;
	internal_error("the object has no %s", name);
}

static bool holds_globals(const struct object *object, Elf_Scn *section)
{
	uint64_t flags = elf64_getshdr(section)->sh_flags;

	return flags & SHF_ALLOC && !(flags & SHF_EXECINSTR) &&
	       strcmp(section_name(object, section), ".eh_frame") != 0;
}

static void load_sections(struct object *object, uint32_t type)
{
	struct program *program = object->lowering->program;

	for_each_section(section, object) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		uint64_t base;

		if (header->sh_type != type || !holds_globals(object, section))
			continue;
		base = round_up(KGMP_ARENA_GUARD + program->globals_size,
				header->sh_addralign ?: 1) -
		       KGMP_ARENA_GUARD;
		if (base + header->sh_size > MAX_GLOBALS_SIZE)
			die("the globals take over %u MiB: allocate the largest with malloc() instead",
			    MAX_GLOBALS_SIZE >> 20);
		object->bases[elf_ndxscn(section)] = base;
		program->globals_size = base + header->sh_size;
		if (type == SHT_NOBITS || !header->sh_size)
			continue;
		append(&program->data, NULL, base - program->data.count);
		append(&program->data, elf_getdata(section, NULL)->d_buf, header->sh_size);
	}
}

static void load_globals(struct object *object)
{
	struct program *program = object->lowering->program;
	size_t count;

	elf_getshdrnum(object->elf, &count);
	object->bases = allocate(count, sizeof(*object->bases));
	for (size_t i = 0; i < count; i++)
		object->bases[i] = NOT_LOADED;
	load_sections(object, SHT_PROGBITS);
	load_sections(object, SHT_NOBITS);
	program->globals_size = round_up(program->globals_size ?: 1, 8);
}

static enum op_kind kind_of(struct bpf_insn insn)
{
	switch (insn.code) {
	case CODE_LOAD_64:
		return OP_CONSTANT;
	case CODE_EXIT:
		return OP_RETURN;
	case BPF_JMP | BPF_CALL | BPF_X:
		return OP_CALL_INDIRECT;
	case BPF_JMP | BPF_CALL:
		if (insn.src_reg == BPF_PSEUDO_CALL)
			return OP_CALL;
		if (insn.imm == PSEUDO_LEAVE)
			return OP_LEAVE;
		if (insn.imm == PSEUDO_BARRIER)
			return OP_BARRIER;
		return insn.imm == PSEUDO_TRAP ? OP_TRAP : OP_UNREACHABLE;
	default:
		return OP_PLAIN;
	}
}

static void load_code(struct object *object)
{
	Elf_Scn *text = find_section(object, ".text");
	const Elf_Data *data = elf_getdata(text, NULL);
	struct op *ops;

	object->text_index = elf_ndxscn(text);
	object->op_count = data->d_size / sizeof(struct bpf_insn);
	ops = allocate(object->op_count, sizeof(*ops));
	object->starts = allocate(object->op_count, sizeof(struct function *));
	for (size_t i = 0; i < object->op_count; i++) {
		memcpy(&ops[i].insn, (const struct bpf_insn *)data->d_buf + i, sizeof(ops[i].insn));
		ops[i].kind = kind_of(ops[i].insn);
		if (i && ops[i - 1].kind == OP_CONSTANT)
			ops[i - 1].value = (uint64_t)ops[i].insn.imm << 32 |
					   (uint32_t)ops[i - 1].insn.imm;
	}
	object->ops = ops;
}

/* A record's line number is really a place. split_code() extends it to the ops up to the next. */
static void load_places(struct object *object)
{
	const char *bytes = elf_getdata(find_section(object, ".BTF.ext"), NULL)->d_buf;
	struct btf_ext_header header;
	struct bpf_line_info line;
	const char *next, *end;

	memcpy(&header, bytes, sizeof(header));
	next = bytes + header.size + header.lines_offset;
	end = next + header.lines_size;
	for (next += 3 * sizeof(uint32_t); next + sizeof(line) <= end; next += sizeof(line)) {
		memcpy(&line, next, sizeof(line));
		object->ops[line.insn_off / sizeof(struct bpf_insn)].place =
			BPF_LINE_INFO_LINE_NUM(line.line_col);
	}
}

static const char *symbol_name(const struct object *object, const GElf_Sym *symbol)
{
	return elf_strptr(object->elf, object->symbol_names, symbol->st_name);
}

static void take_symbol(struct object *object, const GElf_Sym *symbol)
{
	struct program *program = object->lowering->program;
	const char *name = symbol_name(object, symbol);

	if (starts_with(name, FUNCTION_SYMBOL)) {
		size_t index = strtoul(name + strlen(FUNCTION_SYMBOL), NULL, 10);

		object->starts[symbol->st_value / sizeof(struct bpf_insn)] =
			&object->lowering->functions.items[index];
	} else if (GELF_ST_BIND(symbol->st_info) == STB_GLOBAL &&
		   GELF_ST_TYPE(symbol->st_info) == STT_OBJECT) {
		push(&program->globals,
		     (struct kgmp_image_global){
			     .name = intern(program, name),
			     .offset = object->bases[symbol->st_shndx] + symbol->st_value,
		     });
	}
}

static void load_symbols(struct object *object)
{
	struct lowering *lowering = object->lowering;
	Elf_Scn *table = find_section(object, ".symtab");
	GElf_Sym symbol;

	for_each(signature, &lowering->program->signatures)
		push(&lowering->functions,
		     (struct function){
			     .signature = *signature,
			     .number = FIRST_FUNCTION_NUMBER +
				       FUNCTION_NUMBER_STEP * lowering->functions.count,
		     });
	object->symbols = elf_getdata(table, NULL);
	object->symbol_names = elf64_getshdr(table)->sh_link;
	for (int i = 0; gelf_getsym(object->symbols, i, &symbol); i++)
		take_symbol(object, &symbol);
}

static struct function *function_at(const struct object *object, uint64_t index)
{
	if (index >= object->op_count || !object->starts[index])
		die("a function's address is used with an offset, which tasks cannot do");
	return object->starts[index];
}

/* The function that @symbol and @addend name; or NULL, and a global's address in *@value. */
static struct function *resolve(const struct object *object, const GElf_Sym *symbol, int64_t addend,
				uint64_t *value)
{
	struct function *function;

	if (symbol->st_shndx == object->text_index) {
		function = function_at(object,
				       (symbol->st_value + addend) / sizeof(struct bpf_insn));
		*value = function->number;
		return function;
	}
	if (symbol->st_shndx >= SHN_LORESERVE || object->bases[symbol->st_shndx] == NOT_LOADED)
		internal_error("the backend wants '%s'", symbol_name(object, symbol));
	*value = KGMP_ARENA_GUARD + object->bases[symbol->st_shndx] + symbol->st_value + addend;
	return NULL;
}

static void relocate_code(struct object *object, const GElf_Rel *reloc, const GElf_Sym *symbol)
{
	struct op *op = &object->ops[reloc->r_offset / sizeof(struct bpf_insn)];
	int64_t addend = op->insn.imm;

	if (op->kind == OP_CALL)
		addend = (addend + 1) * (int64_t)sizeof(struct bpf_insn);
	op->function = resolve(object, symbol, addend, &op->value);
	if (!op->function)
		op->kind = op->kind == OP_CALL ? OP_UNREACHABLE : OP_ADDRESS;
}

static void relocate_data(struct object *object, uint64_t offset, const GElf_Rel *reloc,
			  const GElf_Sym *symbol)
{
	struct program *program = object->lowering->program;
	size_t size = GELF_R_TYPE(reloc->r_info) == RELOC_ABS64 ? 8 : 4;
	struct function *function;
	uint64_t value = 0;

	memcpy(&value, program->data.items + offset, size);
	function = resolve(object, symbol, (int64_t)value, &value);
	memcpy(program->data.items + offset, &value, size);
	if (function) {
		function->is_address_taken = true;
		push(&object->lowering->function_pointers,
		     (struct function_pointer){ offset, function });
	} else if (size == 8) {
		push(&program->data_relocs, offset);
	}
}

static void relocate(struct object *object, Elf_Scn *section)
{
	size_t target = elf64_getshdr(section)->sh_info;
	GElf_Sym symbol;
	GElf_Rel reloc;

	for (int i = 0; gelf_getrel(elf_getdata(section, NULL), i, &reloc); i++) {
		gelf_getsym(object->symbols, GELF_R_SYM(reloc.r_info), &symbol);
		if (target == object->text_index)
			relocate_code(object, &reloc, &symbol);
		else if (object->bases[target] != NOT_LOADED)
			relocate_data(object, object->bases[target] + reloc.r_offset, &reloc,
				      &symbol);
	}
}

static void split_code(struct object *object)
{
	struct function *function = NULL;
	uint32_t place = 0;

	for (size_t i = 0; i < object->op_count; i++) {
		struct op op = object->ops[i];

		if (object->starts[i]) {
			function = object->starts[i];
			place = function->signature.place;
		}
		if (!function)
			internal_error("the object's code starts outside a function");
		place = op.place ?: place;
		op.place = place;
		if (op.kind == OP_CALL && !op.function)
			op.function = function_at(object, i + 1 + op.insn.imm);
		push(&function->code, op);
	}
}

void read_object(struct lowering *lowering)
{
	struct bytes *bytes = &lowering->program->object;
	struct object object = { .lowering = lowering,
				 .elf = elf_memory(bytes->items, bytes->count) };

	if (elf_getshdrstrndx(object.elf, &object.section_names))
		internal_error("%s", elf_errmsg(-1));
	load_globals(&object);
	load_code(&object);
	load_places(&object);
	load_symbols(&object);
	for_each_section(section, &object)
		if (elf64_getshdr(section)->sh_type == SHT_REL)
			relocate(&object, section);
	split_code(&object);
	elf_end(object.elf);
	free(object.bases);
	free(object.ops);
	free(object.starts);
}
