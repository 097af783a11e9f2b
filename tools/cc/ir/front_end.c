// SPDX-License-Identifier: MIT
/* Pass: have clang turn a C file into unoptimized IR. */
#include <stdlib.h>

#include "ir.h"

/* The user's flags come between these two lists. */
static const char *const default_flags[] = {
	"-O2",
	"-fno-math-errno",
	/* <math.h>'s macros use long long, for which -std=c89 -pedantic would blame the user. */
	"-Wno-long-long",
	"-D__KGMP__",
	"-D__unix__",
	"-D__unix",
	"-D__linux__",
	"-D__linux",
	("-D_Thread_local=__attribute__((__annotate__(\"" THREAD_LOCAL_ANNOTATION "\")))"),
	"-D__thread=_Thread_local",
	"-Dthread_local=_Thread_local",
	/* clang's own va_arg looks for a small struct elsewhere than its callers put it. */
	"-D__kgmp_va_size(type)=((sizeof(type) + 7) & ~7UL)",
	"-D__kgmp_va_take(list,size)=(((list) = (char *)(list) + (size)) - (size))",
	"-D__builtin_va_arg(list,type)=(*(__typeof__(type) *)__kgmp_va_take(list, __kgmp_va_size(type)))",
};

static const char *const required_flags[] = {
	"-target",
	TRIPLE,
	"-mcpu=v4",
	"-g",
	"-nostdlibinc",
	"-ffp-contract=off",
	"-fno-jump-tables",
	"-fno-gnu-inline-asm",
	"-fno-stack-protector",
	"-fno-exceptions",
	/* These sanitizers put data among the code. Calls through pointers are checked anyway. */
	"-fno-sanitize=function,kcfi",
	"-fno-crash-diagnostics",
	"-Qunused-arguments",
	"-Xclang",
	"-disable-llvm-passes",
};

/* Adds every flag except those that name the input and the kind of output. */
void push_front_end_flags(struct strings *arguments, const struct options *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(default_flags); i++)
		push(arguments, default_flags[i]);
	/* This precedes the user's flags, which may name the directory of the host's headers. */
	push(arguments, format("-isystem%s/include", options->library));
	for_each(flag, &options->clang_flags)
		push(arguments, *flag);
	for (size_t i = 0; i < ARRAY_SIZE(required_flags); i++)
		push(arguments, required_flags[i]);
}

LLVMModuleRef run_front_end(const struct options *options, const char *source)
{
	static const char *const to_bitcode[] = { "-emit-llvm", "-c", "-o-" };
	struct strings arguments = {};
	struct bytes bitcode = {};
	LLVMModuleRef module;

	push_front_end_flags(&arguments, options);
	for (size_t i = 0; i < ARRAY_SIZE(to_bitcode); i++)
		push(&arguments, to_bitcode[i]);
	run_task_clang(&arguments, source, &bitcode);
	module = parse_bitcode(bitcode.items, bitcode.count, source, true);
	free(arguments.items);
	free(bitcode.items);
	return module;
}
