// SPDX-License-Identifier: MIT
/* The first half of the compiler: from C files to one BPF object. */
#include "ir.h"

/* Rewrite what the BPF backend cannot compile. A pass may leave work for those after it. */
static void legalize(LLVMModuleRef module)
{
	legalize_atomics(module);
	legalize_floats(module);
	legalize_wide_integers(module);
	legalize_calls(module);
	legalize_frames(module);
	legalize_memory(module);
	refuse_intrinsics(module);
	exit_on_errors();
}

/* legalize() adds calls of helpers, such as soft float. Those may in turn need others. */
static void add_helpers(LLVMModuleRef module)
{
	LLVMModuleRef helpers;

	while ((helpers = link_helpers(module))) {
		optimize(helpers);
		expand_traps(helpers);
		legalize(helpers);
		link_modules(module, helpers);
	}
}

void compile(struct program *program)
{
	const struct options *options = program->options;
	LLVMModuleRef module;

	start_llvm();
	open_library(options);
	module = read_inputs(options);
	expand_computed_gotos(module);
	define_imports(module);
	if (options->check) {
		check_divisions(module);
		allow_null_accesses(module);
		prepare_page_checks(module);
	}
	/* Folding would turn calls such as strcpy() into accesses that have no check. */
	if (options->check_heap)
		check_users_heap(module);
	else
		fold_library_calls(module);
	link_program(module, program);
	mark_thread_locals(module);
	if (options->check_heap)
		check_library_heap(module);
	if (options->check)
		allow_null_accesses(module);
	refuse_large_program(module, options);
	optimize(module);

	refuse_unsupported(module);
	exit_on_errors();
	publish_imports(module);
	inline_recursion(module);
	if (options->check)
		check_pages(module);
	shift_for_divisions(module);
	expand_traps(module);
	program->task_block = place_thread_locals(module);
	legalize(module);
	expand_long_jumps(module, program);
	add_helpers(module);

	describe_functions(module, program);
	number_places(module, program);
	generate_object(module, program);
}
