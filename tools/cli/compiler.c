// SPDX-License-Identifier: MIT
/* kgmp build, cc and objdump, which run kgmp-cc; and compiling on behalf of other commands. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "compiler.h"
#include "file.h"

static char *compiler_path(void)
{
	static char path[PATH_MAX + sizeof("/kgmp-cc")];
	char self[PATH_MAX];

	if (!realpath("/proc/self/exe", self))
		die("cannot find kgmp's own directory: mount /proc");
	snprintf(path, sizeof(path), "%s/kgmp-cc", dirname(self));
	return path;
}

/* @argv[0] is overwritten. */
__attribute__((noreturn)) static void compiler_exec(char **argv)
{
	argv[0] = compiler_path();
	execv(argv[0], argv);
	if (errno == ENOENT)
		die("kgmp-cc is not beside kgmp: install kgmp's compiler");
	die("cannot run %s: %m", argv[0]);
}

/* Returns a copy of @args with @before free slots at its start, and NULL at its end. */
static char **arguments_after(int before, char *const *args, int count)
{
	char **argv = (char **)or_die(calloc((size_t)before + (size_t)count + 1, sizeof(*argv)));

	memcpy((void *)(argv + before), (const void *)args, (size_t)count * sizeof(*argv));
	return argv;
}

static void answer_version(int argc, char **argv)
{
	if (argc > 1 && (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")))
		print_version();
}

int command_build(int argc, char **argv)
{
	answer_version(argc, argv);
	compiler_exec(argv);
}

int command_cc(int argc, char **argv)
{
	answer_version(argc, argv);
	compiler_exec(arguments_after(1, argv, argc));
}

int command_objdump(int argc, char **argv)
{
	answer_version(argc, argv);
	compiler_exec(arguments_after(1, argv, argc));
}

/* The output is a file in memory, which leaves nothing behind however this process ends. */
long compiler_build(char *const *args, int count, int diagnostics, char **image)
{
	char **argv = arguments_after(3, args, count), output[32];
	int fd = memfd_create("kgmp-image", 0), status;
	/* An inherited SIG_IGN would make the child's status vanish. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	long size = -1;
	pid_t child;

	if (fd < 0)
		die("cannot make a file for the image: %m");
	snprintf(output, sizeof(output), "/proc/self/fd/%d", fd);
	argv[1] = "-o";
	argv[2] = output;
	fflush(NULL);
	child = fork();
	if (!child) {
		dup2(diagnostics, STDERR_FILENO);
		compiler_exec(argv);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		die("cannot run the compiler: %m");
	signal(SIGCHLD, on_child);
	if (WIFSIGNALED(status))
		dprintf(diagnostics, "kgmp: the compiler died: %s\n", strsignal(WTERMSIG(status)));
	if (!status) {
		size = file_read(output, image);
		if (size < 0)
			die("cannot read the compiler's output: %s", strerror((int)-size));
	}
	close(fd);
	free((void *)argv);
	return size;
}
