// SPDX-License-Identifier: MIT
/* Reading bitcode. LLVM trusts it, and has three ways to fail: an error, an exit, and a crash. */
#include <llvm-c/BitReader.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ir.h"

static const int crashes[] = { SIGABRT, SIGBUS, SIGILL, SIGSEGV, SIGTRAP };

/* Set while a file is being read. */
static const char *volatile complaint;

/* If LLVM has failed while it read a file, says that the file is at fault, and exits. */
void blame_bitcode(void)
{
	if (complaint) {
		(void)!write(STDERR_FILENO, complaint, strlen(complaint));
		_exit(1);
	}
}

static void take_crash(int signo __attribute__((unused)))
{
	blame_bitcode();
}

static void on_crash(sighandler_t handler)
{
	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++)
		signal(crashes[i], handler);
}

/* Without the bodies, the module is good only for listing its symbols. */
LLVMModuleRef parse_bitcode(const char *bytes, size_t size, const char *name, bool with_bodies)
{
	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, size, name);
	LLVMModuleRef module;

	complaint =
		format("kgmp: the bitcode of %s is damaged, or not clang 19's: build it again\n",
		       printable(name));
	on_crash(take_crash);
	if (with_bodies ? LLVMParseBitcode2(buffer, &module) :
			  LLVMGetBitcodeModule2(buffer, &module))
		blame_bitcode();
	on_crash(SIG_DFL);
	complaint = NULL;
	if (with_bodies)
		LLVMDisposeMemoryBuffer(buffer);
	return module;
}
