/* SPDX-License-Identifier: MIT */
/* The passes over LLVM IR, and what they share. compile.c gives their order. */
#ifndef KGMP_CC_IR_H
#define KGMP_CC_IR_H

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#include "compat.h"
#include "program.h"

#define TRIPLE "bpfel"
#define THREAD_LOCAL_ANNOTATION "kgmp.thread_local"

/* NOLINTBEGIN(bugprone-macro-parentheses): a loop's variable is declared here */
#define for_each_function(function, module)                                  \
	for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
	     function = LLVMGetNextFunction(function))

#define for_each_variable(variable, module)                                \
	for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; \
	     variable = LLVMGetNextGlobal(variable))

#define for_each_instruction(inst, function) \
	for (LLVMValueRef inst = first_instruction(function); inst; inst = next_instruction(inst))
/* NOLINTEND(bugprone-macro-parentheses) */

struct values {
	LLVMValueRef *items;
	size_t count;
};

/* build.c: looking at IR, and making it. All passes share one builder. */
extern LLVMBuilderRef builder;

/*
 * Called with the builder just before @inst. Returns NULL to keep it, or else
 * what takes its place: for one without a value, anything.
 */
typedef LLVMValueRef rewrite_fn(LLVMValueRef inst);

void rewrite_function(LLVMValueRef function, rewrite_fn *rewrite);
void rewrite_module(LLVMModuleRef module, rewrite_fn *rewrite);
LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_instruction(LLVMValueRef inst);
LLVMValueRef function_of(LLVMValueRef inst);
struct values symbols_of(LLVMModuleRef module);
const char *name_of(LLVMValueRef value);
void set_name(LLVMValueRef value, const char *name);
const char *callee_name(LLVMValueRef inst);
bool is_local(LLVMValueRef symbol);
unsigned int integer_bits(LLVMTypeRef type);
bool is_float(LLVMTypeRef type);
uint64_t size_of(LLVMTypeRef type);
unsigned int attribute_kind(const char *name);
bool has_attribute(LLVMValueRef function, const char *name);
void add_attribute(LLVMValueRef function, const char *name);
void add_string_attribute(LLVMValueRef function, const char *name, const char *value);

LLVMTypeRef pointer_type(void);
LLVMValueRef word(uint64_t value);
void build_before(LLVMValueRef inst);
LLVMValueRef build_local(LLVMTypeRef type);
LLVMValueRef build_offset(LLVMValueRef pointer, uint64_t offset);
LLVMValueRef build_to_bits(LLVMValueRef value, LLVMTypeRef integer);
LLVMValueRef build_from_bits(LLVMValueRef bits, LLVMTypeRef type);
LLVMValueRef build_pair(LLVMTypeRef type, LLVMValueRef first, LLVMValueRef second);
LLVMValueRef build_call(const char *name, LLVMTypeRef result, LLVMValueRef *args, size_t count);
LLVMValueRef build_asm(const char *text, const char *constraints, LLVMTypeRef result,
		       LLVMValueRef operand);

/* Call a function of the task library. */
#define call_helper(name, result, ...)                            \
	build_call(name, result, (LLVMValueRef[]){ __VA_ARGS__ }, \
		   sizeof((LLVMValueRef[]){ __VA_ARGS__ }) / sizeof(LLVMValueRef))

/* accesses.c: for the passes that check memory. */
#define MAX_ACCESSES 2

struct access {
	LLVMValueRef pointer, size;
	bool is_write;
};

unsigned int list_accesses(LLVMValueRef inst, struct access accesses[MAX_ACCESSES]);
bool is_offset(LLVMValueRef pointer);
void note_users_code(LLVMModuleRef module);
LLVMMetadataRef subprogram_of(LLVMValueRef inst);
const char *unit_file(LLVMMetadataRef subprogram);
bool is_users_code(LLVMMetadataRef subprogram);
bool is_string_function(LLVMMetadataRef subprogram);
void want_checker(LLVMModuleRef module, const char *name);
void build_check_at(LLVMValueRef place, LLVMValueRef inst);
void build_checker_call(const char *name, LLVMValueRef *args, size_t count);

#define call_checker(name, ...)                                   \
	build_checker_call(name, (LLVMValueRef[]){ __VA_ARGS__ }, \
			   sizeof((LLVMValueRef[]){ __VA_ARGS__ }) / sizeof(LLVMValueRef))

/* import_types.c */
const char *import_name(LLVMValueRef function);
struct values list_imports(LLVMModuleRef module);

/* The C API has no getter for this operand of a debug record. compat.h has two more. */
#define SUBPROGRAM_TYPE 4

/* source.c: where in the C something came from. */
LLVMMetadataRef metadata_operand(LLVMMetadataRef node, unsigned int index);
LLVMMetadataRef scope_subprogram(LLVMMetadataRef scope);
const char *scope_function(LLVMMetadataRef scope);
const char *scope_file(LLVMMetadataRef scope);
const char *locate_instruction(LLVMValueRef inst);
void error_at(LLVMValueRef value, const char *what, ...) PRINTF_LIKE(2, 3);
void exit_on_errors(void);

/* bitcode.c */
LLVMModuleRef parse_bitcode(const char *bytes, size_t size, const char *name, bool with_bodies);
void verify_bitcode(LLVMModuleRef module, const char *name);
void blame_bitcode(void);

/* advice.c */
const char *advice_for(const char *name);

/* The passes. */
LLVMModuleRef run_front_end(const struct options *options, const char *source);
LLVMModuleRef read_inputs(const struct options *options);
void expand_computed_gotos(LLVMModuleRef module);
void check_divisions(LLVMModuleRef module);
void allow_null_accesses(LLVMModuleRef module);
void prepare_page_checks(LLVMModuleRef module);
void check_pages(LLVMModuleRef module);
void check_users_heap(LLVMModuleRef module);
void check_library_heap(LLVMModuleRef module);
void define_imports(LLVMModuleRef module);
void publish_imports(LLVMModuleRef module);
void run_constructors(LLVMModuleRef module);
void open_library(const struct options *options);
LLVMValueRef find_symbol(LLVMModuleRef module, const char *name);
bool is_wanted(LLVMValueRef symbol);
void link_program(LLVMModuleRef module, struct program *program);
LLVMModuleRef link_helpers(LLVMModuleRef module);
void link_modules(LLVMModuleRef module, LLVMModuleRef other);
void run_llvm_passes(LLVMModuleRef module, const char *passes);
void fold_library_calls(LLVMModuleRef module);
void refuse_large_program(LLVMModuleRef module, const struct options *options);
void optimize(LLVMModuleRef module);
void inline_recursion(LLVMModuleRef module);
void shift_for_divisions(LLVMModuleRef module);
void refuse_symbols(LLVMModuleRef module);
bool is_undefined(LLVMValueRef symbol);
void refuse_unsupported(LLVMModuleRef module);
void expand_traps(LLVMModuleRef module);
LLVMValueRef build_step_load(size_t offset);
LLVMValueRef build_trap(LLVMValueRef number);
void mark_thread_locals(LLVMModuleRef module);
uint32_t place_thread_locals(LLVMModuleRef module);
void legalize_atomics(LLVMModuleRef module);
void legalize_floats(LLVMModuleRef module);
void legalize_wide_integers(LLVMModuleRef module);
void legalize_calls(LLVMModuleRef module);
uint64_t fixed_size(LLVMValueRef local);
void legalize_frames(LLVMModuleRef module);
void legalize_memory(LLVMModuleRef module);
bool is_setjmp(const char *name);
void expand_long_jumps(LLVMModuleRef module, struct program *program);
void refuse_intrinsics(LLVMModuleRef module);
void describe_functions(LLVMModuleRef module, struct program *program);
uint32_t place_of_function(struct program *program, LLVMValueRef function);
void number_places(LLVMModuleRef module, struct program *program);
void start_llvm(void);
void generate_object(LLVMModuleRef module, struct program *program);

#endif
