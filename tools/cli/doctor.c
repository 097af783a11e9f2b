// SPDX-License-Identifier: MIT
/* kgmp doctor: a list of checks, each of which says how to mend what it finds. */
#include <errno.h>
#include <fcntl.h>
#include <kgmp/kgmp.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#include "arena.h"
#include "cli.h"
#include "compiler.h"
#include "preflight.h"
#include "text.h"

#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
/* An EFI variable's value follows its attributes. */
#define EFI_VALUE_OFFSET 4

static const char help[] =
	"Usage: kgmp doctor\n"
	"\n"
	"Checks what kgmp needs of this machine and this user, and says how to mend what is wrong.\n"
	"Exits with 1 if tasks cannot run. What is only a warning leaves the status 0.\n";

/* A check writes a line, and returns one of these or, if tasks cannot run, a negative errno. */
enum {
	FINE,
	WARNING
};

/* The start of a file as a string, empty if it cannot be read. */
static void read_start(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	memset(text, 0, size);
	if (fd < 0)
		return;
	if (read(fd, text, size - 1) < 0)
		*text = 0;
	close(fd);
}

static int check_kernel(const struct log *log)
{
	struct utsname name = {};

	uname(&name);
	return preflight_kernel(log) ?: log_line(log, FINE, "Linux %s", name.release);
}

static int check_processor(const struct log *log)
{
	return preflight_processor(log) ?:
		       log_line(log, FINE, IS_ARM64 ? "arm64, with the LSE atomics" : "x86-64");
}

static bool config_has(gzFile config, const char *option, const char *value)
{
	size_t length = strlen(option);
	char line[256];

	gzrewind(config);
	while (gzgets(config, line, sizeof(line)))
		if (!strncmp(line, option, length) && !strncmp(line + length, value, strlen(value)))
			return true;
	return false;
}

static int check_config(gzFile config, const struct log *log)
{
	static const struct {
		const char *name;
		int verdict;
		const char *loss;
	} wanted[] = {
		{ "CONFIG_MODULES", -EOPNOTSUPP, "the module cannot load" },
		{ "CONFIG_BPF_SYSCALL", -EOPNOTSUPP, "no program can load" },
		{ "CONFIG_BPF_JIT", -EOPNOTSUPP, "no program can load" },
		{ "CONFIG_DEBUG_INFO_BTF", WARNING, "freed memory never goes back to the system" },
		{ "CONFIG_DEBUG_FS", WARNING, "the scheduler's counters are out of sight" },
		{ "CONFIG_EVENT_TRACING", WARNING, "there are no tracepoints" },
	};

	/* Only arm64 has this option, and later kernels have dropped it. */
	if (config_has(config, "# CONFIG_ARM64_USE_LSE_ATOMICS", " is not set"))
		return log_line(
			log, -EOPNOTSUPP,
			"CONFIG_ARM64_USE_LSE_ATOMICS is off, so no program can load: boot a kernel that has it");
	for (size_t i = 0; i < sizeof(wanted) / sizeof(wanted[0]); i++)
		if (!config_has(config, wanted[i].name, "=y"))
			return log_line(log, wanted[i].verdict,
					"%s is off, so %s: boot a kernel that has it",
					wanted[i].name, wanted[i].loss);
	return log_line(log, FINE, "modules, BPF, its JIT, BTF, debugfs and tracing are built in");
}

static int check_options(const struct log *log)
{
	struct utsname name = {};
	char path[PATH_MAX];
	gzFile config;
	int verdict;

	uname(&name);
	snprintf(path, sizeof(path), "/boot/config-%s", name.release);
	config = gzopen("/proc/config.gz", "r") ?: gzopen(path, "r");
	if (!config)
		return log_line(log, WARNING, "unknown: there is no /proc/config.gz and no %s",
				path);
	verdict = check_config(config, log);
	gzclose(config);
	return verdict;
}

static int check_jit(const struct log *log)
{
	char enabled[2];

	read_start("/proc/sys/net/core/bpf_jit_enable", enabled, sizeof(enabled));
	if (*enabled == '0')
		return log_line(log, -EOPNOTSUPP,
				"off: run 'sudo sysctl net.core.bpf_jit_enable=1'");
	if (!*enabled)
		return log_line(log, WARNING,
				"unknown: net.core.bpf_jit_enable cannot be read here");
	return log_line(log, FINE, "on");
}

static int check_secure_boot(const struct log *log)
{
	char variable[EFI_VALUE_OFFSET + 2], enforced[2], lockdown[64];

	read_start(SECURE_BOOT, variable, sizeof(variable));
	read_start("/sys/module/module/parameters/sig_enforce", enforced, sizeof(enforced));
	read_start("/sys/kernel/security/lockdown", lockdown, sizeof(lockdown));
	if (!variable[EFI_VALUE_OFFSET] && *enforced != 'Y' &&
	    (!*lockdown || strstr(lockdown, "[none]")))
		return log_line(log, FINE, "off, so modules need no signature");
	if (!preflight_module(log))
		return log_line(log, FINE, "modules must be signed, and kgmp's was accepted");
	return log_line(
		log, WARNING,
		"modules must be signed: install kgmp with DKMS, run 'sudo mokutil --import /var/lib/dkms/mok.pub' and reboot");
}

static int check_module(const struct log *log)
{
	return preflight_module(log) ?: log_line(log, FINE, "loaded");
}

static int check_device(const struct log *log)
{
	int fd = preflight_device(log);

	if (fd < 0)
		return fd;
	close(fd);
	return log_line(log, FINE, "%s opens", KGMP_DEVICE);
}

static int check_capabilities(const struct log *log)
{
	return preflight_capabilities(log) ?: log_line(log, FINE, "CAP_BPF and CAP_PERFMON");
}

/* Finds what the other checks cannot: a seccomp filter, or a JIT without arenas. */
static int check_arena(const struct log *log)
{
	struct arena arena = {};
	int fd;

	if (preflight_module(log) || preflight_capabilities(log))
		return log_line(log, WARNING, "not tried: mend the above first");
	fd = arena_create(&arena, 0, log);
	arena_destroy(&arena);
	if (fd < 0)
		return fd;
	close(fd);
	return log_line(log, FINE, "this process can make one");
}

/* Only a real build shows that clang, LLVM and the task library are all there. */
static int check_compiler(const struct log *log)
{
	char path[32], complaint[KGMP_LOG_SIZE], *image;
	int diagnostics = memfd_create("diagnostics", MFD_CLOEXEC);
	long size;

	if (diagnostics < 0)
		die("cannot make a file for the compiler's messages: %m");
	size = compiler_build((char *[]){ "/dev/null" }, 1, diagnostics, &image);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", diagnostics);
	read_start(path, complaint, sizeof(complaint));
	close(diagnostics);
	if (size < 0)
		return log_line(log, WARNING, "%.*s", (int)strcspn(complaint, "\n"), complaint);
	free(image);
	return log_line(log, FINE, "kgmp-cc and clang build a program");
}

static const struct check {
	const char *name;
	int (*run)(const struct log *log);
} checks[] = { { "kernel", check_kernel },
	       { "processor", check_processor },
	       { "kernel options", check_options },
	       { "BPF JIT", check_jit },
	       { "Secure Boot", check_secure_boot },
	       { "module", check_module },
	       { "device", check_device },
	       { "capabilities", check_capabilities },
	       { "BPF arena", check_arena },
	       { "compiler", check_compiler },
	       {} };

int command_doctor(int argc, char **argv)
{
	static const struct option options[] = { HELP_OPTION, VERSION_OPTION, {} };
	static const struct syntax syntax = { "kgmp doctor", help, "", options };
	int status = EXIT_SUCCESS;

	next_option(&syntax, argc, argv);
	if (optind < argc)
		die("doctor takes no arguments: see 'kgmp doctor --help'");
	for (const struct check *check = checks; check->name; check++) {
		char line[KGMP_LOG_SIZE];
		int verdict = check->run(&(struct log){ line, sizeof(line) });
		const char *mark = verdict == WARNING ? "warn" : "ok";

		if (verdict < 0) {
			mark = "FAIL";
			status = EXIT_FAILURE;
		}
		printf("%-6s%-16s", mark, check->name);
		text_print(stdout, line);
		putchar('\n');
	}
	return status;
}
