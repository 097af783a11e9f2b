/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The traps on descriptors. Unless noted, each gives what the Linux system call
 * of its name does, and flags and structs are those of 64-bit Linux.
 *
 * All but CLOSE, DUP, DUP2, SHUTDOWN, LSEEK and FSTAT fail in a task that is cancelled
 * or past its deadline. -EREMOTE says that the call would act on the thread that
 * makes it, so the task must have its host make it.
 *
 * A trap that moves data waits until it can move some, and moves a bounded
 * amount. Its caller loops for the rest, and can be preempted in between. After
 * READ, READV and PREAD, the value is 1 if only that bound cut a file's read short.
 */
#ifndef _UAPI_KGMP_TRAP_IO_H
#define _UAPI_KGMP_TRAP_IO_H

#include <linux/types.h>

enum kgmp_trap_io {
	/* (fd, buffer, size) */
	KGMP_TRAP_READ = 32,
	KGMP_TRAP_WRITE = 33,
	/* (fd, iovecs, count, skip): without the first @skip bytes of the buffers. */
	KGMP_TRAP_READV = 34,
	KGMP_TRAP_WRITEV = 35,
	/* (fd, buffer, size, offset) */
	KGMP_TRAP_PREAD = 36,
	KGMP_TRAP_PWRITE = 37,
	/*
	 * (fd, buffer, size, flags, address, room). The value is the address's full
	 * size, plus KGMP_RECV_*. MSG_WAITALL is left to the caller.
	 */
	KGMP_TRAP_RECVFROM = 38,
	/* (fd, buffer, size, flags, address, address size) */
	KGMP_TRAP_SENDTO = 39,
	/* (fd, address, room, flags). The value is the address's full size. */
	KGMP_TRAP_ACCEPT = 40,
	/* (fd, how) */
	KGMP_TRAP_SHUTDOWN = 41,
	/* (pollfds, count, timeout): a negative timeout is none. */
	KGMP_TRAP_POLL = 42,
	/* (fd) */
	KGMP_TRAP_CLOSE = 43,
	/* (fd, min): the lowest free number from @min on. */
	KGMP_TRAP_DUP = 44,
	/* (fd, to) */
	KGMP_TRAP_DUP2 = 45,
	/* (fd, offset, whence) */
	KGMP_TRAP_LSEEK = 46,
	/* (fd, data only) */
	KGMP_TRAP_FSYNC = 47,
	/*
	 * (to, from, size, offset): at the file's own position if @offset is -1.
	 * -EXDEV unless it goes from a file to a stream socket: the task must copy.
	 */
	KGMP_TRAP_SENDFILE = 48,
	/* (fd, statx): the STATX_BASIC_STATS, in a struct statx up to the end of stx_dev_minor. */
	KGMP_TRAP_FSTAT = 49,
	/*
	 * (to, from, size): moves bytes, and waits for either end, until @size have moved or
	 * the source ends, and then gives 0. Whatever the result, the value is how many moved,
	 * and the source still has the rest. An enum kgmp_source as the result says that both
	 * ends are ready, but that the task must copy the next piece.
	 */
	KGMP_TRAP_FORWARD = 50,
	/* (fd, buffer, size): reads a pipe and leaves the bytes in it. It never waits: -EAGAIN. */
	KGMP_TRAP_PIPE_PEEK = 51,
	/* (fd, size): drops up to that many bytes from a pipe. It never waits either. */
	KGMP_TRAP_PIPE_SKIP = 52,
	/*
	 * (fd, messages, count, flags, first, skip): of an array of struct kgmp_message, those from
	 * @first on. It waits only for that one, and gives how many it has moved. The value is
	 * KGMP_BATCH_*. If @skip is not 0, that many bytes of message @first have moved already,
	 * and with them its address and its control messages.
	 */
	KGMP_TRAP_RECVMMSG = 53,
	KGMP_TRAP_SENDMMSG = 54,
	/*
	 * As WRITEV, which gives -ENOMEM or -EMSGSIZE where this gives -EREMOTE. Its caller must
	 * have the host write the buffers in one call, and without the first @skip bytes.
	 */
	KGMP_TRAP_WRITEV_WHOLE = 55,
	/* (to, from, size, flags): as FORWARD, but it ends once any bytes have moved. */
	KGMP_TRAP_SPLICE = 56,
	/*
	 * (fd, buffer, size): puts bytes back, for the next reader of the file through any of the
	 * runtime's descriptors. -EINVAL for a stream socket, a pipe or a file with a position,
	 * whose bytes can be seen without being taken; -ENOBUFS past KGMP_UNREAD_MAX in all.
	 */
	KGMP_TRAP_UNREAD = 57,
};

#define KGMP_UNREAD_MAX (1 << 20)

/* The flags of KGMP_TRAP_SPLICE. With each, it gives -EAGAIN instead of waiting for that end. */
#define KGMP_SPLICE_SOURCE_NOWAIT (1 << 0)
#define KGMP_SPLICE_SINK_NOWAIT (1 << 1)

/* The trap reached its bound, or a message that the host must move: the socket may have more. */
#define KGMP_BATCH_BOUNDED (1 << 0)
/* The last message is on a stream, and has more to send; or, with MSG_WAITALL, room left. */
#define KGMP_BATCH_UNFINISHED (1 << 1)

/**
 * struct kgmp_message - a struct mmsghdr as tasks have it: its sizes have 32 bits
 * @name: As msg_name in struct msghdr, and so on up to @flags.
 * @name_size: See @name.
 * @pad1: Ignored, like the other padding.
 * @iovecs: See @name.
 * @nr_iovecs: See @name.
 * @pad2: See @pad1.
 * @control: See @name. Each cmsg_len in it has 32 bits too, and ignored padding after them.
 * @control_size: See @name.
 * @pad3: See @pad1.
 * @flags: See @name.
 * @pad4: See @pad1.
 * @size: Out. The bytes that have moved.
 * @pad5: See @pad1.
 */
struct kgmp_message {
	__aligned_u64 name;
	__u32 name_size;
	__u32 pad1;
	__aligned_u64 iovecs;
	__u32 nr_iovecs;
	__u32 pad2;
	__aligned_u64 control;
	__u32 control_size;
	__u32 pad3;
	__u32 flags;
	__u32 pad4;
	__u32 size;
	__u32 pad5;
};

/* What KGMP_TRAP_FORWARD's source is, and so how its bytes can be seen without being lost. */
enum kgmp_source {
	KGMP_SOURCE_STREAM = 1, /* a stream socket */
	KGMP_SOURCE_MESSAGES = 2, /* any other socket */
	KGMP_SOURCE_PIPE = 3,
	KGMP_SOURCE_FILE = 4, /* one with a position */
	KGMP_SOURCE_OTHER = 5,
};

#define KGMP_RECV_ADDRESS_SIZE 0xffff
#define KGMP_RECV_STREAM (1 << 16) /* the socket has no message boundaries */
#define KGMP_RECV_TRUNCATED (1 << 17) /* the rest of the message was dropped */

#endif
