// SPDX-License-Identifier: MIT
/* Pass: LLVM's optimizer. It gets no target machine, as BPF's bends code to please the verifier. */
#include <llvm-c/Transforms/PassBuilder.h>

#include "ir.h"

void run_llvm_passes(LLVMModuleRef module, const char *passes)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error;

	error = LLVMRunPasses(module, passes, NULL, options);
	if (error)
		internal_error("%s", LLVMGetErrorMessage(error));
	LLVMDisposePassBuilderOptions(options);
}

/* Turns printf() into puts(), and the like. It runs before the link, which then supplies those. */
void fold_library_calls(LLVMModuleRef module)
{
	run_llvm_passes(module, "function(sroa,instcombine<no-verify-fixpoint>)");
}

void optimize(LLVMModuleRef module)
{
	/* From here on the optimizer must invent no call of a function that may be gone. */
	for_each_function(function, module) {
		if (LLVMIsDeclaration(function))
			continue;
		add_string_attribute(function, "no-builtins", "");
		/* Lets a switch become a table of values. Only the backend makes tables of jumps. */
		add_string_attribute(function, "no-jump-tables", "false");
		/* This is what keeps the vectorizers away. */
		add_attribute(function, "noimplicitfloat");
	}
	run_llvm_passes(module, "globaldce,default<O2>");
}
