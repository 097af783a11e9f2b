// SPDX-License-Identifier: GPL-2.0-only
/* What only tasks must get right about messages. like_linux.c has the rest. */
#include <kgmp/trap.h>
#include <kgmp/trap_io.h>

#include "common.h"

/* For musl's CMSG_NXTHDR(). */
#pragma GCC diagnostic ignored "-Wsign-compare"

struct letter {
	struct mmsghdr message;
	struct iovec part;
	char byte;
	long control[32];
};

static struct msghdr *prepare(struct letter *letter, size_t control_size)
{
	letter->part = (struct iovec){ &letter->byte, 1 };
	letter->message.msg_hdr = (struct msghdr){
		.msg_iov = &letter->part,
		.msg_iovlen = 1,
		.msg_control = letter->control,
		.msg_controllen = control_size,
	};
	return &letter->message.msg_hdr;
}

static struct msghdr *with_control(struct letter *letter, int level, int type, const void *data,
				   size_t size)
{
	struct cmsghdr *control = (struct cmsghdr *)letter->control;

	*control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(size),
				     .cmsg_level = level,
				     .cmsg_type = type };
	memcpy(CMSG_DATA(control), data, size);
	return prepare(letter, CMSG_SPACE(size));
}

static long trap_once(long trap, int fd, struct letter *letter)
{
	return __kgmp_trap(trap, fd, &letter->message, 1, 0, 0, 0);
}

void packet_info_needs_no_host(int family)
{
	int level = family == AF_INET ? IPPROTO_IP : IPPROTO_IPV6;
	union address address;
	int in = bound_socket(family, SOCK_DGRAM, &address),
	    out = connected_socket(SOCK_DGRAM, &address);
	struct letter letter = {};

	CHECK(!setsockopt(in, level, family == AF_INET ? IP_PKTINFO : IPV6_RECVPKTINFO, &(int){ 1 },
			  sizeof(int)));
	CHECK(write(out, "x", 1) == 1 && prepare(&letter, sizeof(letter.control)));
	CHECK(trap_once(KGMP_TRAP_RECVMMSG, in, &letter) == 1 &&
	      letter.message.msg_hdr.msg_controllen);
	CHECK(trap_once(KGMP_TRAP_SENDMMSG, out, &letter) == 1);
	with_control(&letter, SOL_SOCKET, SO_MARK, &(int){ 0 }, sizeof(int));
	CHECK(trap_once(KGMP_TRAP_SENDMMSG, out, &letter) == -EREMOTE);
	CHECK(!close(in) && !close(out));
}

/* Closes the descriptors that came, and returns their number. */
static long close_received(struct msghdr *header)
{
	long count = 0;

	for (struct cmsghdr *control = CMSG_FIRSTHDR(header); control;
	     control = CMSG_NXTHDR(header, control)) {
		const int *fds = (void *)CMSG_DATA(control);

		for (size_t i = 0; control->cmsg_type == SCM_RIGHTS &&
				   CMSG_LEN(i * sizeof(int)) < control->cmsg_len;
		     i++, count++)
			CHECK(!close(fds[i]));
	}
	return count;
}

/* How many descriptors came with the next message, as a negative number if some were dropped. */
long receive_descriptors(int fd)
{
	struct letter letter;
	struct msghdr *header = prepare(&letter, sizeof(letter.control));

	CHECK(recvmsg(fd, header, 0) == 1);
	return header->msg_flags & MSG_CTRUNC ? -1 - close_received(header) :
						close_received(header);
}

/* Leaves a socket in its own queue, beside @passenger, and no descriptor of either. */
void make_a_cycle(int passenger)
{
	union pair pair = stream_pair(AF_UNIX);
	struct letter letter = {};

	with_control(&letter, SOL_SOCKET, SCM_RIGHTS, (int[]){ pair.in, passenger },
		     2 * sizeof(int));
	CHECK(sendmsg(pair.out, &letter.message.msg_hdr, 0) == 1 && !close(passenger));
	close_pair(pair);
}

static int read_with_descriptors(int fd, long *descriptors)
{
	static char bytes[64 << 10];
	struct letter letter;
	long done = 0, count;

	do {
		struct msghdr *header = prepare(&letter, sizeof(letter.control));

		letter.part = (struct iovec){ bytes, sizeof(bytes) };
		count = recvmsg(fd, header, 0);
		CHECK(count >= 0 && !memcmp(bytes, pattern() + done, count));
		*descriptors += close_received(header);
		done += count;
	} while (count);
	return done != BIG;
}

/* It takes several calls, and its descriptor must come with just the first. */
void a_long_message(int family)
{
	union pair pair = stream_pair(family);
	struct kgmp_scope scope = {};
	struct letter letter = {};
	long descriptors = 0, sent;

	with_control(&letter, SOL_SOCKET, SCM_RIGHTS, &pair.out, sizeof(int));
	letter.part = (struct iovec){ pattern(), BIG };
	sent = sendmsg(pair.out, &letter.message.msg_hdr, MSG_DONTWAIT);
	CHECK(sent > 0 && sent < BIG && errno == EAGAIN);
	CHECK(kgmp_scope_go(&scope, read_with_descriptors, pair.in, &descriptors) > 0);
	prepare(&letter, 0);
	letter.part = (struct iovec){ pattern() + sent, BIG - sent };
	CHECK(sendmsg(pair.out, &letter.message.msg_hdr, 0) == BIG - sent &&
	      !shutdown(pair.out, SHUT_WR));
	CHECK(!kgmp_scope_wait(&scope) && descriptors == (family == AF_UNIX));
	close_pair(pair);
}

/* The error comes after a message, so it is kept for the next call. */
void an_error_within_a_batch(void)
{
	union address here, there;
	int fd = bound_socket(AF_INET, SOCK_DGRAM, &here),
	    peer = bound_socket(AF_INET, SOCK_DGRAM, &there);
	struct mmsghdr messages[2] = {};

	CHECK(!connect(fd, &there.any, sizeof(there)) && !close(peer) && write(fd, "x", 1) == 1);
	CHECK(poll(&(struct pollfd){ .fd = fd }, 1, -1) == 1);
	CHECK(__kgmp_trap(KGMP_TRAP_RECVMMSG, fd, messages, 2, 0, 1, 0) == -ECONNREFUSED);
	FAILS(ECONNREFUSED, recvmmsg(fd, messages, 2, 0, NULL));
	FAILS(EAGAIN, recvmmsg(fd, messages, 2, MSG_DONTWAIT, NULL));
	CHECK(!close(fd));
}

/* Returns how many descriptors came through. */
long garbled_control_messages(unsigned int seed, int rounds)
{
	struct letter letter;
	int *words = (int *)letter.control;
	long passed = 0;
	union pair pair;

	CHECK(!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, pair.fds));
	while (rounds--) {
		for (size_t i = 0; i < sizeof(letter.control) / (sizeof(int)); i++)
			words[i] = rand_r(&seed) % (rand_r(&seed) % 16 ? 2 : 40);
		for (int at = 0; at < 40; at += (int)CMSG_ALIGN(words[at]) / 4 ?: 4) {
			words[at] = (rand_r(&seed) % 16 ? 16 : 0) + rand_r(&seed) % 20;
			words[at + 1] = rand_r(&seed);
			words[at + 2] = rand_r(&seed) % 8 ? SOL_SOCKET : 0;
			words[at + 3] = rand_r(&seed) % 8 ? SCM_RIGHTS : SCM_CREDENTIALS;
		}
		if (sendmsg(pair.out, prepare(&letter, rand_r(&seed) % 100), 0) < 0) {
			CHECK(errno == EINVAL || errno == EBADF || errno == ESRCH);
			continue;
		}
		CHECK(recvmsg(pair.in, prepare(&letter, rand_r(&seed) % 50), 0) == 1);
		passed += close_received(&letter.message.msg_hdr);
	}
	CHECK(dup(pair.in) == pair.out + 1 && !close(pair.out + 1));
	close_pair(pair);
	return passed;
}
