// SPDX-License-Identifier: MIT
/* Running clang. */
#include "cc.h"

#include <errno.h>
#include <fcntl.h>
#include <llvm/Config/llvm-config.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* clang names the file and the line of what tasks cannot do, but knows no way round. */
static const struct {
	const char *error, *advice;
} notes[] = {
	{ "inline assembly is disabled",
	  "tasks cannot use inline assembly: configure the program to use its C version, or leave it out where __KGMP__ is defined" },
	{ "meant to be used on x86",
	  "tasks cannot use a processor's intrinsics: configure the program to use its C version" },
	{ "sys/syscall.h' file not found",
	  "tasks make no system calls of their own: call the C library's functions" },
	{ "'linux/",
	  "tasks have the C library's headers, but not the kernel's: -U__linux__ makes most programs take their POSIX path" },
};

static pid_t start(const struct strings *arguments, int output_fd, int error_fd)
{
	const char *clang = getenv("KGMP_CLANG") ?: KGMP_CLANG;
	posix_spawn_file_actions_t actions;
	struct strings argv = {};
	pid_t pid;
	int err;

	push(&argv, clang);
	if (isatty(STDERR_FILENO) && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0)
		push(&argv, "-fcolor-diagnostics");
	for_each(argument, arguments)
		push(&argv, *argument);
	push(&argv, NULL);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, error_fd, STDERR_FILENO);
	err = posix_spawnp(&pid, clang, &actions, NULL, (char **)argv.items, environ);
	if (err)
		die("cannot run %s (%s): install the clang-%d package, or set KGMP_CLANG to a clang %d",
		    clang, strerror(err), LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR);
	posix_spawn_file_actions_destroy(&actions);
	free(argv.items);
	return pid;
}

/* Gives the status from waitpid(), and collects the diagnostics. */
static int run(const struct strings *arguments, struct bytes *output, struct bytes *diagnostics)
{
	int status, ends[2], error_fd = memfd_create("kgmp-diagnostics", MFD_CLOEXEC);
	pid_t pid;

	if (error_fd < 0 || pipe2(ends, O_CLOEXEC))
		die("cannot make a pipe: %m");
	pid = start(arguments, output ? ends[1] : STDOUT_FILENO, error_fd);
	close(ends[1]);
	if (output && !read_all(ends[0], output))
		die("cannot read from clang: %m");
	close(ends[0]);
	if (waitpid(pid, &status, 0) < 0)
		die("cannot wait for clang: %m");
	if (lseek(error_fd, 0, SEEK_SET) || !read_all(error_fd, diagnostics))
		die("cannot read from clang: %m");
	close(error_fd);
	return status;
}

static void finish(int status, const struct bytes *diagnostics, bool for_tasks)
{
	fwrite(diagnostics->items, 1, diagnostics->count, stderr);
	if (WIFSIGNALED(status))
		die("clang was killed: %s", strsignal(WTERMSIG(status)));
	if (!status)
		return;
	for (size_t i = 0; for_tasks && i < ARRAY_SIZE(notes); i++)
		if (strstr(diagnostics->items, notes[i].error))
			fprintf(stderr, "kgmp: note: %s\n", notes[i].advice);
	exit(1);
}

/* Collects clang's standard output unless @output is NULL. If clang fails, so does the build. */
void run_clang(const struct strings *arguments, struct bytes *output)
{
	struct bytes diagnostics = {};

	finish(run(arguments, output, &diagnostics), &diagnostics, false);
}

/* The same for the C file @source of tasks. */
void run_task_clang(struct strings *arguments, const char *source, struct bytes *output)
{
	struct bytes diagnostics = {};
	int status;

	push(arguments, "-xc");
	push(arguments, source);
	status = run(arguments, output, &diagnostics);
	/* Clang 19 crashes on the debug information for a BPF file that calls its own alias. */
	if (status && strstr(diagnostics.items, "Stack dump:") && strcmp(source, "-") != 0 &&
	    is_regular_file(source)) {
		/* Without types it crashes on the records of call sites, which DWARF 3 lacks. */
		push(arguments, "-gdwarf-3");
		push(arguments, "-gline-tables-only");
		/* This keeps the types of functions, which tell whether a result is signed. */
		push(arguments, "-Xclang");
		push(arguments, "-gcodeview");
		diagnostics.count = 0;
		if (output)
			output->count = 0;
		status = run(arguments, output, &diagnostics);
	}
	finish(status, &diagnostics, true);
	free(diagnostics.items);
}
