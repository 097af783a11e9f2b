// SPDX-License-Identifier: MIT
/*
 * Giving up the privileges that loading needed. Capabilities belong to a thread, so this is done
 * from inside kgmp_load(), before it starts a second one.
 */
#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli.h"
#include "confine.h"

#define CAPABILITY(name) (UINT64_C(1) << CAP_##name)
#define ALL_CAPABILITIES UINT64_MAX
/*
 * The capabilities that a process may have been given in order to load. SYS_ADMIN can replace BPF
 * and PERFMON, DAC_OVERRIDE opens the device, and SETPCAP changes the bounding set.
 */
#define LOADING_CAPABILITIES                                             \
	(CAPABILITY(BPF) | CAPABILITY(PERFMON) | CAPABILITY(SYS_ADMIN) | \
	 CAPABILITY(DAC_OVERRIDE) | CAPABILITY(SETPCAP))

static struct {
	uid_t uid;
	gid_t gid;
	char *name, *home;
} account;

/* @user is tried as a name before it is tried as a number, as chown does. */
static const struct passwd *find_user(const char *user)
{
	const struct passwd *entry = getpwnam(user);
	unsigned long uid;
	char *end;

	if (entry || !isdigit((unsigned char)*user))
		return entry;
	uid = strtoul(user, &end, 10);
	return *end || uid >= (uid_t)-1 ? NULL : getpwuid((uid_t)uid);
}

/* The bounding set limits what an exec can gain. Changing it takes CAP_SETPCAP. */
static bool drop_from_bounding_set(uint64_t unwanted)
{
	for (int capability = 0; capability < 64; capability++)
		if (unwanted >> capability & 1 && prctl(PR_CAPBSET_READ, capability) > 0 &&
		    prctl(PR_CAPBSET_DROP, capability))
			return false;
	return true;
}

/* The ambient set needs no change: the kernel drops from it whatever leaves the permitted set. */
static void drop_capabilities(uint64_t unwanted)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		die("cannot read this process's capabilities: %m");
	for (int word = 0; word < _LINUX_CAPABILITY_U32S_3; word++) {
		uint32_t kept = ~(uint32_t)(unwanted >> 32 * word);

		sets[word].effective &= kept;
		sets[word].permitted &= kept;
		sets[word].inheritable &= kept;
	}
	if (syscall(SYS_capset, &header, sets) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		die("cannot drop this process's capabilities: %m");
}

static int become_user(void *unused)
{
	(void)unused;
	if (!drop_from_bounding_set(ALL_CAPABILITIES) || setgroups(0, NULL) ||
	    setresgid(account.gid, account.gid, account.gid) ||
	    setresuid(account.uid, account.uid, account.uid))
		die("cannot become the user '%s': %m%s", account.name,
		    errno == EPERM ? ": --user needs root" : "");
	drop_capabilities(ALL_CAPABILITIES);
	if (setenv("HOME", account.home, true) || setenv("USER", account.name, true) ||
	    setenv("LOGNAME", account.name, true))
		die("%m");
	return 0;
}

/* Where the bounding set cannot be changed, no_new_privs keeps an exec from drawing on it. */
static int drop_loading_capabilities(void *unused)
{
	(void)unused;
	drop_from_bounding_set(LOADING_CAPABILITIES);
	drop_capabilities(LOADING_CAPABILITIES);
	return 0;
}

void confine_during_load(struct kgmp_options *options, const char *user)
{
	const struct passwd *entry;

	if (!user) {
		options->confine = geteuid() ? drop_loading_capabilities : NULL;
		return;
	}
	entry = find_user(user);
	if (!entry)
		die("--user: there is no user '%s'", user);
	account.uid = entry->pw_uid;
	account.gid = entry->pw_gid;
	account.name = or_die(strdup(entry->pw_name));
	account.home = or_die(strdup(entry->pw_dir));
	options->confine = become_user;
}
