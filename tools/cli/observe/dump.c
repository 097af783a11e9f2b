// SPDX-License-Identifier: MIT
/* kgmp dump: the stacks of another process's tasks. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "remote.h"
#include "support.h"
#include "text.h"

static const char help[] =
	"Usage: kgmp dump PID\n"
	"\n"
	"Prints the stack of each task of process PID, with files and lines. Tasks with the\n"
	"same stack are printed once, and the longest wait comes first. The tasks run on.\n";

static pid_t read_pid(int argc, char **argv)
{
	static const struct option options[] = { HELP_OPTION, VERSION_OPTION, {} };
	static const struct syntax syntax = { "kgmp dump", help, "", options };
	char *end;
	long pid;

	next_option(&syntax, argc, argv);
	if (argc - optind != 1)
		die("name one process: see 'kgmp dump --help'");
	pid = strtol(argv[optind], &end, 10);
	if (*end || pid < 1 || pid > INT_MAX)
		die("'%s' is not a process id: 'kgmp top' lists them", argv[optind]);
	return (pid_t)pid;
}

static void dump_runtime(const struct kgmp_ioc_inspect *runtime)
{
	struct kgmp_image image;
	const char *why = remote_image(runtime, &image);
	int err;

	if (why)
		die("cannot read the image of process %d: %s", runtime->pid, why);
	printf("runtime %u of process %d (", runtime->id, runtime->pid);
	text_print(stdout, runtime->name);
	puts(runtime->scheduler ? "), on a private scheduler" : ")");
	err = remote_print_stacks(stdout, runtime, &image);
	if (err == -ENOENT)
		puts("\nended while it was being read");
	else if (err)
		die("cannot list the tasks of runtime %u: %s", runtime->id, strerror(-err));
	kgmp_image_close(&image);
}

int command_dump(int argc, char **argv)
{
	pid_t pid = read_pid(argc, argv);
	struct kgmp_ioc_inspect runtime = {};
	int count = 0;

	remote_init();
	while (remote_find(runtime.id + 1, &runtime)) {
		if (runtime.pid != pid)
			continue;
		if (count++)
			putchar('\n');
		dump_runtime(&runtime);
	}
	if (!count && kill(pid, 0) && errno == ESRCH)
		die("there is no process %d", pid);
	if (!count)
		die("process %d has no runtime: 'kgmp top' lists those that do", pid);
	output_close(stdout, "-");
	return EXIT_SUCCESS;
}
