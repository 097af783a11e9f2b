// SPDX-License-Identifier: MIT
/* The task that "kgmp run" submits. */
#include <errno.h>
#include <kgmp/trap.h>
#include <stdlib.h>
#include <unistd.h>

#include "exit.h"

int main(int argc, char **argv, char **envp);

static void name_program(char *path)
{
	program_invocation_name = path;
	program_invocation_short_name = path;
	while (*path) {
		if (*path++ == '/')
			program_invocation_short_name = path;
	}
}

void __kgmp_export_main(int argc, char **argv, char **envp)
{
	__kgmp_main_task = __kgmp_self();
	environ = envp;
	if (argc > 0)
		name_program(argv[0]);
	exit(main(argc, argv, envp));
}
