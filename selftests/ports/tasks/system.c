// SPDX-License-Identifier: GPL-2.0-only
/* What portable programs ask about the machine, its users, signals, and a file's attributes. */
#include "show.h"

#include <err.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <utime.h>

static void try_users(void)
{
	struct passwd user, *found;
	char buffer[200];

	found = getpwnam("daemon");
	printf("%d %d %s %s\n", found->pw_uid, found->pw_gid, found->pw_dir, found->pw_shell);
	puts(getpwuid(0)->pw_name);
	SHOW(getpwnam("nobody at all"));
	SHOW(getpwuid_r(1, &user, buffer, 4, &found));
	SHOW(getpwuid_r(1, &user, buffer, sizeof(buffer), &found));
	printf("%s %s\n", found->pw_name, found->pw_shell);
	SHOW(getpwnam_r("nobody at all", &user, buffer, sizeof(buffer), &found) ?: (long)found);
	SHOW_ERRNO(setuid(getuid()));
	SHOW_ERRNO(setgid(getgid()));
#ifdef __KGMP__
	assert(setuid(1) && errno == EPERM && setgid(1) && setgroups(1, &user.pw_gid) && !getuid());
#endif
}

static void try_signals(void)
{
	struct sigaction action = { .sa_handler = SIG_IGN }, old;

	SHOW(sigfillset(&action.sa_mask) || sigdelset(&action.sa_mask, SIGINT));
	SHOW(sigismember(&action.sa_mask, SIGINT) * 10 + sigismember(&action.sa_mask, SIGHUP));
	SHOW(sigemptyset(&action.sa_mask) || sigaddset(&action.sa_mask, SIGINT));
	SHOW(sigismember(&action.sa_mask, SIGINT) * 10 + sigismember(&action.sa_mask, SIGHUP));
	SHOW_ERRNO(sigaddset(&action.sa_mask, 65));
	SHOW(sigaction(SIGUSR1, NULL, &old) ?: (long)old.sa_handler);
	SHOW(sigaction(SIGUSR1, &action, &old) ?: (long)old.sa_handler);
	SHOW(sigaction(SIGUSR1, NULL, &old) ?: (long)old.sa_handler);
	SHOW_ERRNO(raise(SIGUSR1));
	SHOW_ERRNO(sigaction(SIGKILL, &action, NULL));
	SHOW_ERRNO(sigaction(1000, NULL, &old));
}

static void try_attributes(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT, 0600);
	struct stat status;

	SHOW_ERRNO(fchown(fd, 3, 4));
	SHOW_ERRNO(chown(path, -1, 5));
	SHOW_ERRNO(fchown(AT_FDCWD, 0, 0));
	SHOW_ERRNO(lchown("/nowhere", 0, 0));
	SHOW_ERRNO(utimes(path, (struct timeval[]){ { 1, 1000000 }, {} }));
	SHOW_ERRNO(utimes(path, (struct timeval[]){ { 1, 2 }, { 3, 4 } }));
	SHOW(fstat(fd, &status) ?: status.st_mtim.tv_nsec + status.st_uid * 10L + status.st_gid);
	SHOW_ERRNO(utime(path, &(struct utimbuf){ 7, 8 }));
	SHOW(fstat(fd, &status) ?: status.st_atime * 10 + status.st_mtime);
}

#ifdef __KGMP__
/* As in a job of another host, main has not given the program its name. */
static __attribute__((constructor)) void try_name(void)
{
	assert(!strcmp(program_invocation_short_name, "kgmp"));
}
#endif

int main(int argc, char **argv)
{
	struct utsname machine;
	char name[100];

	assert(argc == 2);
#if defined(__unix__) && defined(__linux__)
	SHOW_ERRNO(uname(&machine));
	SHOW_ERRNO(gethostname(name, sizeof(name)));
	printf("%s %s %s\n", machine.sysname, machine.release, name);
#endif
	try_users();
	try_signals();
	try_attributes(argv[1]);
	fflush(stdout);
	warnx("is the program's name");
	return 0;
}
