// SPDX-License-Identifier: MIT
/*
 * The threads that serve host calls, as a leader and its followers.
 *
 * One thread, the listener, waits in KGMP_IOC_REQUEST. It files each request before it lets
 * another thread listen, so an interrupt always finds its request, and then serves it itself.
 *
 * Calls that can wait for ever start only while fewer than MAX_WAITING are in service; the others
 * are deferred, in order. That keeps a reserve of threads for the calls that would end the waits.
 */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "../crew.h"
#include "../private/threads.h"
#include "hostcall.h"
#include "interrupt.h"
#include "pool.h"

#define MAX_WAITING 256
#define MAX_THREADS (MAX_WAITING + 128)
#define MAX_IDLE 8
/* A private scheduler sends calls here only while this many of its Ms are held up in others. */
#define WAITING_MS 64

TAILQ_HEAD(request_list, request);

struct request {
	TAILQ_ENTRY(request) link;
	struct request_list *list;
	struct kgmp_ioc_request ioc;
	pid_t thread;
	_Atomic uint64_t interrupted; /* its id, once it is */
	struct interrupt interrupt;
};

/**
 * struct pool - a runtime's threads and requests
 * @rt: The runtime.
 * @max_waiting: MAX_WAITING, less the Ms that can wait as well.
 * @max_idle: Threads to keep for later.
 * @lock: Guards all below.
 * @wanted: Signalled to make an idle thread listen.
 * @by_id: A tree of every request in the three lists.
 * @serving: Requests that have a thread.
 * @queued: Those for which there was none.
 * @deferred: Those that wait for @nr_serving to fall below @max_waiting.
 * @nr_serving: The length of @serving.
 * @crew: The threads.
 * @nr_idle: Those that wait for @wanted.
 * @listening: There is a listener.
 * @ended: The runtime has ended.
 */
struct pool {
	struct kgmp *rt;
	int max_waiting;
	int max_idle;
	pthread_mutex_t lock;
	pthread_cond_t wanted;
	void *by_id;
	struct request_list serving;
	struct request_list queued;
	struct request_list deferred;
	int nr_serving;
	struct crew crew;
	int nr_idle;
	bool listening;
	bool ended;
};

static void *thread_main(void *arg);

static int compare_ids(const void *a, const void *b)
{
	const struct request *left = a, *right = b;

	return (left->ioc.id > right->ioc.id) - (left->ioc.id < right->ioc.id);
}

static void reply(struct pool *pool, uint64_t id, long result)
{
	struct kgmp_ioc_reply answer = { .id = id, .result = result };

	runtime_ioctl(pool->rt, KGMP_IOC_REPLY, &answer);
}

static void request_move(struct request *request, struct request_list *list)
{
	if (request->list)
		TAILQ_REMOVE(request->list, request, link);
	request->list = list;
	if (list)
		TAILQ_INSERT_TAIL(list, request, link);
}

static struct request *request_file(struct pool *pool, const struct kgmp_ioc_request *ioc)
{
	struct request *request = calloc(1, sizeof(*request));

	if (!request)
		return NULL;
	request->ioc = *ioc;
	if (!tsearch(request, &pool->by_id, compare_ids)) {
		free(request);
		return NULL;
	}
	request_move(request, &pool->queued);
	return request;
}

/* Returns its id, for the reply. */
static uint64_t request_free(struct pool *pool, struct request *request)
{
	uint64_t id = request->ioc.id;

	interrupt_stop(&request->interrupt);
	request_move(request, NULL);
	tdelete(request, &pool->by_id, compare_ids);
	free(request);
	return id;
}

static void request_interrupt(struct pool *pool, struct request *request)
{
	if (request->list != &pool->serving)
		reply(pool, request_free(pool, request), -EINTR);
	else if (!atomic_exchange(&request->interrupted, request->ioc.id))
		interrupt_start(&request->interrupt, request->thread);
}

static void request_serve(struct pool *pool, struct request *request, pid_t self)
{
	bool crowded = pool->nr_serving++ >= pool->max_waiting;
	uint64_t id;
	long result;

	request->thread = self;
	request_move(request, &pool->serving);
	pthread_mutex_unlock(&pool->lock);
	result = hostcall_serve(pool->rt, &request->ioc, crowded, &request->interrupted);
	pthread_mutex_lock(&pool->lock);
	pool->nr_serving--;

	if (result == HOSTCALL_DEFERRED && !request->interrupted) {
		request_move(request, &pool->deferred);
		return;
	}
	id = request_free(pool, request);
	pthread_mutex_unlock(&pool->lock);
	reply(pool, id, result == HOSTCALL_DEFERRED ? -EINTR : result);
	pthread_mutex_lock(&pool->lock);
}

static int thread_start(struct pool *pool)
{
	return pool->crew.size == MAX_THREADS ? -EAGAIN :
						crew_start(&pool->crew, thread_main, pool);
}

/* Whether another thread will come to listen. */
static bool find_successor(struct pool *pool)
{
	if (!pool->nr_idle)
		return !thread_start(pool);
	pthread_cond_signal(&pool->wanted);
	return true;
}

static void pool_end(struct pool *pool)
{
	struct request_list *lists[] = { &pool->serving, &pool->queued, &pool->deferred };
	struct request *request, *next;

	pool->ended = true;
	threads_end_calls(pool->rt->threads);
	pthread_cond_broadcast(&pool->wanted);
	for (size_t i = 0; i < sizeof(lists) / sizeof(lists[0]); i++) {
		for (request = TAILQ_FIRST(lists[i]); request; request = next) {
			next = TAILQ_NEXT(request, link);
			request_interrupt(pool, request);
		}
	}
}

/* Waits for what needs the pool: an interrupt, a call that takes time, or the end. */
static long next_request(struct pool *pool, struct kgmp_ioc_request *ioc)
{
	for (;;) {
		long err = runtime_ioctl(pool->rt, KGMP_IOC_REQUEST, ioc);

		if (err == -EINTR)
			continue;
		if (err < 0 || (ioc->flags & KGMP_REQUEST_INTERRUPT) || !hostcall_is_instant(ioc))
			return err;
		reply(pool, ioc->id, hostcall_serve(pool->rt, ioc, false, NULL));
	}
}

/* Returns a request that this thread is now free to serve, or NULL to listen on. */
static struct request *listen_once(struct pool *pool)
{
	struct request heard = {}, *request, **found;
	long err;

	pthread_mutex_unlock(&pool->lock);
	err = next_request(pool, &heard.ioc);
	pthread_mutex_lock(&pool->lock);
	if (err < 0) {
		pool_end(pool);
		return NULL;
	}
	if (heard.ioc.flags & KGMP_REQUEST_ON_M) {
		threads_interrupt(pool->rt->threads, (pid_t)heard.ioc.args[0], heard.ioc.id);
		return NULL;
	}
	if (heard.ioc.flags & KGMP_REQUEST_INTERRUPT) {
		found = (struct request **)tfind(&heard, &pool->by_id, compare_ids);
		if (found)
			request_interrupt(pool, *found);
		return NULL;
	}
	request = request_file(pool, &heard.ioc);
	if (!request)
		reply(pool, heard.ioc.id, -ENOMEM);
	else if (find_successor(pool))
		return request;
	else if (pool->crew.size == 1)
		reply(pool, request_free(pool, request), -EAGAIN);
	return NULL;
}

static struct request *take_turn_listening(struct pool *pool)
{
	struct request *request = NULL;

	pool->listening = true;
	while (!request && !pool->ended)
		request = listen_once(pool);
	pool->listening = false;
	return request;
}

/* NULL when this thread is no longer needed. */
static struct request *find_work(struct pool *pool)
{
	while (!pool->ended) {
		if (!pool->listening)
			return take_turn_listening(pool);
		if (!TAILQ_EMPTY(&pool->queued))
			return TAILQ_FIRST(&pool->queued);
		if (!TAILQ_EMPTY(&pool->deferred) && pool->nr_serving < pool->max_waiting)
			return TAILQ_FIRST(&pool->deferred);
		if (pool->nr_idle == pool->max_idle)
			break;
		pool->nr_idle++;
		pthread_cond_wait(&pool->wanted, &pool->lock);
		pool->nr_idle--;
	}
	return NULL;
}

static void *thread_main(void *arg)
{
	struct pool *pool = arg;
	struct request *request;
	pid_t self = gettid();

	pthread_setname_np(pthread_self(), "kgmp-host");
	pthread_mutex_lock(&pool->lock);
	while ((request = find_work(pool)))
		request_serve(pool, request, self);
	crew_leave(&pool->crew);
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

int pool_start(struct pool **out, struct kgmp *rt)
{
	struct pool *pool;
	int err;

	pool = malloc(sizeof(*pool));
	if (!pool)
		return -ENOMEM;
	*pool = (struct pool){
		.rt = rt,
		.max_waiting = rt->threads ? MAX_WAITING - WAITING_MS : MAX_WAITING,
		.max_idle = rt->threads ? 1 : MAX_IDLE,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wanted = PTHREAD_COND_INITIALIZER,
		.crew = CREW_INITIALIZER,
		.serving = TAILQ_HEAD_INITIALIZER(pool->serving),
		.queued = TAILQ_HEAD_INITIALIZER(pool->queued),
		.deferred = TAILQ_HEAD_INITIALIZER(pool->deferred),
	};
	*out = pool;
	pthread_mutex_lock(&pool->lock);
	err = thread_start(pool);
	pthread_mutex_unlock(&pool->lock);
	return err;
}

void pool_join(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	crew_join(&pool->crew, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	signals_release_all(pool->rt);
}

void pool_free(struct pool *pool)
{
	free(pool);
}
