// SPDX-License-Identifier: MIT
/*
 * The threads that serve host calls, as a leader and its followers.
 *
 * One thread, the listener, waits in KGMP_IOC_REQUEST. It files each request before it lets
 * another thread listen, so an interrupt always finds its request, and then serves it itself.
 *
 * Calls of one kind can all be slow at once: name lookups, calls on one file system, and waits for
 * a lock or a peer. No kind may take every thread. So once the pool is crowded, each kind gets a
 * lane with room for a few more calls, and the rest are deferred there, in order. Lookups always
 * go by their lane. Other calls do not, since finding a call's file system takes time.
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

#define LANE_ROOM 16
#define CROWD (256 - LANE_ROOM)
#define MAX_THREADS 512
#define MAX_IDLE 8
/* A private scheduler sends calls here only while this many of its Ms are held up in others. */
#define WAITING_MS 64

TAILQ_HEAD(request_list, request);

struct lane {
	LIST_ENTRY(lane) link;
	uint64_t kind;
	int nr_requests;
	int nr_serving;
	struct request_list deferred;
};

struct request {
	struct hostcall_gate gate; /* first, so that its callback can find the rest */

	TAILQ_ENTRY(request) link;
	struct pool *pool;
	struct lane *lane; /* that it is served or deferred in, or NULL */
	bool counted; /* among those that the lane serves */
	struct request_list *list;
	struct kgmp_ioc_request ioc;
	pid_t thread;
	struct interrupt interrupt;
};

/**
 * struct pool - a runtime's threads and requests
 * @rt: The runtime.
 * @crowd: CROWD, less the Ms that can wait as well.
 * @max_idle: Threads to keep for later.
 * @lock: Guards all below.
 * @wanted: Signalled to make an idle thread listen.
 * @by_id: A tree of every request.
 * @serving: Requests that have a thread.
 * @queued: Those for which there was none.
 * @lanes: Those that have a request.
 * @nr_serving: The length of @serving.
 * @crew: The threads.
 * @nr_idle: Those that wait for @wanted.
 * @listening: There is a listener.
 * @ended: The runtime has ended.
 */
struct pool {
	struct kgmp *rt;
	int crowd;
	int max_idle;
	pthread_mutex_t lock;
	pthread_cond_t wanted;
	void *by_id;
	struct request_list serving;
	struct request_list queued;
	LIST_HEAD(, lane) lanes;
	int nr_serving;
	struct crew crew;
	int nr_idle;
	bool listening;
	bool ended;
};

static void *thread_main(void *arg);
static bool find_successor(struct pool *pool);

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

static bool lane_has_room(const struct pool *pool, const struct lane *lane)
{
	if (lane->kind == KIND_LOOKUP)
		return lane->nr_serving < MAX_LOOKUPS;
	return lane->nr_serving < LANE_ROOM || pool->nr_serving < pool->crowd;
}

/* NULL if there is no memory for a new one. */
static struct lane *lane_get(struct pool *pool, uint64_t kind)
{
	struct lane *lane;

	LIST_FOREACH(lane, &pool->lanes, link) {
		if (lane->kind == kind)
			return lane;
	}
	lane = calloc(1, sizeof(*lane));
	if (lane) {
		lane->kind = kind;
		TAILQ_INIT(&lane->deferred);
		LIST_INSERT_HEAD(&pool->lanes, lane, link);
	}
	return lane;
}

/* The request is in no list of the lane any more. */
static void lane_leave(struct request *request)
{
	struct lane *lane = request->lane;

	if (!lane)
		return;
	lane->nr_serving -= request->counted;
	request->counted = false;
	request->lane = NULL;
	if (!--lane->nr_requests) {
		LIST_REMOVE(lane, link);
		free(lane);
	}
}

static struct request *next_deferred(struct pool *pool)
{
	struct lane *lane;

	LIST_FOREACH(lane, &pool->lanes, link) {
		if (!TAILQ_EMPTY(&lane->deferred) && lane_has_room(pool, lane))
			return TAILQ_FIRST(&lane->deferred);
	}
	return NULL;
}

static bool lane_enter(struct hostcall_gate *gate, uint64_t kind)
{
	struct request *request = (struct request *)gate;
	struct pool *pool = request->pool;
	struct lane *lane;
	bool may_begin = true;

	pthread_mutex_lock(&pool->lock);
	lane_leave(request);
	lane = lane_get(pool, kind);
	if (lane) {
		may_begin = lane_has_room(pool, lane);
		request->lane = lane;
		request->counted = may_begin;
		lane->nr_requests++;
		lane->nr_serving += may_begin;
	}
	/* This thread may now be stuck for long, and have just made room in another lane. */
	if (may_begin && next_deferred(pool))
		find_successor(pool);
	pthread_mutex_unlock(&pool->lock);
	return may_begin;
}

static struct request *request_file(struct pool *pool, const struct kgmp_ioc_request *ioc)
{
	struct request *request = calloc(1, sizeof(*request));

	if (!request)
		return NULL;
	request->gate.enter = lane_enter;
	request->pool = pool;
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
	lane_leave(request);
	tdelete(request, &pool->by_id, compare_ids);
	free(request);
	return id;
}

static void request_interrupt(struct pool *pool, struct request *request)
{
	if (request->list != &pool->serving)
		reply(pool, request_free(pool, request), -EINTR);
	else if (!atomic_exchange(&request->gate.interrupted, request->ioc.id))
		interrupt_start(&request->interrupt, request->thread);
}

static void request_serve(struct pool *pool, struct request *request, pid_t self)
{
	uint64_t id;
	long result;

	request->gate.crowded = pool->nr_serving++ >= pool->crowd;
	request->thread = self;
	request_move(request, &pool->serving);
	lane_leave(request);
	pthread_mutex_unlock(&pool->lock);
	result = hostcall_serve(pool->rt, &request->ioc, &request->gate);
	pthread_mutex_lock(&pool->lock);
	pool->nr_serving--;

	if (result == HOSTCALL_DEFERRED && !request->gate.interrupted) {
		request_move(request, &request->lane->deferred);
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

static void interrupt_all(struct pool *pool, struct request_list *list)
{
	struct request *request, *next;

	for (request = TAILQ_FIRST(list); request; request = next) {
		next = TAILQ_NEXT(request, link);
		request_interrupt(pool, request);
	}
}

static void pool_end(struct pool *pool)
{
	struct lane *lane, *next;

	pool->ended = true;
	threads_end_calls(pool->rt->threads);
	pthread_cond_broadcast(&pool->wanted);
	interrupt_all(pool, &pool->serving);
	interrupt_all(pool, &pool->queued);
	for (lane = LIST_FIRST(&pool->lanes); lane; lane = next) {
		next = LIST_NEXT(lane, link);
		interrupt_all(pool, &lane->deferred);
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
		reply(pool, ioc->id, hostcall_serve(pool->rt, ioc, &(struct hostcall_gate){}));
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
		struct request *request;

		if (!pool->listening)
			return take_turn_listening(pool);
		if (!TAILQ_EMPTY(&pool->queued))
			return TAILQ_FIRST(&pool->queued);
		request = next_deferred(pool);
		if (request)
			return request;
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
		.crowd = rt->threads ? CROWD - WAITING_MS : CROWD,
		.max_idle = rt->threads ? 1 : MAX_IDLE,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wanted = PTHREAD_COND_INITIALIZER,
		.crew = CREW_INITIALIZER,
		.serving = TAILQ_HEAD_INITIALIZER(pool->serving),
		.queued = TAILQ_HEAD_INITIALIZER(pool->queued),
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
