// SPDX-License-Identifier: MIT
#define _GNU_SOURCE 1
#include <err.h>
#include <errno.h>
#include <kgmp/task.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "message.h"
#include "udp.h"

#define BATCH 32

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* A query and its response. Both use the peer's address, and the control message that has ours. */
struct exchange {
	union address peer;
	struct iovec query_part, response_part;
	char control[CMSG_SPACE(sizeof(struct in6_pktinfo))] __attribute__((aligned(8)));
	uint8_t query[MAX_UDP_MESSAGE], response[MAX_UDP_MESSAGE];
};

struct batch {
	struct mmsghdr queries[BATCH], responses[BATCH];
	struct exchange exchanges[BATCH];
};

/* The socket takes IPv4 too if the listener does, and tells to which address each query came. */
static int set_options(int fd, int family, int listener)
{
	socklen_t size = sizeof(int);
	int on = 1, only_v6;

	if (family == AF_INET)
		return setsockopt(fd, IPPROTO_IP, IP_PKTINFO, &on, size);
	return getsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &only_v6, &size) ||
	       setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &only_v6, size) ||
	       setsockopt(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO, &on, size);
}

int udp_open_beside(int listener)
{
	union address address = {};
	socklen_t size = sizeof(address);
	int fd;

	if (getsockname(listener, &address.any, &size))
		return -1;
	fd = socket(address.any.sa_family, SOCK_DGRAM, IPPROTO_UDP);
	if (fd >= 0 &&
	    (set_options(fd, address.any.sa_family, listener) || bind(fd, &address.any, size))) {
		close(fd);
		return -1;
	}
	return fd;
}

static void expect_query(struct msghdr *header, struct exchange *exchange)
{
	exchange->query_part = (struct iovec){ exchange->query, sizeof(exchange->query) };
	*header = (struct msghdr){
		.msg_name = &exchange->peer,
		.msg_namelen = sizeof(exchange->peer),
		.msg_iov = &exchange->query_part,
		.msg_iovlen = 1,
		.msg_control = exchange->control,
		.msg_controllen = sizeof(exchange->control),
	};
}

/*
 * A client drops a response that does not come from the address that it asked. On a machine with
 * several addresses, the kernel might choose another. So the response reuses the query's control
 * message, but without its interface: the route to the client may lead through a different one.
 */
static void leave_interface_open(struct msghdr *header)
{
	struct cmsghdr *control = CMSG_FIRSTHDR(header);
	struct in6_pktinfo *v6;

	if (!control)
		return;
	v6 = (struct in6_pktinfo *)CMSG_DATA(control);
	if (control->cmsg_level == IPPROTO_IP)
		((struct in_pktinfo *)CMSG_DATA(control))->ipi_ifindex = 0;
	else if (!IN6_IS_ADDR_LINKLOCAL(&v6->ipi6_addr))
		v6->ipi6_ifindex = 0;
}

/* Returns the number of responses. */
static int respond_to_batch(struct batch *batch, int count)
{
	int responses = 0;

	for (int i = 0; i < count; i++) {
		struct exchange *exchange = &batch->exchanges[i];
		struct mmsghdr *query = &batch->queries[i];
		size_t size = respond(exchange->query, query->msg_len, OVER_UDP,
				      exchange->response);

		if (size) {
			struct msghdr *header = &batch->responses[responses++].msg_hdr;

			exchange->response_part = (struct iovec){ exchange->response, size };
			*header = query->msg_hdr;
			header->msg_iov = &exchange->response_part;
			leave_interface_open(header);
		}
		expect_query(&query->msg_hdr, exchange);
	}
	return responses;
}

/*
 * sendmmsg() stops at a response that it cannot send, such as one to port 0. This skips that one.
 */
static void send_batch(int fd, struct mmsghdr *responses, int count)
{
	for (int done = 0; done < count;) {
		int sent = sendmmsg(fd, responses + done, count - done, 0);

		done += sent > 0 ? sent : 1;
	}
}

void udp_serve(int fd)
{
	struct batch *batch = malloc(sizeof(*batch));

	if (!batch)
		err(1, "cannot serve UDP");
	for (int i = 0; i < BATCH; i++)
		expect_query(&batch->queries[i].msg_hdr, &batch->exchanges[i]);
	for (;;) {
		int count = recvmmsg(fd, batch->queries, BATCH, MSG_WAITFORONE, NULL);

		if (count >= 0)
			send_batch(fd, batch->responses, respond_to_batch(batch, count));
		else if (errno != ENOMEM)
			err(1, "cannot receive");
	}
}
