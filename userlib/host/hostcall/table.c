// SPDX-License-Identifier: MIT
/* Every host call, a row each. */
#include <fcntl.h>
#include <kgmp/trap_io.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>

#include "hostcall.h"

#define SYSCALL(name, ...) .syscall = SYS_##name, .args = { __VA_ARGS__ }
#define SERVE(name, ...) .serve = serve_##name, .args = { __VA_ARGS__ }

static const struct hostcall_row rows[] = {
	[KGMP_HOST_READ] = { SYSCALL(read, ARG_FD, ARG_BUFFER), .may_wait = read_may_wait },
	[KGMP_HOST_WRITE] = { SYSCALL(write, ARG_FD, ARG_BUFFER), .may_wait = write_may_wait },
	[KGMP_HOST_PREAD] = { SYSCALL(pread64, ARG_FD, ARG_BUFFER), .may_wait = read_may_wait },
	[KGMP_HOST_PWRITE] = { SYSCALL(pwrite64, ARG_FD, ARG_BUFFER), .may_wait = write_may_wait },
	[KGMP_HOST_LSEEK] = { SYSCALL(lseek, ARG_FD) },
	[KGMP_HOST_FSYNC] = { SYSCALL(fsync, ARG_FD) },
	[KGMP_HOST_FDATASYNC] = { SYSCALL(fdatasync, ARG_FD) },
	[KGMP_HOST_RECVFROM] = { SERVE(recvfrom, ARG_FD, ARG_BUFFER, ARG_INT, ARG_STRUCT),
				 .size = sizeof(struct kgmp_host_peer), .may_wait = read_may_wait },
	[KGMP_HOST_SENDTO] = { SERVE(sendto, ARG_FD, ARG_BUFFER, ARG_INT, ARG_STRUCT),
			       .size = sizeof(struct kgmp_host_peer), .may_wait = sendto_may_wait },
	[KGMP_HOST_READV] = { SERVE(readv, ARG_FD), .may_wait = read_may_wait },
	[KGMP_HOST_WRITEV] = { SERVE(writev, ARG_FD), .may_wait = write_may_wait },
	[KGMP_HOST_RECVMSG] = { SERVE(recvmsg, ARG_FD, ARG_STRUCT),
				.size = sizeof(struct kgmp_message), .may_wait = read_may_wait },
	[KGMP_HOST_SENDMSG] = { SERVE(sendmsg, ARG_FD, ARG_STRUCT),
				.size = sizeof(struct kgmp_message), .may_wait = sendmsg_may_wait },
	[KGMP_HOST_IOCTL] = { SERVE(ioctl, ARG_FD) },

	[KGMP_HOST_FTRUNCATE] = { SYSCALL(ftruncate, ARG_FD) },
	[KGMP_HOST_FCHMOD] = { SYSCALL(fchmod, ARG_FD) },
	[KGMP_HOST_FLOCK] = { SYSCALL(flock, ARG_FD), .may_wait = flock_may_wait },
	[KGMP_HOST_GETDENTS64] = { SYSCALL(getdents64, ARG_FD, ARG_BUFFER) },
	[KGMP_HOST_GETFL] = { SERVE(getfl, ARG_FD), .instant = true },
	[KGMP_HOST_SETFL] = { SERVE(setfl, ARG_FD), .instant = true },
	[KGMP_HOST_ISATTY] = { SERVE(isatty, ARG_FD) },
	[KGMP_HOST_PIPE2] = { SERVE(pipe2, ARG_STRUCT), .size = sizeof(int[2]), .instant = true },
	[KGMP_HOST_RECORD_LOCK] = { SERVE(record_lock, ARG_FD, ARG_INT, ARG_STRUCT),
				    .size = sizeof(struct flock),
				    .may_wait = record_lock_may_wait },
	[KGMP_HOST_REOPEN] = { SERVE(reopen, ARG_FD), .makes_fd = true },

	[KGMP_HOST_OPENAT] = { SERVE(openat, ARG_DIR, ARG_PATH), .may_wait = open_may_wait,
			       .makes_fd = true },
	[KGMP_HOST_STATX] = { SYSCALL(statx, ARG_DIR, ARG_PATH, ARG_INT, ARG_INT, ARG_STRUCT),
			      .size = sizeof(struct statx) },
	[KGMP_HOST_FACCESSAT2] = { SYSCALL(faccessat2, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_RENAMEAT2] = { SYSCALL(renameat2, ARG_DIR, ARG_PATH, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_UNLINKAT] = { SYSCALL(unlinkat, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_MKDIRAT] = { SYSCALL(mkdirat, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_MKFIFOAT] = { SERVE(mkfifoat, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_LINKAT] = { SYSCALL(linkat, ARG_DIR, ARG_PATH, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_SYMLINKAT] = { SYSCALL(symlinkat, ARG_PATH, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_READLINKAT] = { SYSCALL(readlinkat, ARG_DIR, ARG_PATH, ARG_BUFFER) },
	[KGMP_HOST_FCHMODAT] = { SYSCALL(fchmodat, ARG_DIR, ARG_PATH) },
	[KGMP_HOST_UTIMENSAT] = { SYSCALL(utimensat, ARG_DIR, ARG_PATH_OR_NULL, ARG_STRUCT_OR_NULL),
				  .size = sizeof(struct timespec[2]) },
	[KGMP_HOST_TRUNCATE] = { SYSCALL(truncate, ARG_PATH) },
	[KGMP_HOST_GETCWD] = { SYSCALL(getcwd, ARG_BUFFER), .instant = true },
	[KGMP_HOST_CHDIR] = { SYSCALL(chdir, ARG_PATH) },
	[KGMP_HOST_FCHOWNAT] = { SYSCALL(fchownat, ARG_DIR, ARG_PATH) },

	[KGMP_HOST_SOCKET] = { SERVE(socket, ARG_INT), .makes_fd = true, .instant = true },
	[KGMP_HOST_SOCKETPAIR] = { SERVE(socketpair, ARG_INT, ARG_INT, ARG_INT, ARG_STRUCT),
				   .size = sizeof(int[2]), .instant = true },
	[KGMP_HOST_BIND] = { SYSCALL(bind, ARG_FD, ARG_BUFFER) },
	[KGMP_HOST_LISTEN] = { SYSCALL(listen, ARG_FD), .instant = true },
	[KGMP_HOST_CONNECT] = { SERVE(connect, ARG_FD, ARG_BUFFER) },
	[KGMP_HOST_GETSOCKNAME] = { SERVE(getsockname, ARG_FD, ARG_BUFFER), .instant = true },
	[KGMP_HOST_GETPEERNAME] = { SERVE(getpeername, ARG_FD, ARG_BUFFER), .instant = true },
	[KGMP_HOST_GETSOCKOPT] = { SERVE(getsockopt, ARG_FD, ARG_INT, ARG_INT, ARG_BUFFER),
				   .instant = true },
	[KGMP_HOST_SETSOCKOPT] = { SYSCALL(setsockopt, ARG_FD, ARG_INT, ARG_INT, ARG_BUFFER),
				   .instant = true },
	[KGMP_HOST_RESOLVE] = { SERVE(resolve, ARG_STRUCT), .size = sizeof(struct kgmp_host_query),
				.may_wait = resolve_may_wait, .is_lookup = true },
	[KGMP_HOST_DIAL] = { SERVE(dial, ARG_BUFFER), .makes_fd = true, .instant = true },
	[KGMP_HOST_ACCEPT] = { SERVE(accept, ARG_FD, ARG_STRUCT),
			       .size = sizeof(struct kgmp_host_peer), .may_wait = read_may_wait,
			       .makes_fd = true },
	[KGMP_HOST_SHUTDOWN] = { SYSCALL(shutdown, ARG_FD) },
	[KGMP_HOST_OPTION_SIZE] = { SERVE(option_size, ARG_FD), .instant = true },
	[KGMP_HOST_RESOLVE_CANONICAL] = { SERVE(resolve_canonical, ARG_STRUCT, ARG_INT, ARG_INT,
						ARG_BUFFER),
					  .size = sizeof(struct kgmp_host_query),
					  .may_wait = resolve_may_wait, .is_lookup = true },
	[KGMP_HOST_NAME_ADDRESS] = { SERVE(name_address, ARG_BUFFER, ARG_INT, ARG_STRUCT),
				     .size = sizeof(struct kgmp_host_names),
				     .may_wait = name_address_may_wait, .is_lookup = true },

	[KGMP_HOST_GETRANDOM] = { SYSCALL(getrandom, ARG_BUFFER) },
	[KGMP_HOST_GETPID] = { SYSCALL(getpid, ARG_INT), .instant = true },
	[KGMP_HOST_GETUID] = { SYSCALL(getuid, ARG_INT), .instant = true },
	[KGMP_HOST_GETEUID] = { SYSCALL(geteuid, ARG_INT), .instant = true },
	[KGMP_HOST_GETGID] = { SYSCALL(getgid, ARG_INT), .instant = true },
	[KGMP_HOST_GETEGID] = { SYSCALL(getegid, ARG_INT), .instant = true },
	[KGMP_HOST_UMASK] = { SYSCALL(umask, ARG_INT), .instant = true },
	[KGMP_HOST_KILL] = { SYSCALL(kill, ARG_INT), .instant = true },
	[KGMP_HOST_RAISE] = { SERVE(raise, ARG_INT), .instant = true },
	[KGMP_HOST_SIGNAL_IGNORE] = { SERVE(signal_ignore, ARG_INT), .instant = true },
	[KGMP_HOST_SIGNAL_CLAIM] = { SERVE(signal_claim, ARG_INT), .instant = true },
	[KGMP_HOST_SIGNAL_WAIT] = { SERVE(signal_wait, ARG_INT) },
	[KGMP_HOST_SIGNAL_RELEASE] = { SERVE(signal_release, ARG_INT), .instant = true },
	[KGMP_HOST_SIGNAL_IS_IGNORED] = { SERVE(signal_is_ignored, ARG_INT), .instant = true },
	[KGMP_HOST_UNAME] = { SYSCALL(uname, ARG_STRUCT), .size = sizeof(struct utsname),
			      .instant = true },
	[KGMP_HOST_COUNT_GROUPS] = { SERVE(count_groups, ARG_INT), .instant = true },

	[KGMP_HOST_TLS_CONFIGURE] = { SERVE(tls_configure, ARG_STRUCT, ARG_BUFFER),
				      .size = sizeof(struct kgmp_tls_settings) },
	[KGMP_HOST_TLS_FREE] = { SERVE(tls_free, ARG_INT), .instant = true },
	[KGMP_HOST_TLS_BEGIN] = { SERVE(tls_begin, ARG_FD, ARG_INT, ARG_BUFFER) },
	[KGMP_HOST_TLS_STEP] = { SERVE(tls_step, ARG_FD, ARG_INT, ARG_BUFFER) },
	[KGMP_HOST_TLS_RELAY] = { SERVE(tls_relay, ARG_FD), .makes_fd = true },

	[KGMP_HOST_IMPORT] = { SERVE(import, ARG_INT, ARG_STRUCT),
			       .size = sizeof(struct kgmp_host_import), .kind = import_kind },
};

/* NULL if there is no such call. */
const struct hostcall_row *hostcall_row(uint32_t number)
{
	const struct hostcall_row *row;

	if (number >= sizeof(rows) / sizeof(*rows))
		return NULL;
	row = &rows[number];
	/* Some system call has the number 0, but it takes an argument. */
	return row->serve || row->syscall || row->args[0] != ARG_INT ? row : NULL;
}
