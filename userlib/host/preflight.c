// SPDX-License-Identifier: MIT
/* What a machine and a process need before they can load anything. */
#include <errno.h>
#include <fcntl.h>
#include <kgmp/ioctl.h>
#include <kgmp/memory.h>
#include <linux/capability.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "preflight.h"

#define OLDEST_KERNEL "6.12"

int preflight_kernel(const struct log *log)
{
	struct utsname name;

	if (!uname(&name) && strverscmp(name.release, OLDEST_KERNEL) < 0)
		return log_line(log, -EOPNOTSUPP, "Linux %s is too old: boot Linux %s or later",
				name.release, OLDEST_KERNEL);
	if (getpagesize() != KGMP_POOL_PAGE)
		return log_line(log, -EOPNOTSUPP,
				"this kernel has pages of %d KiB: boot one with pages of %d KiB",
				getpagesize() >> 10, KGMP_POOL_PAGE >> 10);
	return 0;
}

/* The JIT of arm64 does atomics in an arena only with these instructions. */
int preflight_processor(const struct log *log __attribute__((unused)))
{
#if IS_ARM64
	if (!(getauxval(AT_HWCAP) & HWCAP_ATOMICS))
		return log_line(
			log, -EOPNOTSUPP,
			"this processor lacks the LSE atomics: use one of Armv8.1 or later");
#endif
	return 0;
}

static int no_module(const struct log *log)
{
	return log_line(log, -ENODEV, "the kgmp module is not loaded: run 'sudo modprobe kgmp'");
}

/* A container may have the device and no /sys. */
int preflight_module(const struct log *log)
{
	return access(KGMP_DEVICE, F_OK) && access("/sys/module/kgmp", F_OK) ? no_module(log) : 0;
}

static bool has(const struct __user_cap_data_struct *sets, int capability)
{
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

int preflight_capabilities(const struct log *log)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	bool bpf, perfmon;

	if (syscall(SYS_capget, &header, sets) || has(sets, CAP_SYS_ADMIN))
		return 0;
	bpf = has(sets, CAP_BPF);
	perfmon = has(sets, CAP_PERFMON);
	if (bpf && perfmon)
		return 0;
	return log_line(log, -EPERM,
			"this process lacks %s%s%s: run it as root, or grant cap_bpf,cap_perfmon",
			bpf ? "" : "CAP_BPF", bpf || perfmon ? "" : " and ",
			perfmon ? "" : "CAP_PERFMON");
}

int preflight_device(const struct log *log)
{
	int fd = open(KGMP_DEVICE, O_RDWR | O_CLOEXEC), err = errno;

	if (fd >= 0)
		return fd;
	if (err == ENODEV || err == ENXIO || preflight_module(log))
		return no_module(log);
	if (err == ENOENT)
		return log_line(log, -err, "%s is missing: mount devtmpfs, or pass the device in",
				KGMP_DEVICE);
	if (err == EACCES || err == EPERM)
		return log_line(log, -err, "cannot open %s: run as root, or give this user access",
				KGMP_DEVICE);
	return log_line(log, -err, "cannot open %s: %s", KGMP_DEVICE, strerror(err));
}
