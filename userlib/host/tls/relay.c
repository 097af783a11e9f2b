// SPDX-License-Identifier: MIT
/* The thread that runs all of a runtime's relays, for connections that the kernel cannot take. */
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "pump.h"

/*
 * How long to wait for a peer that accepts no data: after the task has closed its socket, and after
 * the runtime has ended.
 */
#define ORPHAN_PATIENCE_MS 60000
#define FINAL_PATIENCE_MS 5000

#define EVENTS (EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET)

struct relay {
	uint64_t cookie; /* of the task's end */
	struct pump pump;
	bool watches_wire;
};

/**
 * struct relays - the thread and its work
 * @owner: Its lock guards @by_cookie.
 * @by_cookie: A tree of the relays. Only the thread removes a relay that is running.
 * @thread: The thread.
 * @epoll: Has both sockets of each relay, and @stop.
 * @stop: An eventfd that tells the thread to finish.
 */
struct relays {
	struct tls_owner *owner;
	void *by_cookie;
	pthread_t thread;
	int epoll;
	int stop;
};

static int compare_cookies(const void *a, const void *b)
{
	const struct relay *left = a, *right = b;

	return (left->cookie > right->cookie) - (left->cookie < right->cookie);
}

static int watch(const struct relays *relays, int operation, int fd, struct relay *relay)
{
	struct epoll_event event = { .events = relay ? EVENTS : EPOLLIN | EPOLLONESHOT,
				     .data.ptr = relay };

	return epoll_ctl(relays->epoll, operation, fd, &event) ? -errno : 0;
}

static void relay_free(void *node)
{
	struct relay *relay = node;

	close(relay->pump.plain);
	close(relay->pump.session->wire.fd);
	handle_put(&relay->pump.session->handle);
	free(relay);
}

/* A close alone would leave a socket in the epoll set while any copy of it is open. */
static void relay_remove(struct relays *relays, struct relay *relay)
{
	watch(relays, EPOLL_CTL_DEL, relay->pump.plain, relay);
	watch(relays, EPOLL_CTL_DEL, relay->pump.session->wire.fd, relay);
	pthread_mutex_lock(&relays->owner->lock);
	tdelete(relay, &relays->by_cookie, compare_cookies);
	pthread_mutex_unlock(&relays->owner->lock);
	relay_free(relay);
}

/* Makes the relay run again after the others: modifying a watch reports a ready socket anew. */
static int relay_requeue(struct relays *relays, struct relay *relay)
{
	return watch(relays, EPOLL_CTL_MOD, relay->pump.plain, relay) ?:
		       watch(relays, EPOLL_CTL_MOD, relay->pump.session->wire.fd, relay);
}

static void relay_serve(struct relays *relays, struct relay *relay, uint32_t events)
{
	int wire = relay->pump.session->wire.fd;
	enum pump_state state = PUMP_DONE;

	/*
	 * The wire is added here and not in relay_add(), because the relay could otherwise end and
	 * be freed between relay_add()'s two additions.
	 */
	relay->watches_wire = relay->watches_wire || !watch(relays, EPOLL_CTL_ADD, wire, relay);
	if (events & EPOLLHUP)
		setsockopt(wire, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){ ORPHAN_PATIENCE_MS },
			   sizeof(int));
	if (relay->watches_wire)
		state = pump_run(&relay->pump);
	if (state == PUMP_DONE || (state == PUMP_READY && relay_requeue(relays, relay)))
		relay_remove(relays, relay);
}

static void wind_down(const void *node, VISIT visit, int depth)
{
	(void)depth;
	if (visit == postorder || visit == leaf)
		pump_wind_down(&(*(struct relay *const *)node)->pump);
}

static void *run_relays(void *arg)
{
	struct relays *relays = arg;
	int patience = -1;

	pthread_setname_np(pthread_self(), "kgmp-tls");
	/*
	 * Takes one event at a time, since serving it may free the relay that the next one names.
	 */
	while (patience < 0 || relays->by_cookie) {
		struct epoll_event event;
		int count = epoll_wait(relays->epoll, &event, 1, patience);

		if (count < 0 && errno == EINTR)
			continue;
		if (count <= 0)
			break;
		if (event.data.ptr) {
			relay_serve(relays, event.data.ptr, event.events);
			continue;
		}
		patience = FINAL_PATIENCE_MS;
		twalk(relays->by_cookie, wind_down);
	}
	return NULL;
}

static void relays_free(struct relays *relays)
{
	tdestroy(relays->by_cookie, relay_free);
	close(relays->epoll);
	close(relays->stop);
	free(relays);
}

static int start_thread(struct relays *relays)
{
	pthread_attr_t attributes;
	sigset_t blocked;
	int err;

	sigfillset(&blocked);
	pthread_attr_init(&attributes);
	err = pthread_attr_setsigmask_np(&attributes, &blocked) ?:
		      pthread_create(&relays->thread, &attributes, run_relays, relays);
	pthread_attr_destroy(&attributes);
	return -err;
}

static int relays_start(struct tls_owner *owner)
{
	struct relays *relays = calloc(1, sizeof(*relays));
	int err;

	if (!relays)
		return -ENOMEM;
	relays->owner = owner;
	relays->epoll = epoll_create1(EPOLL_CLOEXEC);
	relays->stop = relays->epoll < 0 ? -1 : eventfd(0, EFD_CLOEXEC);
	err = relays->stop < 0 ? -errno : watch(relays, EPOLL_CTL_ADD, relays->stop, NULL);
	err = err ?: start_thread(relays);
	if (err)
		relays_free(relays);
	else
		owner->relays = relays;
	return err;
}

/* Under the owner's lock. */
static int relay_add(struct tls_owner *owner, struct relay *relay)
{
	int err = owner->relays ? 0 : relays_start(owner);

	if (err)
		return err;
	if (!tsearch(relay, &owner->relays->by_cookie, compare_cookies))
		return -ENOMEM;
	err = watch(owner->relays, EPOLL_CTL_ADD, relay->pump.plain, relay);
	if (err)
		tdelete(relay, &owner->relays->by_cookie, compare_cookies);
	return err;
}

/*
 * Gives the task's end the wire's O_NONBLOCK and timeouts. Turns off the wire's SO_LINGER, so that
 * closing the wire cannot block the relay thread.
 */
static void inherit_waits(int fd, int wire)
{
	static const int timeouts[] = { SO_RCVTIMEO, SO_SNDTIMEO };
	struct linger linger = {};

	fcntl(fd, F_SETFL, fcntl(wire, F_GETFL) & O_NONBLOCK);
	for (int i = 0; i < 2; i++) {
		struct timeval timeout;
		socklen_t size = sizeof(timeout);

		if (!getsockopt(wire, SOL_SOCKET, timeouts[i], &timeout, &size))
			setsockopt(fd, SOL_SOCKET, timeouts[i], &timeout, size);
	}
	setsockopt(wire, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger));
}

long relay_start(struct tls_owner *owner, struct session *session, int wire)
{
	struct relay *relay = malloc(sizeof(*relay));
	int ends[2] = { -1, -1 }, err;

	if (!relay)
		return -ENOMEM;
	session->handle.refs++;
	session->wire.fd = fcntl(wire, F_DUPFD_CLOEXEC, 0);
	err = session->wire.fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ?
		      -errno :
		      0;
	*relay = (struct relay){ .cookie = socket_cookie(ends[0]),
				 .pump = { .session = session, .plain = ends[1] } };
	if (!err) {
		inherit_waits(ends[0], wire);
		pthread_mutex_lock(&owner->lock);
		err = relay_add(owner, relay);
		pthread_mutex_unlock(&owner->lock);
	}
	if (!err)
		return ends[0];
	close(ends[0]);
	relay_free(relay);
	return err;
}

int tls_wire_of(struct tls_owner *owner, int fd)
{
	struct relay key = {}, **found = NULL;
	int wire = -1;

	pthread_mutex_lock(&owner->lock);
	if (owner->relays) {
		key.cookie = socket_cookie(fd);
		found = (struct relay **)tfind(&key, &owner->relays->by_cookie, compare_cookies);
	}
	if (found)
		wire = fcntl((*found)->pump.session->wire.fd, F_DUPFD_CLOEXEC, 0);
	pthread_mutex_unlock(&owner->lock);
	return wire;
}

void tls_end_relays(struct tls_owner *owner)
{
	struct relays *relays;

	pthread_mutex_lock(&owner->lock);
	relays = owner->relays;
	owner->relays = NULL;
	pthread_mutex_unlock(&owner->lock);
	if (!relays)
		return;
	eventfd_write(relays->stop, 1);
	pthread_join(relays->thread, NULL);
	relays_free(relays);
}
