// SPDX-License-Identifier: MIT
/*
 * kgmp run: loads a program, submits its main() as a job, and sleeps until that ends.
 *
 * The command handles only SIGQUIT. libkgmp handles the signals that tasks ask for with
 * kgmp_notify(). Any other signal has its usual effect on this process, and if the process dies,
 * the module ends its runtime.
 */
#include <errno.h>
#include <kgmp/kgmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "cli.h"
#include "compiler.h"
#include "confine.h"
#include "file.h"
#include "image_format.h"
#include "quit.h"

#define EXIT_PANIC 2

static const char help[] =
	"Usage: kgmp run [OPTION...] PROGRAM [ARGUMENT...]\n"
	"\n"
	"Runs the main() of PROGRAM in the kernel, with this process's stdio and environment.\n"
	"PROGRAM is an image from 'kgmp build', or a .c file, which is built first.\n"
	"\n"
	"  --library NAME           a shared library in which to find what the program declares\n"
	"                           with KGMP_IMPORT, such as libz.so.1; may be repeated\n"
	"\n"
	"As a service:\n"
	"  --private                run the tasks on this process's own threads, so that its\n"
	"                           cgroup, affinity, nice value and stops apply to them\n"
	"  --procs N                tasks running at once (default: by affinity and cpu.max)\n"
	"  --user NAME              after loading, become this user and drop every capability;\n"
	"                           implies --private\n"
	"\n"
	"For a .c file:\n"
	"  -I DIR, -D NAME[=VALUE]  as for a C compiler\n"
	"  --check=heap             also find heap overflows, uses after free and double frees\n"
	"  --no-check               build without checks of pointers and division\n"
	"\n"
	"Limits (N may end in K, M or G):\n"
	"  --max-memory N           bytes of globals, heap, stacks and kernel objects\n"
	"  --max-stack N            bytes of one task's stack\n"
	"  --max-tasks N            tasks alive\n"
	"  --max-blocking N         tasks in blocking file calls at once\n"
	"  --max-chans N            channels\n"
	"  --max-chan-capacity N    values in one channel\n"
	"  --max-select-cases N     cases in one select or poll\n"
	"  --max-fds N              descriptors\n"
	"\n"
	"SIGQUIT (Ctrl-\\) prints the stack of every task, and exits with 2.\n"
	"Exits with the program's status; 2 after a panic or a deadlock; 1 if it cannot start.\n";

enum {
	OPTION_CHECK = 256,
	OPTION_NO_CHECK,
	OPTION_MEMORY,
	OPTION_STACK,
	OPTION_TASKS,
	OPTION_BLOCKING,
	OPTION_CHANS,
	OPTION_CHAN_CAPACITY,
	OPTION_SELECT_CASES,
	OPTION_FDS,
	OPTION_PRIVATE,
	OPTION_PROCS,
	OPTION_USER,
	OPTION_LIBRARY,
};

/* In the order of the enum. */
static const struct option options[] = {
	{ "check", optional_argument, NULL, OPTION_CHECK },
	{ "no-check", no_argument, NULL, OPTION_NO_CHECK },
	{ "max-memory", required_argument, NULL, OPTION_MEMORY },
	{ "max-stack", required_argument, NULL, OPTION_STACK },
	{ "max-tasks", required_argument, NULL, OPTION_TASKS },
	{ "max-blocking", required_argument, NULL, OPTION_BLOCKING },
	{ "max-chans", required_argument, NULL, OPTION_CHANS },
	{ "max-chan-capacity", required_argument, NULL, OPTION_CHAN_CAPACITY },
	{ "max-select-cases", required_argument, NULL, OPTION_SELECT_CASES },
	{ "max-fds", required_argument, NULL, OPTION_FDS },
	{ "private", no_argument, NULL, OPTION_PRIVATE },
	{ "procs", required_argument, NULL, OPTION_PROCS },
	{ "user", required_argument, NULL, OPTION_USER },
	{ "library", required_argument, NULL, OPTION_LIBRARY },
	HELP_OPTION,
	VERSION_OPTION,
	{},
};

struct settings {
	struct kgmp_options load;
	char **build_args;
	int build_count;
	bool unchecked;
	bool check_heap;
	const char *user;
	const char **libraries;
	int library_count;
};

static void set_limit(struct kgmp_options *load, int option)
{
	const char *name = options[option - OPTION_CHECK].name;
	uint32_t *const counts[] = {
		&load->max_tasks,	  &load->max_blocking,	   &load->max_chans,
		&load->max_chan_capacity, &load->max_select_cases, &load->max_fds,
	};

	if (option == OPTION_MEMORY)
		load->max_memory = parse_amount(name, optarg, 4UL << 30);
	else if (option == OPTION_STACK)
		load->max_stack = parse_amount(name, optarg, 4UL << 30);
	else
		*counts[option - OPTION_TASKS] = (uint32_t)parse_amount(name, optarg, UINT32_MAX);
}

static void set_option(struct settings *settings, int option)
{
	switch (option) {
	case 'I':
	case 'D':
		settings->build_args[settings->build_count++] = option == 'I' ? "-I" : "-D";
		settings->build_args[settings->build_count++] = optarg;
		break;
	case OPTION_CHECK:
	case OPTION_NO_CHECK:
		if (optarg && strcmp(optarg, "heap") != 0)
			die("--check takes 'heap' or no value, not '%s'", optarg);
		settings->unchecked = option == OPTION_NO_CHECK;
		settings->check_heap = !settings->unchecked && (settings->check_heap || optarg);
		break;
	case OPTION_LIBRARY:
		settings->libraries[settings->library_count++] = optarg;
		break;
	case OPTION_USER:
		settings->user = optarg;
		settings->load.flags |= KGMP_PRIVATE;
		break;
	case OPTION_PRIVATE:
		settings->load.flags |= KGMP_PRIVATE;
		break;
	case OPTION_PROCS:
		settings->load.procs = (uint32_t)parse_amount("procs", optarg,
							      (unsigned long)get_nprocs_conf());
		break;
	default:
		set_limit(&settings->load, option);
	}
}

static void read_settings(struct settings *settings, int argc, char **argv)
{
	static const struct syntax syntax = { "kgmp run", help, "I:D:", options };
	int option;

	/*
	 * Each argument may become two words, as -IDIR does. argv[0] and the program's path become
	 * none here, which leaves room for the two that read_program() adds.
	 */
	settings->build_args = (char **)or_die(calloc(2 * (size_t)argc, sizeof(char *)));
	settings->libraries = (const char **)or_die(calloc((size_t)argc, sizeof(char *)));
	settings->load.libraries = settings->libraries;
	while ((option = next_option(&syntax, argc, argv)) != -1)
		set_option(settings, option);
	if (optind == argc)
		die("no program to run: see 'kgmp run --help'");
	if (settings->load.flags & KGMP_PRIVATE)
		confine_during_load(&settings->load, settings->user);
	else if (settings->load.procs)
		die("--procs needs --private: the shared scheduler has the module's maxprocs");
}

static long read_program(struct settings *settings, char *path, char **image)
{
	long size;

	if (strcmp(strrchr(path, '.') ?: "", ".c") != 0) {
		if (settings->build_count)
			die("%s is already built: -I and -D are for a .c file", path);
		if (settings->check_heap)
			die("%s is already built: give --check=heap to 'kgmp build'", path);
		size = file_read(path, image);
		if (size < 0)
			die("%s: %s", path, strerror((int)-size));
		return size;
	}
	if (!settings->unchecked)
		settings->build_args[settings->build_count++] = settings->check_heap ?
									"--check=heap" :
									"--check";
	settings->build_args[settings->build_count++] = path;
	size = compiler_build(settings->build_args, settings->build_count, STDERR_FILENO, image);
	if (size < 0)
		exit(EXIT_FAILURE);
	return size;
}

static struct kgmp *load_program(struct settings *settings, char *path)
{
	char log[KGMP_LOG_SIZE], *image, own_name[16];
	long size = read_program(settings, path, &image);
	struct kgmp_options load = settings->load;
	struct kgmp *rt;
	int err;

	load.size = sizeof(load);
	load.flags |= KGMP_DETECT_DEADLOCK;
	load.log = log;
	load.log_size = sizeof(log);
	/* A runtime is named after its owner, so take the program's name during the load. */
	prctl(PR_GET_NAME, own_name);
	prctl(PR_SET_NAME, basename(path));
	err = kgmp_load(&rt, image, (size_t)size, &load);
	prctl(PR_SET_NAME, own_name);
	if (err == -ENOEXEC || err == -EPROTONOSUPPORT)
		die("%s: %s", path, log);
	if (err == -ENOENT)
		die("%s, with --library", log);
	if (err)
		die("%s", log);
	free(image);
	return rt;
}

/* Copies a NULL-terminated array of strings to where tasks can read it. */
static char **share_strings(struct kgmp *rt, char **strings)
{
	size_t count = 0, bytes = 0;
	char **copy, *next;

	while (strings[count])
		bytes += strlen(strings[count++]) + 1;
	copy = (char **)kgmp_malloc(rt, (count + 1) * sizeof(*copy) + bytes);
	if (!copy)
		return NULL;
	next = (char *)(copy + count + 1);
	for (size_t i = 0; i < count; i++) {
		copy[i] = next;
		next = stpcpy(next, strings[i]) + 1;
	}
	copy[count] = NULL;
	return copy;
}

/* Returns 1 with main()'s @result, or a negative errno. */
static int run_main(struct kgmp *rt, int argc, char **argv, struct kgmp_result *result)
{
	struct kgmp_job job = { .fn = kgmp_function(rt, KGMP_EXPORT_PREFIX "main") };
	int count;

	if (job.fn < 0)
		die("%s has no main(): add one, or call its functions from a host program",
		    argv[0]);
	job.args[0] = argc;
	job.args[1] = (long)share_strings(rt, argv);
	job.args[2] = job.args[1] ? (long)share_strings(rt, environ) : 0;
	if (!job.args[2])
		return -errno;
	count = kgmp_submit(rt, &job, 1);
	if (count < 0)
		return count;
	do {
		count = kgmp_wait(rt, result, 1, KGMP_FOREVER);
	} while (count == -EINTR);
	return count;
}

static int run_to_end(struct kgmp *rt, int argc, char **argv)
{
	struct kgmp_result result = {};
	struct kgmp_status status = {};
	int count = run_main(rt, argc, argv, &result);

	kgmp_status(rt, &status, sizeof(status));
	if (status.ending == KGMP_ENDING_EXIT)
		return status.code;
	if (status.ending == KGMP_ENDING_PANIC || count == -EDEADLK) {
		kgmp_report(rt, stderr);
		return EXIT_PANIC;
	}
	if (status.ending != KGMP_ENDING_NONE)
		die("the runtime was shut down");
	if (count == -ENOMEM)
		die("no memory to start main(): raise --max-memory");
	if (count < 0)
		die("cannot run main(): %s", strerror(-count));
	return (int)result.value;
}

/* The low soft limit protects select() and child processes, and this process has neither. */
static void allow_all_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int command_run(int argc, char **argv)
{
	struct settings settings = {};
	struct kgmp *rt;
	int status;

	read_settings(&settings, argc, argv);
	allow_all_descriptors();
	rt = load_program(&settings, argv[optind]);
	free((void *)settings.build_args);
	free((void *)settings.libraries);
	quit_watch(rt, EXIT_PANIC);
	status = run_to_end(rt, argc - optind, argv + optind);
	quit_unwatch();
	/*
	 * An unload would wait for calls of imports that are under way. Exiting ends the runtime
	 * too.
	 */
	if (!settings.library_count)
		kgmp_unload(rt);
	return status;
}
