// SPDX-License-Identifier: GPL-2.0-only
/* Short ways to load and drive the programs in a test's tasks/. */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "fixture.h"

#define give_up(...) (warnx(__VA_ARGS__), abort())

const char *image_path(const char *program)
{
	static char path[PATH_MAX];
	char test[PATH_MAX] = "";

	if (readlink("/proc/self/exe", test, sizeof(test) - 1) < 0)
		give_up("/proc/self/exe: %m");
	snprintf(path, sizeof(path), "%s/tasks/%s.kgmp", dirname(test), program);
	return path;
}

struct kgmp *load_with(const char *program, struct kgmp_options options)
{
	char log[KGMP_LOG_SIZE];
	struct kgmp *rt;

	options.size = sizeof(options);
	options.flags |= is_private() ? KGMP_PRIVATE : 0;
	options.log = log;
	options.log_size = sizeof(log);
	if (kgmp_load_file(&rt, image_path(program), &options))
		give_up("%s: %s", program, log);
	return rt;
}

struct kgmp *load(const char *program)
{
	return load_with(program, (struct kgmp_options){});
}

long start_job(struct kgmp *rt, const char *function, struct kgmp_job job)
{
	int count;

	job.fn = kgmp_function(rt, function);
	count = kgmp_submit(rt, &job, 1);
	if (count != 1)
		give_up("cannot submit %s: %s", function, strerror(-count));
	return job.id;
}

struct kgmp_result collect(struct kgmp *rt)
{
	struct kgmp_result result;
	int count;

	do {
		count = kgmp_wait(rt, &result, 1, PATIENCE);
	} while (count == -EINTR);
	if (count != 1)
		give_up("no result (%d)\n%s", count, report_of(rt));
	return result;
}

long collect_value(struct kgmp *rt)
{
	struct kgmp_result result = collect(rt);

	if (result.status)
		give_up("the job failed: %s\n%s", strerror(-result.status), report_of(rt));
	return result.value;
}

long share(struct kgmp *rt, const char *text)
{
	char *copy = kgmp_malloc(rt, strlen(text) + 1);

	if (!copy)
		give_up("kgmp_malloc: %m");
	return (long)memcpy(copy, text, strlen(text) + 1);
}

static int count_tasks(struct kgmp *rt, enum kgmp_task_state state, enum kgmp_wait_reason reason)
{
	struct kgmp_task_info tasks[64];
	struct kgmp_ioc_tasks list = { (uintptr_t)tasks, 64, sizeof(*tasks), 0 };
	int count, waiters = 0;

	while ((count = ioctl(kgmp_fd(rt), KGMP_IOC_TASKS, &list)) > 0)
		for (int i = 0; i < count; i++)
			waiters += tasks[i].state == state &&
				   (!reason || tasks[i].reason == reason);
	return waiters;
}

void await_waiters(struct kgmp *rt, enum kgmp_wait_reason reason, int count)
{
	if (!eventually(count_tasks(rt, KGMP_TASK_WAITING, reason) == count))
		give_up("not %d tasks wait for reason %d:\n%s", count, reason, report_of(rt));
}

void await_blocked(struct kgmp *rt, int count)
{
	if (!eventually(count_tasks(rt, KGMP_TASK_BLOCKED, KGMP_WAIT_NONE) == count))
		give_up("not %d tasks are in blocking calls:\n%s", count, report_of(rt));
}

bool is_kernel(const char *name)
{
	return !strcmp(getenv("KGMP_KERNEL") ?: "", name);
}

bool is_private(void)
{
	return !strcmp(getenv("KGMP_SCHEDULER") ?: "", "private");
}

char *report_of(struct kgmp *rt)
{
	static char text[1 << 16];
	FILE *out = fmemopen(text, sizeof(text), "w");

	*text = 0;
	if (!out || kgmp_report(rt, out) || fclose(out))
		give_up("kgmp_report failed");
	return text;
}

const char *enter_scratch(void)
{
	char *path = strdup("/tmp/test-XXXXXX");

	if (!path || !mkdtemp(path) || chmod(path, 0755) || chdir(path))
		give_up("cannot make a directory: %m");
	return path;
}

void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	if (!file || fputs(text, file) < 0 || fclose(file))
		give_up("%s: %m", path);
}

void use_hosts_file(const char *hosts)
{
	if (unshare(CLONE_NEWNS) || mount("", "/", "", MS_REC | MS_PRIVATE, NULL) ||
	    mount("etc", "/etc", "tmpfs", 0, NULL) || symlink(hosts, "/etc/hosts"))
		give_up("cannot replace /etc: %m");
	write_file("/etc/nsswitch.conf", "hosts: files\nservices: files\n");
	write_file("/etc/host.conf", "multi on\n");
}

int count_entries(const char *path)
{
	DIR *dir = opendir(path);
	int count = 0;

	if (!dir)
		give_up("%s: %m", path);
	for (struct dirent *entry; (entry = readdir(dir));)
		count += entry->d_name[0] != '.';
	closedir(dir);
	return count;
}

int set_capabilities(uint64_t mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		return -1;
	sets[0].effective = (__u32)mask;
	sets[1].effective = (__u32)(mask >> 32);
	return (int)syscall(SYS_capset, &header, sets);
}
