/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages for the fuzzer's traps, sound enough to get as far as their control messages. */
#ifndef SELFTESTS_STRESS_LETTERS_H
#define SELFTESTS_STRESS_LETTERS_H

#include <kgmp/trap_io.h>
#include <sys/uio.h>

#define NR_LETTERS 4

struct letters {
	struct kgmp_message headers[NR_LETTERS];
	struct iovec parts[NR_LETTERS];
	__u32 control[NR_LETTERS][128];
	char text[2048];
};

/* From now on this process is in a network of its own, so a garbled address reaches nobody else. */
void letters_isolate(void);
/* Two UDP sockets that are connected to each other, and that ask for control messages. */
void letters_make_sockets(int fds[2]);
/* Whether a receive has left control messages in them. */
int letters_got_control(const struct letters *letters);
void letters_rewrite(struct letters *letters);

#endif
