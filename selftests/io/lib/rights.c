// SPDX-License-Identifier: GPL-2.0-only
/* Passing descriptors from the host. */
#include <err.h>
#include <string.h>
#include <sys/socket.h>

#include "rights.h"

void send_descriptors(int socket, const int *fds, int count)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(16 * sizeof(*fds))];
	} control = { .header = { CMSG_LEN(count * sizeof(*fds)), SOL_SOCKET, SCM_RIGHTS } };
	struct iovec data = { "x", 1 };
	struct msghdr msg = { .msg_iov = &data, .msg_iovlen = 1 };

	msg.msg_control = &control;
	msg.msg_controllen = CMSG_SPACE(count * sizeof(*fds));
	memcpy(CMSG_DATA(&control.header), fds, count * sizeof(*fds));
	if (sendmsg(socket, &msg, 0) != 1)
		err(1, "cannot pass descriptors");
}
