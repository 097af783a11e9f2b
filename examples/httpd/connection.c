// SPDX-License-Identifier: MIT
/*
 * Setting a deadline costs a call into the scheduler. So a busy connection keeps a brief deadline,
 * which it seldom has to move, and simply reads and writes. Only when that deadline passes does it
 * set up the long wait, which ends at the timeout or, for an idle connection, when the server
 * drains: stops taking requests in order to exit.
 */
#include <errno.h>
#include <kgmp/task.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include "connection.h"

/* The brief deadline is a multiple of BRIEF, and lies between one and two BRIEFs ahead. */
#define BRIEF (500 * KGMP_MILLISECOND)
#define LINGER (5 * KGMP_SECOND)

static int64_t patience;
static atomic_bool is_draining;
static kgmp_chan drain; /* is closed to wake every idle connection */

bool connections_init(int64_t timeout)
{
	patience = timeout;
	drain = kgmp_chan_make(0);
	return drain > 0;
}

void connections_drain(void)
{
	atomic_store_explicit(&is_draining, true, memory_order_relaxed);
	kgmp_chan_close(drain);
}

bool connections_are_draining(void)
{
	return atomic_load_explicit(&is_draining, memory_order_relaxed);
}

static void set_deadline(struct connection *connection, int64_t when)
{
	if (when != connection->deadline)
		kgmp_set_deadline(when);
	connection->deadline = when;
}

void connection_init(struct connection *connection, int fd)
{
	connection->fd = fd;
	connection->is_secure = false;
	connection->active_at = kgmp_now();
	connection->deadline = KGMP_FOREVER;
	connection->received = 0;
}

static ssize_t read_input(struct connection *connection)
{
	ssize_t count = read(connection->fd, connection->input + connection->received,
			     sizeof(connection->input) - connection->received);

	if (count > 0)
		connection->received += count;
	return count;
}

static void wait_briefly(struct connection *connection)
{
	set_deadline(connection, (connection->active_at / BRIEF + 2) * BRIEF);
}

/*
 * Call this after a failed read. If the brief deadline was the cause, it makes the long wait.
 * Returns whether input has come.
 */
static bool outwait_idleness(struct connection *connection)
{
	struct kgmp_case cases[] = {
		{ .op = KGMP_READABLE, .fd = connection->fd },
		{ .op = KGMP_RECV, .chan = drain },
	};

	if (errno != ETIMEDOUT)
		return false;
	set_deadline(connection, connection->active_at + patience);
	/* If both cases are ready, either may be chosen, so check again for a request. */
	return kgmp_select(cases, 2, KGMP_FOREVER) == 0 || kgmp_select(cases, 1, 0) == 0;
}

bool connection_secure(struct connection *connection, kgmp_tls tls)
{
	char first;

	/* Until its first byte a client is idle, and does not hold up a drain. */
	wait_briefly(connection);
	if (recv(connection->fd, &first, 1, MSG_PEEK) < 0 && !outwait_idleness(connection))
		return false;
	set_deadline(connection, kgmp_now() + patience);
	connection->is_secure = !kgmp_tls_accept(tls, connection->fd, NULL);
	connection->active_at = kgmp_now();
	return connection->is_secure;
}

bool connection_await(struct connection *connection)
{
	ssize_t count;

	wait_briefly(connection);
	count = read_input(connection);
	if (count < 0 && outwait_idleness(connection))
		count = read_input(connection);
	return count > 0;
}

enum status connection_receive(struct connection *connection, int64_t since)
{
	ssize_t count;

	set_deadline(connection, since + patience);
	count = read_input(connection);
	if (count > 0)
		return INCOMPLETE;
	return count < 0 && errno == ETIMEDOUT ? REQUEST_TIMEOUT : BAD_REQUEST;
}

void connection_discard(struct connection *connection, size_t start, size_t size)
{
	char *gap = connection->input + start;

	connection->received -= size;
	if (connection->received > start)
		memmove(gap, gap + size, connection->received - start);
}

/* Drops @size bytes from the front of @message. Returns whether any are left. */
static bool advance(struct msghdr *message, size_t size)
{
	while (size >= message->msg_iov->iov_len) {
		size -= message->msg_iov++->iov_len;
		if (!--message->msg_iovlen)
			return false;
	}
	message->msg_iov->iov_base = (char *)message->msg_iov->iov_base + size;
	message->msg_iov->iov_len -= size;
	return true;
}

/* A slow client may take any time in all, as long as it accepts some bytes within each timeout. */
static bool send_patiently(struct connection *connection, struct msghdr *message, int flags)
{
	ssize_t sent;

	do {
		set_deadline(connection, kgmp_now() + patience);
		sent = sendmsg(connection->fd, message, flags);
	} while (sent > 0 && advance(message, sent));
	connection->active_at = kgmp_now();
	return sent > 0;
}

bool connection_send(struct connection *connection, struct iovec *parts, int count, bool more)
{
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = count };
	int flags = more ? MSG_MORE : 0;
	ssize_t sent = count == 1 && !more ?
			       write(connection->fd, parts->iov_base, parts->iov_len) :
			       sendmsg(connection->fd, &message, flags);

	if (sent < 0 && errno != ETIMEDOUT)
		return false;
	return !advance(&message, MAX(sent, 0)) || send_patiently(connection, &message, flags);
}

bool connection_send_file(struct connection *connection, int fd, off_t start, off_t size)
{
	off_t end = start + size;

	/* If the file has shrunk, sendfile() gives 0, and only a close can tell the client. */
	while (start < end) {
		set_deadline(connection, kgmp_now() + patience);
		if (sendfile(connection->fd, fd, &start, end - start) <= 0)
			return false;
	}
	connection->active_at = kgmp_now();
	return true;
}

/*
 * Reads until the client closes or goes quiet. Input that reaches a closed socket resets the
 * connection, which can destroy the last response.
 */
void connection_hang_up(struct connection *connection)
{
	int64_t end = kgmp_now() + MAX(patience, LINGER);

	set_deadline(connection, end);
	shutdown(connection->fd, SHUT_WR);
	do {
		int64_t quiet_end = kgmp_now() + LINGER;

		set_deadline(connection, MIN(quiet_end, end));
		connection->received = 0;
	} while (read_input(connection) > 0);
}
