// SPDX-License-Identifier: MIT
/*
 * Reading bitcode, which may be damaged. LLVM trusts its input: damage can make it return an error,
 * exit, crash, or read a different program. So "kgmp cc -c" ends each object with a checksum.
 * Bitcode that has none, such as an older kgmp's, is read with handlers for those failures.
 */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ir.h"

#define SEAL_MAGIC "kgmp"

/* What follows the bitcode in an object. LLVM's tools ignore up to 8 bytes there. */
struct seal {
	char magic[4];
	uint32_t checksum;
};

static const int crashes[] = { SIGABRT, SIGBUS, SIGILL, SIGSEGV, SIGTRAP };

/* Set while a file is being read. */
static const char *volatile complaint;

/* FNV-1a, which changes whenever one byte does. */
static uint32_t checksum_of(const char *bytes, size_t size)
{
	uint32_t sum = 2166136261U;

	for (size_t i = 0; i < size; i++)
		sum = (sum ^ (unsigned char)bytes[i]) * 16777619U;
	return sum;
}

/* Appends the checksum to the object that clang has written to @path. */
void seal_object(const char *path)
{
	struct bytes bytes = {};
	struct seal seal;
	FILE *file;

	if (!read_file(path, &bytes))
		die("cannot read %s: %m", path);
	memcpy(seal.magic, SEAL_MAGIC, sizeof(seal.magic));
	seal.checksum = checksum_of(bytes.items, bytes.count);
	file = fopen(path, "ae");
	if (!file || !fwrite(&seal, sizeof(seal), 1, file) || fclose(file))
		die("cannot write %s: %m", path);
	free(bytes.items);
}

static bool has_wrong_checksum(const char *bytes, size_t size)
{
	struct seal seal;

	if (size < sizeof(seal))
		return false;
	size -= sizeof(seal);
	memcpy(&seal, bytes + size, sizeof(seal));
	return !memcmp(seal.magic, SEAL_MAGIC, sizeof(seal.magic)) &&
	       seal.checksum != checksum_of(bytes, size);
}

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
		format("kgmp: the bitcode of %s is damaged, or not clang %d's: build it again\n",
		       printable(name), LLVM_VERSION_MAJOR);
	if (has_wrong_checksum(bytes, size))
		blame_bitcode();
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

/* The passes count on a valid module. Damage, or a misused builtin, can make one that is not. */
void verify_bitcode(LLVMModuleRef module, const char *name)
{
	char *fault;

	if (!LLVMVerifyModule(module, LLVMReturnStatusAction, NULL))
		return;
	/* As LLVM's own tools do, go on without debug records if only they are at fault. */
	LLVMStripModuleDebugInfo(module);
	if (LLVMVerifyModule(module, LLVMReturnStatusAction, &fault))
		die("%s is damaged, or misuses a builtin: %.*s", name, (int)strcspn(fault, "\n"),
		    fault);
	LLVMDisposeMessage(fault);
}
