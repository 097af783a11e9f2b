/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * Host calls: what a task asks of the process that loaded it, its owner, with KGMP_TRAP_HOST. One
 * of the owner's threads serves each in user space, and the module only carries it. Stored images
 * depend on these numbers, so the list only grows.
 *
 * Unless noted, a call takes the arguments of the Linux system call of its name, with the flags
 * and structs of x86-64, and gives that call's result or negative errno. Descriptors are the
 * runtime's (EBADF), and pointers lie in the arena (EFAULT). A call that was interrupted gives
 * EINTR, and an unknown one ENOSYS. When a call that makes two descriptors fails, the task closes
 * the one that it may have stored.
 */
#ifndef _UAPI_KGMP_HOSTCALL_H
#define _UAPI_KGMP_HOSTCALL_H

#include <linux/types.h>

enum kgmp_host_call {
	/* I/O on files that act on the calling thread, and so cannot be used from the module. */
	KGMP_HOST_READ = 1, /* (fd, buffer, size) */
	KGMP_HOST_WRITE = 2, /* (fd, buffer, size): may be short */
	KGMP_HOST_PREAD = 3, /* (fd, buffer, size, offset) */
	KGMP_HOST_PWRITE = 4, /* (fd, buffer, size, offset): may be short */
	KGMP_HOST_LSEEK = 5, /* (fd, offset, whence) */
	KGMP_HOST_FSYNC = 6, /* (fd) */
	KGMP_HOST_FDATASYNC = 7, /* (fd) */
	KGMP_HOST_RECVFROM = 8, /* (fd, buffer, size, struct kgmp_host_peer) */
	KGMP_HOST_SENDTO = 9, /* (fd, buffer, size, struct kgmp_host_peer): may be short */
	KGMP_HOST_READV = 10,
	KGMP_HOST_WRITEV = 11, /* (fd, iovecs, count, skip): without the first @skip bytes */
	/*
	 * (fd, struct kgmp_message, flags, skip): one message, as in KGMP_TRAP_RECVMMSG. The
	 * descriptors in its control messages are the runtime's.
	 */
	KGMP_HOST_RECVMSG = 12,
	KGMP_HOST_SENDMSG = 13,
	KGMP_HOST_IOCTL = 14, /* ENOTTY for a request whose argument the host does not know */

	/* Open files. */
	KGMP_HOST_FTRUNCATE = 16,
	KGMP_HOST_FCHMOD = 17,
	KGMP_HOST_FLOCK = 18,
	KGMP_HOST_GETDENTS64 = 19,
	KGMP_HOST_GETFL = 20, /* (fd): fcntl's F_GETFL */
	KGMP_HOST_SETFL = 21, /* (fd, flags): fcntl's F_SETFL */
	KGMP_HOST_ISATTY = 22, /* (fd): 0 or ENOTTY */
	KGMP_HOST_PIPE2 = 23,
	KGMP_HOST_RECORD_LOCK = 24, /* (fd, command, lock): fcntl's three F_OFD_ commands */
	KGMP_HOST_REOPEN = 25, /* (fd, O_RDONLY or O_RDWR): a new description of its file */

	/* Names in the file system. */
	KGMP_HOST_OPENAT = 32,
	KGMP_HOST_STATX = 33,
	KGMP_HOST_FACCESSAT2 = 34,
	KGMP_HOST_RENAMEAT2 = 35,
	KGMP_HOST_UNLINKAT = 36,
	KGMP_HOST_MKDIRAT = 37,
	KGMP_HOST_MKFIFOAT = 38, /* (dir, path, mode) */
	KGMP_HOST_LINKAT = 39,
	KGMP_HOST_SYMLINKAT = 40,
	KGMP_HOST_READLINKAT = 41,
	KGMP_HOST_FCHMODAT = 42,
	KGMP_HOST_UTIMENSAT = 43,
	KGMP_HOST_TRUNCATE = 44,
	KGMP_HOST_GETCWD = 45,
	KGMP_HOST_CHDIR = 46,
	KGMP_HOST_FCHOWNAT = 47,

	/* Sockets. A size is passed by value; the calls that fill a buffer give the size needed. */
	KGMP_HOST_SOCKET = 64,
	KGMP_HOST_SOCKETPAIR = 65,
	KGMP_HOST_BIND = 66,
	KGMP_HOST_LISTEN = 67,
	KGMP_HOST_CONNECT = 68, /* never waits: enum kgmp_host_connect */
	KGMP_HOST_GETSOCKNAME = 69,
	KGMP_HOST_GETPEERNAME = 70,
	KGMP_HOST_GETSOCKOPT = 71,
	KGMP_HOST_SETSOCKOPT = 72,
	/* (query, addresses, count): how many struct kgmp_host_address it filled. */
	KGMP_HOST_RESOLVE = 73,
	/*
	 * (address, size): a new TCP socket with the options of kgmp_dial(), which has begun to
	 * connect to that IPv4 or IPv6 address. Go on as after KGMP_HOST_CONNECTING.
	 */
	KGMP_HOST_DIAL = 74,
	KGMP_HOST_ACCEPT = 75, /* (fd, struct kgmp_host_peer) */
	KGMP_HOST_SHUTDOWN = 76,
	KGMP_HOST_OPTION_SIZE =
		77, /* (fd, level, name): the room that an option needs, after ERANGE */
	/* (query, addresses, count, buffer, size): as RESOLVE; @buffer gets the canonical name. */
	KGMP_HOST_RESOLVE_CANONICAL = 78,
	/* (address, size, struct kgmp_host_names): getnameinfo() */
	KGMP_HOST_NAME_ADDRESS = 79,

	/* The owner's process. */
	KGMP_HOST_GETRANDOM = 96,
	KGMP_HOST_GETPID = 97,
	KGMP_HOST_GETUID = 98,
	KGMP_HOST_GETEUID = 99,
	KGMP_HOST_GETGID = 100,
	KGMP_HOST_GETEGID = 101,
	KGMP_HOST_UMASK = 102,
	KGMP_HOST_KILL = 103,
	KGMP_HOST_RAISE = 104, /* (signal): sends it to the owner */
	KGMP_HOST_SIGNAL_IGNORE = 105, /* (signal, on): whether it was ignored before */
	KGMP_HOST_SIGNAL_CLAIM = 106, /* (signal): a claim, which from now on counts its arrivals */
	KGMP_HOST_SIGNAL_WAIT = 107, /* (claim): waits for one arrival */
	KGMP_HOST_SIGNAL_RELEASE = 108, /* (claim): how many other claims its signal has */
	KGMP_HOST_SIGNAL_IS_IGNORED = 109, /* (signal): 0 or 1 */
	KGMP_HOST_UNAME = 110,
	KGMP_HOST_COUNT_GROUPS = 111, /* (): how many supplementary groups the owner has */

	/*
	 * TLS, with the types of <kgmp/tls_abi.h>. A report is a struct kgmp_tls_report, and is
	 * followed by its size. Handles are positive.
	 */
	KGMP_HOST_TLS_CONFIGURE = 128, /* (struct kgmp_tls_settings, report, size): its handle */
	KGMP_HOST_TLS_FREE = 129, /* (handle): of a configuration or of a session */
	/*
	 * (fd, configuration, name, size): a session's handle. A server has no name, and a client's
	 * size counts the NUL. ENOKEY for the wrong configuration; EDESTADDRREQ for a bad name.
	 */
	KGMP_HOST_TLS_BEGIN = 130,
	/*
	 * (fd, session, report, size): enum kgmp_tls_progress. The session is freed if the
	 * handshake fails, or if the kernel takes over.
	 */
	KGMP_HOST_TLS_STEP = 131,
	/* (fd, session): after KGMP_TLS_RELAYED. Frees the handle, and gives the task's end. */
	KGMP_HOST_TLS_RELAY = 132,

	/*
	 * (name, struct kgmp_host_import, floating): calls the native function that was bound to
	 * the image's global at @name, or gives ENOENT. Bit n of @floating is set if argument n is
	 * a float or a double.
	 */
	KGMP_HOST_IMPORT = 160,
};

#define KGMP_HOST_IMPORT_ARGS 6
/* In @floating: so is the result. */
#define KGMP_HOST_IMPORT_FLOAT_RESULT (1 << KGMP_HOST_IMPORT_ARGS)

/**
 * struct kgmp_host_import - one call of a native function
 * @args: The bits of each argument. An integer is extended to 32 bits at least.
 * @result: Out. The bits of the result. Those past its type's are garbage.
 * @error: In and out. errno.
 * @pad: Ignored.
 */
struct kgmp_host_import {
	__aligned_u64 args[KGMP_HOST_IMPORT_ARGS];
	__aligned_u64 result;
	__s32 error;
	__u32 pad;
};

/* How long a dialled or accepted connection may be silent, before and between keep-alive probes. */
#define KGMP_KEEPALIVE_SECONDS 15

enum kgmp_host_connect {
	KGMP_HOST_CONNECTED = 0,
	KGMP_HOST_CONNECTING = 1, /* wait until the socket is writable, then read SO_ERROR */
	KGMP_HOST_BACKLOG_FULL = 2, /* of a unix socket, which no poll reports: try again later */
};

/**
 * struct kgmp_host_peer - the other end of one message
 * @flags: The call's MSG_*. A receive leaves the message's own here.
 * @size: The bytes of @sockaddr in use, which may be none. Out, in a receive.
 * @sockaddr: Any struct sockaddr.
 */
struct kgmp_host_peer {
	__s32 flags;
	__u32 size;
	__u64 sockaddr[16];
};

/**
 * struct kgmp_host_query - the arguments of getaddrinfo()
 * @node: A string, or 0.
 * @service: A string, or 0.
 * @flags: As in the hints, like @family, @type and @protocol.
 * @family: See @flags.
 * @type: See @flags.
 * @protocol: See @flags.
 * @error: Out. The EAI_ code, if no address was found.
 * @pad: 0.
 */
struct kgmp_host_query {
	__aligned_u64 node;
	__aligned_u64 service;
	__s32 flags;
	__s32 family;
	__s32 type;
	__s32 protocol;
	__s32 error;
	__u32 pad;
};

/**
 * struct kgmp_host_address - one answer to a query
 * @type: For socket(), like @protocol.
 * @protocol: See @type.
 * @size: The bytes of @sockaddr in use.
 * @sockaddr: A struct sockaddr_in or sockaddr_in6.
 */
struct kgmp_host_address {
	__s32 type;
	__s32 protocol;
	__u32 size;
	__u32 sockaddr[7];
};

/**
 * struct kgmp_host_names - the other arguments of getnameinfo()
 * @node: A buffer, or 0.
 * @service: A buffer, or 0.
 * @node_size: The room in @node.
 * @service_size: The room in @service.
 * @flags: NI_*.
 * @error: Out. 0, or the EAI_ code.
 */
struct kgmp_host_names {
	__aligned_u64 node;
	__aligned_u64 service;
	__u32 node_size;
	__u32 service_size;
	__s32 flags;
	__s32 error;
};

#endif
