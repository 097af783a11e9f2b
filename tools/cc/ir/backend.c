// SPDX-License-Identifier: MIT
/* Pass: LLVM's BPF backend makes an ELF object, and tells the size of each frame. */
#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir.h"

#define FRAME_SIZE_PREFIX "stack frame size ("

static const char *const llvm_options[] = {
	"kgmp-cc",
	/* Frames go to the arena, so BPF's 512 bytes are no limit. */
	"-bpf-stack-size=1000000000",
	/* Allocate only r0 to r7: lowering needs the other two. */
	"-stress-regalloc=8",
	/* The default order suits a machine with many registers, and spills more. */
	"-pre-RA-sched=list-hybrid",
	/* A large local of a rare callee must not make its caller outgrow the first segment. */
	"-inline-max-stacksize=128",
	/* The reader would abort at an invalid module. verify_bitcode() gives a better error. */
	"-disable-auto-upgrade-debug-info",
#if BACKEND_TRAPS_UNREACHABLE
	"-bpf-disable-trap-unreachable",
#endif
};

static struct program *compiling;

/* The backend states a frame's size only in the warning that it is too large. */
static bool take_frame_size(const char *text)
{
	const char *size = strstr(text, FRAME_SIZE_PREFIX),
		   *name = strstr(text, "'" FUNCTION_SYMBOL);
	size_t number;

	if (!size || !name)
		return false;
	number = strtoul(name + strlen("'" FUNCTION_SYMBOL), NULL, 10);
	compiling->signatures.items[number].locals =
		round_up(strtoul(size + strlen(FRAME_SIZE_PREFIX), NULL, 10), 8);
	return true;
}

static void take_diagnostic(LLVMDiagnosticInfoRef info, void *unused __attribute__((unused)))
{
	char *text = LLVMGetDiagInfoDescription(info);

	if (!take_frame_size(text) && LLVMGetDiagInfoSeverity(info) == LLVMDSError) {
		blame_bitcode();
		if (compiling)
			internal_error("%s", text);
		die("%s", text);
	}
	LLVMDisposeMessage(text);
}

static void take_fatal_error(const char *reason)
{
	blame_bitcode();
	internal_error("%s", reason);
}

void start_llvm(void)
{
	LLVMInitializeBPFTargetInfo();
	LLVMInitializeBPFTarget();
	LLVMInitializeBPFTargetMC();
	LLVMInitializeBPFAsmParser();
	LLVMInitializeBPFAsmPrinter();
	LLVMParseCommandLineOptions(ARRAY_SIZE(llvm_options), llvm_options, NULL);
	LLVMInstallFatalErrorHandler(take_fatal_error);
	LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), take_diagnostic, NULL);
	LLVMContextSetDiscardValueNames(LLVMGetGlobalContext(), true);
	builder = LLVMCreateBuilder();
}

/* Rewritten functions and calls have the C convention, so give it to the others too. */
static LLVMValueRef use_c_convention(LLVMValueRef inst)
{
	if (LLVMIsACallInst(inst)) {
		LLVMSetInstructionCallConv(inst, LLVMCCallConv);
		LLVMSetTailCall(inst, false);
	}
	return NULL;
}

static LLVMTargetMachineRef create_machine(void)
{
	LLVMTargetRef target;
	char *error;

	if (LLVMGetTargetFromTriple(TRIPLE, &target, &error))
		die("this LLVM cannot make BPF code: %s", error);
	return LLVMCreateTargetMachine(target, TRIPLE, "v4", "", LLVMCodeGenLevelDefault,
				       LLVMRelocDefault, LLVMCodeModelDefault);
}

void generate_object(LLVMModuleRef module, struct program *program)
{
	LLVMMemoryBufferRef object;
	char *error;

	compiling = program;
	rewrite_module(module, use_c_convention);
	for_each_function(function, module) {
		if (LLVMIsDeclaration(function))
			continue;
		LLVMSetFunctionCallConv(function, LLVMCCallConv);
		LLVMSetAlignment(function, 0);
		LLVMSetSection(function, ".text");
		add_string_attribute(function, "warn-stack-size", "0");
		add_string_attribute(function, "no-builtins", "");
		add_string_attribute(function, "no-jump-tables", "true");
	}
	if (getenv("KGMP_DUMP_IR"))
		LLVMDumpModule(module);
	if (LLVMVerifyModule(module, LLVMReturnStatusAction, &error) ||
	    LLVMTargetMachineEmitToMemoryBuffer(create_machine(), module, LLVMObjectFile, &error,
						&object))
		internal_error("%s", error);
	append(&program->object, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
}
