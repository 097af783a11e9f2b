// SPDX-License-Identifier: MIT
/*
 * kgmp_dial(). A numeric address takes one host call. For a host name, connections to its addresses
 * race as in RFC 8305: each gets a head start on the next, and the first to connect wins.
 */
#include <arpa/inet.h>
#include <kgmp/task.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>

#include "address.h"

#define HEAD_START_MS 250
#define SHORTEST_HEAD_START_MS 10
/* Enough that one family's addresses do not crowd out the other's. */
#define MAX_ANSWERS 128

struct race {
	struct pollfd *attempts; /* those under way, oldest first */
	unsigned char ranks[MAX_ADDRESSES]; /* the place of each one's address in the list */
	int count;
	int err; /* the error to report if all attempts fail */
	int err_rank;
};

static int make_connection(int fd, const struct sockaddr *address, socklen_t size)
{
	return connect(fd, address, size) ? -errno : 0;
}

static sa_family_t family_of(const struct kgmp_host_address *address)
{
	sa_family_t family;

	memcpy(&family, address->sockaddr, sizeof(family));
	return family;
}

/* The error to report is that of the first address that this machine could use at all. */
static void note_failure(struct race *race, int rank, int err)
{
	if (is_unusable(err))
		rank += MAX_ADDRESSES;
	if (!race->err || rank < race->err_rank) {
		race->err = err;
		race->err_rank = rank;
	}
}

/* Before a near deadline, each of the addresses that are @left gets an equal share of the time. */
static int head_start(int left)
{
	int64_t deadline = kgmp_set_deadline(KGMP_FOREVER), now = kgmp_now(), share;

	kgmp_set_deadline(deadline);
	share = deadline > now ? (deadline - now) / left / KGMP_MILLISECOND : 0;
	return (int)MAX(MIN(share, HEAD_START_MS), SHORTEST_HEAD_START_MS);
}

/* Takes an attempt out of the race, and returns its socket. */
static int withdraw(struct race *race, int index)
{
	int fd = race->attempts[index].fd;

	for (race->count--; index < race->count; index++) {
		race->attempts[index] = race->attempts[index + 1];
		race->ranks[index] = race->ranks[index + 1];
	}
	return fd;
}

static int outcome_of(const struct pollfd *attempt)
{
	socklen_t size = sizeof(int);
	int error;

	if (attempt->revents == POLLOUT)
		return 0;
	return getsockopt(attempt->fd, SOL_SOCKET, SO_ERROR, &error, &size) ? -errno : -error;
}

/*
 * Returns the socket that has connected, or -EINPROGRESS if an attempt has failed or @timeout has
 * passed. Any other error ends the race.
 */
static int await_winner(struct race *race, int timeout)
{
	while (poll(race->attempts, race->count, timeout) < 0) {
		if (errno != EINVAL || race->count == 1)
			return -errno;
		/* There are more attempts than max_select_cases, so drop the oldest. */
		close(withdraw(race, 0));
	}
	for (int i = 0; i < race->count;) {
		int err = race->attempts[i].revents ? outcome_of(&race->attempts[i]) : 1;

		if (!err)
			return withdraw(race, i);
		if (err > 0) {
			i++;
			continue;
		}
		note_failure(race, race->ranks[i], err);
		close(withdraw(race, i));
	}
	return -EINPROGRESS;
}

/* @attempts has room for one for each address. */
static int run_race(const struct kgmp_host_address *addresses, int count, struct pollfd *attempts)
{
	struct race race = { .attempts = attempts };
	int fd = -EINPROGRESS;

	for (int i = 0; i < count && fd == -EINPROGRESS; i++) {
		int started = (int)host_wait(KGMP_HOST_DIAL, addresses[i].sockaddr,
					     addresses[i].size);

		if (started < 0) {
			note_failure(&race, i, started);
			fd = kgmp_interrupted() ?: fd;
			continue;
		}
		race.ranks[race.count] = (unsigned char)i;
		attempts[race.count++] = (struct pollfd){ .fd = started, .events = POLLOUT };
		fd = await_winner(&race, i + 1 < count ? head_start(count - i) : -1);
	}
	while (fd == -EINPROGRESS && race.count)
		fd = await_winner(&race, -1);
	while (race.count)
		close(attempts[--race.count].fd);
	return fd == -EINPROGRESS ? race.err : fd;
}

/* Lets the families take turns, and otherwise keeps the resolver's order. */
static void interleave(struct kgmp_host_address *addresses, int count)
{
	for (int i = 1; i < count; i++) {
		struct kgmp_host_address chosen;
		int other = i;

		while (other < count &&
		       family_of(&addresses[other]) == family_of(&addresses[i - 1]))
			other++;
		if (other == count)
			return;
		chosen = addresses[other];
		memmove(&addresses[i + 1], &addresses[i], (other - i) * sizeof(chosen));
		addresses[i] = chosen;
	}
}

/* Not inlined: its arrays would enlarge the stack of every dial. */
static __attribute__((noinline)) int dial_name(const char *host, const char *port)
{
	struct kgmp_host_address addresses[MAX_ANSWERS];
	struct pollfd attempts[MAX_ADDRESSES];
	/* For no host, the resolver gives the loopback addresses. */
	int count = __kgmp_resolve(*host ? host : NULL, port, addresses, MAX_ANSWERS);

	if (count < 0)
		return count;
	interleave(addresses, count);
	return run_race(addresses, MIN(count, MAX_ADDRESSES), attempts);
}

/* Returns false if the host or the port is a name, which only the resolver can look up. */
static bool parse_numbers(const char *host, const char *port, struct kgmp_host_address *address)
{
	struct sockaddr_in6 v6 = { .sin6_family = AF_INET6 };
	struct sockaddr_in v4 = { .sin_family = AF_INET };

	if (*port > '9')
		return false;
	v4.sin_port = htons((uint16_t)atoi(port));
	v6.sin6_port = v4.sin_port;
	if (inet_pton(AF_INET, host, &v4.sin_addr) == 1) {
		address->size = sizeof(v4);
		memcpy(address->sockaddr, &v4, sizeof(v4));
		return true;
	}
	if (inet_pton(AF_INET6, host, &v6.sin6_addr) != 1)
		return false;
	address->size = sizeof(v6);
	memcpy(address->sockaddr, &v6, sizeof(v6));
	return true;
}

static int dial_host(const char *address)
{
	struct kgmp_host_address numbers;
	struct pollfd attempt;
	char host[MAX_HOST];
	const char *port = __kgmp_split_address(address, host);

	if (!port)
		return -EINVAL;
	if (!parse_numbers(host, port, &numbers))
		return dial_name(host, port);
	return run_race(&numbers, 1, &attempt);
}

int kgmp_dial(const char *address)
{
	int saved_errno = errno;
	int fd = is_unix(address) ? __kgmp_open_unix(address, make_connection) : dial_host(address);

	errno = saved_errno;
	return fd;
}
