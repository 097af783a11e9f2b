/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls that wait_in() makes. Those that write want a descriptor that is full. */
#ifndef SELFTESTS_IO_WAITS_H
#define SELFTESTS_IO_WAITS_H

enum call {
	CALL_READ,
	CALL_READV,
	CALL_RECVFROM,
	CALL_RECVMMSG,
	CALL_PREAD,
	CALL_WRITE,
	CALL_WRITEV,
	CALL_SEND,
	CALL_SENDMMSG,
	CALL_PWRITE,
	CALL_SENDFILE,
	CALL_ACCEPT,
	CALL_POLL,
	CALL_SELECT,
	CALL_FSYNC,
};

#endif
