/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Schedulers, their Ps and Ms, and what the scheduler's files ask of each other.
 *
 * A G is a task, and an M is a thread that runs Gs. A P is the right to run Gs, with the queues
 * that feed it. main.c defines the module's other terms; these are the scheduler's own:
 *
 *	idle, awake	An idle P has no work. An awake one is held by an M, or is starved.
 *	starved		The P is awake, and waits for an M.
 *	spinning	The M holds a P, and is looking for Gs to steal from other Ps.
 *	resident	The M that sleeps while its P is idle, and is woken first for that P.
 *	spare		A sleeping M that is no P's resident.
 *	tick		A P's timer, which fires every millisecond while an M holds the P.
 *	slice		The KGMP_SLICE_TICKS ticks after which a G is preempted.
 *	busy, ready	A runnable G is busy if it has run for a slice without waiting, else ready.
 *	runnext		A P's slot for the G that it runs next, ahead of its ring of ready Gs.
 *	mail		Gs in a P's inbox or backlog, woken from outside the P, and its due timers.
 *	call		A call that may sleep, during which the tick can take the M's P away.
 *
 * Fields are tagged with what protects them:
 *   H  only the P's holder: its M, or whoever is handing it off
 *   S  the scheduler's lock for writing; readers may do without
 *   T  the P's tick
 *   M  only the M itself
 */
#ifndef _KGMP_SCHED_SCHED_H
#define _KGMP_SCHED_SCHED_H

#include <linux/cpumask.h>
#include <linux/hrtimer.h>

#include "sched/events.h"
#include "sched/park.h"
#include "sched/ring.h"

#define KGMP_TICK_NS NSEC_PER_MSEC
#define KGMP_SLICE_TICKS 10
#define KGMP_GLOBAL_INTERVAL 61
#define KGMP_PRIORITIES 3
#define KGMP_M_SCRATCH_SIZE 4096

struct kgmp_timers {
	spinlock_t lock; /* for @queue and @alarm_at */
	struct timerqueue_head queue;
	ktime_t alarm_at;
	struct hrtimer alarm;
};

/* The ready Gs outside a P's ring, or its busy Gs: see rank.c. */
struct kgmp_tier {
	unsigned int length;
	unsigned int passed[KGMP_PRIORITIES]; /* times each was passed over since its turn */
	struct kgmp_queue queues[KGMP_PRIORITIES]; /* the highest priority first */
};

struct kgmp_ranks {
	unsigned int length;
	raw_spinlock_t lock; /* for all fields; the lengths may be read without it */
	bool let_by;
	const struct kgmp_g *unfinished; /* only compared, since it may have been stolen */
	struct kgmp_tier ready;
	struct kgmp_tier busy;
};

/* How a P runs its busy Gs: see busy.c. All fields are H. */
struct kgmp_busy {
	bool running;
	bool on_floor;
	bool floor_paid; /* set by @floor_timer */
	bool in_ring; /* the ring may hold a busy G that has yielded */
	unsigned int yields; /* in a row, since a busy G was last preempted */
	u64 began_at;
	u64 slice_ns; /* how much of its slice the G had used by @began_at */
	u64 owed_ns;
	u64 napped_ns; /* spent in consecutive naps: see let_threads_run() */
	unsigned long accounted; /* in ticks: @owed_ns is right up to here */
	unsigned long ready_slice_start; /* of the slice that a floor run interrupts */
	struct hrtimer floor_timer;
};

struct kgmp_p {
	struct kgmp_sched *sched;
	u16 id; /* the number of a possible CPU, which indexes arrays from alloc_percpu() */
	bool active; /* S: in use, as opposed to switched off */
	bool ticking; /* S to clear, H to set */
	bool preemptible; /* H: it runs a busy G, and a ready one should stop that */
	bool recruited; /* another P has more ready Gs than it can run */
	struct kgmp_m *m; /* S */
	struct kgmp_m *resident; /* S */
	u64 awake_at; /* S */
	u64 busy_ns; /* S: the time spent awake before @awake_at */

	unsigned long slice_start ____cacheline_aligned_in_smp; /* H: in @ticks */
	unsigned long shared_at; /* H: in @ticks */
	unsigned long billed; /* H: in @ticks */
	unsigned int until_global; /* H: slices before the next look at the global queue */
	bool from_global; /* H: the G that began this slice came from the global queue */
	bool timer_jumped; /* H: a timer's G has gone ahead of the ring's oldest */
	bool share_due; /* H */
	bool woke_thread; /* H: a step may have woken a thread, by I/O or a host call */
	/* H: see global.c. Only compared, since the group may have been freed. */
	const struct kgmp_group *favoured;
	u64 favoured_ns; /* H: that group's virtual time */
	atomic_long_t call; /* odd while the M is in a call, and the P can be taken */
	u64 events[KGMP_NR_EVENTS]; /* H */
	struct kgmp_g *batch[KGMP_RING_SIZE / 2]; /* H */
	struct kgmp_busy busy;

	struct hrtimer tick;
	unsigned long ticks; /* T: counts only the ticks that found the M on the CPU */
	u64 runs_at_tick; /* T */
	long call_at_tick; /* T */
	unsigned int call_ticks; /* T: ticks that the M has run in that call */
	unsigned int tick_cpu; /* T */
	unsigned int quiet_ticks; /* a hint, like @offer_next: see runq.c */
	bool offer_next;

	/* Written on other CPUs: by wakers, and the backlog by thieves. */
	struct llist_head inbox ____cacheline_aligned_in_smp;
	bool timers_due;
	spinlock_t backlog_lock; /* for @backlog, and for emptying @inbox into it */
	struct kgmp_queue backlog; /* mail that is older than the inbox's */

	/* Written by thieves. */
	struct kgmp_g *runnext ____cacheline_aligned_in_smp;
	struct kgmp_ring ring;
	struct kgmp_ranks ranks;

	struct kgmp_timers timers ____cacheline_aligned_in_smp;
};

/* Whether an M lets other threads finish before it wakes: see batch.c. All fields are M. */
struct kgmp_batch {
	bool on;
	unsigned int sleeps; /* counted towards starting to batch, or towards giving up */
	unsigned long since; /* jiffies: when the count of @sleeps, or the batching, began */
	unsigned long pause; /* jiffies to wait after batching has not paid */
	s64 credit_ns;
	u64 woke_at;
	u64 runs; /* its P's count of runs at @woke_at */
};

struct kgmp_m {
	struct kgmp_p *p; /* M: none during a call */
	bool attention; /* asks the M to return to the scheduler; mostly set by the tick */
	bool spinning; /* M, and S while it is being given a P */
	bool has_errand; /* M: a step has filled in @errand */
	bool napping; /* M: see busy.c */
	bool is_guest; /* a thread borrows it to run one G: see kgmp_private_run_here() */
	bool is_new; /* M: it has not yet told sysmon that it exists */
	bool stalled; /* S: the tick has taken its P during this call */
	bool retired; /* S: it will get no P again, and is to end */
	unsigned int ignored_ticks; /* since @attention was raised */
	struct kgmp_p *old_p; /* M: the P that it left for a call */
	long call; /* M: old_p->call, as it left it; 0 if it had no P */
	struct kgmp_group *caller; /* M: the group that a stall counts against, or NULL */
	struct kgmp_p *given; /* S: the P to wake up to */
	struct kgmp_p *beside; /* S: the P whose resident it is */
	struct kgmp_sched *sched;
	u32 id;
	struct task_struct *task;
	unsigned long spare_since; /* S: jiffies */
	struct list_head spare_link; /* S */
	struct kgmp_batch batch;
	struct rcu_head rcu;

	/* A flag that is set along with @attention, for BPF code, which cannot read that field. */
	u32 *alarm;
	unsigned long stepping; /* this and @grace_link: see grace.c */
	struct list_head grace_link;
	void *scratch; /* for the running step's own use */
	/* M: where a step describes a call for the M to make in user space; or NULL. */
	void *errand;
};

/* Where the two kinds of scheduler differ: shared.c and private.c. */
struct kgmp_sched_ops {
	/* The state in which an M, or sysmon, sleeps. */
	unsigned int sleep_state;
	/* Whether the scheduler may choose its Ms' policy: see batch.c. */
	bool batches;
	/* Whether the calling M, or sysmon, has to leave the scheduler instead of sleeping. */
	bool (*cannot_sleep)(struct kgmp_sched *sched);
	/* Called between two Gs, about once a tick. True if the M has to leave the scheduler. */
	bool (*heed_kernel)(void);
	/* The M calls the first two around a blocking call. @interrupt may come between them. */
	void (*begin_blocking)(void);
	void (*end_blocking)(struct kgmp_m *m);
	void (*interrupt)(struct kgmp_m *m);
	/* Frees an M that sysmon has retired. Without it, the M does that itself. */
	void (*reap)(struct kgmp_m *m);
	/* Called again and again by whoever waits for a group to drain. Optional. */
	void (*help_drain)(struct kgmp_sched *sched);
};

struct kgmp_global {
	unsigned int length; /* written under @lock, and read without it by every P */
	unsigned int nr_busy; /* how many of those Gs are busy; locked like @length */
	raw_spinlock_t lock ____cacheline_aligned_in_smp; /* also for groups' queues */
	struct list_head groups; /* with runnable Gs */
	u64 leading_ns; /* the greatest virtual time */
};

struct kgmp_sysmon {
	struct task_struct *task; /* while a thread is sysmon */
	bool wanted;
	bool review_due;
	bool m_expected; /* sysmon has asked for a new M, which has not come yet */
	unsigned long m_asked_at; /* jiffies */
	unsigned long review_at; /* jiffies: the first tick from then on asks for a review */
};

struct kgmp_sched {
	/* Read whenever a G becomes runnable. */
	unsigned int nr_idle; /* S: active Ps that are idle */
	unsigned int nr_active; /* S */
	atomic_t nr_spinning;

	/* Hardly ever written. */
	struct kgmp_p __percpu *ps ____cacheline_aligned_in_smp;
	const struct kgmp_sched_ops *ops;
	struct kgmp_group *only; /* the one group of a private scheduler */
	struct kgmp_event_counts __percpu *outside; /* events of callers that hold no P */
	atomic_t nr_groups;

	raw_spinlock_t lock ____cacheline_aligned_in_smp;
	struct cpumask active; /* S */
	struct cpumask awake; /* S */
	struct cpumask idle; /* S: active and not awake */
	struct cpumask starved; /* S: awake, and without an M */
	struct list_head spares; /* S: the spare Ms, latest first */
	unsigned int nr_spares; /* S */
	unsigned int nr_stalled; /* S: Ms whose P the tick has taken */

	struct xarray ms; /* by id; Ms and their task_structs are freed through RCU */
	unsigned int nr_ms; /* under the lock of @ms */
	struct kgmp_sysmon sysmon;
	struct kgmp_global global ____cacheline_aligned_in_smp;
	struct kgmp_turns turns ____cacheline_aligned_in_smp;
};

static inline struct kgmp_p *kgmp_p_at(const struct kgmp_sched *sched, unsigned int id)
{
	return per_cpu_ptr(sched->ps, id);
}

/* The number that observers see: 0 for the shared scheduler, else the id of its one group. */
static inline u32 kgmp_sched_id(const struct kgmp_sched *sched)
{
	return sched->only ? sched->only->id : 0;
}

static inline struct kgmp_group_local *kgmp_group_on(struct kgmp_group *group,
						     const struct kgmp_p *p)
{
	return per_cpu_ptr(group->local, p->id);
}

static inline bool kgmp_m_wanted(const struct kgmp_m *m)
{
	return READ_ONCE(m->attention) || need_resched();
}

static inline void kgmp_m_raise(struct kgmp_m *m)
{
	WRITE_ONCE(m->attention, true);
}

/* Calls the M back to the scheduler, and ends the step that it is in. Under RCU, on any CPU. */
static inline void kgmp_m_interrupt_step(struct kgmp_m *m)
{
	u32 *alarm;

	kgmp_m_raise(m);
	alarm = READ_ONCE(m->alarm);
	if (alarm)
		WRITE_ONCE(*alarm, 1);
}

static inline bool kgmp_p_has_woken(const struct kgmp_p *p)
{
	return !llist_empty(&p->inbox) || kgmp_peek(p->backlog.length);
}

/* Whether a waker or a timer has left something for the P's holder. */
static inline bool kgmp_p_has_mail(const struct kgmp_p *p)
{
	/* This runs before every G, so the three tests share one branch. */
	return (unsigned long)READ_ONCE(p->inbox.first) | kgmp_peek(p->backlog.length) |
	       READ_ONCE(p->timers_due);
}

static inline bool kgmp_p_has_ready(const struct kgmp_p *p)
{
	return READ_ONCE(p->runnext) || kgmp_ring_length(&p->ring) ||
	       READ_ONCE(p->ranks.ready.length);
}

static inline bool kgmp_p_has_busy(const struct kgmp_p *p)
{
	return READ_ONCE(p->ranks.busy.length);
}

/* Whether the P has Gs that a thief would take at once, which leaves out runnext. */
static inline bool kgmp_p_has_queued(const struct kgmp_p *p)
{
	return kgmp_ring_length(&p->ring) || READ_ONCE(p->ranks.length);
}

static inline bool kgmp_p_has_runnable(const struct kgmp_p *p)
{
	return READ_ONCE(p->runnext) || kgmp_p_has_queued(p);
}

static inline bool kgmp_slice_is_over(const struct kgmp_p *p)
{
	return READ_ONCE(p->ticks) - p->slice_start >= KGMP_SLICE_TICKS;
}

static inline bool kgmp_g_is_busy(const struct kgmp_g *g)
{
	return READ_ONCE(g->used) >= KGMP_SLICE_TICKS;
}

/* batch.c */
void kgmp_batch_review(struct kgmp_batch *batch, const struct kgmp_p *p);
void kgmp_batch_sleep(struct kgmp_batch *batch);
void kgmp_batch_woke(struct kgmp_batch *batch, const struct kgmp_p *p);
void kgmp_batch_stop(struct kgmp_batch *batch);

/* busy.c */
void kgmp_busy_init(struct kgmp_p *p);
void kgmp_busy_preempt(struct kgmp_p *p);
void kgmp_busy_recruit(struct kgmp_sched *sched);
void kgmp_busy_account(struct kgmp_p *p);
bool kgmp_busy_floor_is_due(const struct kgmp_p *p);
bool kgmp_busy_may_go_on(struct kgmp_p *p, const struct kgmp_g *g);
struct kgmp_g *kgmp_busy_begin(struct kgmp_m *m, struct kgmp_p *p);
bool kgmp_busy_end(struct kgmp_p *p);
void kgmp_busy_put_stopped(struct kgmp_p *p, struct kgmp_g *g);

/* global.c */
static inline unsigned int kgmp_global_length(const struct kgmp_sched *sched)
{
	return READ_ONCE(sched->global.length);
}

void kgmp_global_init(struct kgmp_global *global);
void kgmp_global_put(struct kgmp_sched *sched, struct kgmp_queue *gs);
void kgmp_global_put_one(struct kgmp_g *g);
void kgmp_global_offer(struct kgmp_sched *sched, struct kgmp_queue *gs);
void kgmp_global_offer_one(struct kgmp_g *g);
bool kgmp_global_has_ready(struct kgmp_p *p);
struct kgmp_g *kgmp_global_take_one(struct kgmp_p *p);
struct kgmp_g *kgmp_global_take_ready(struct kgmp_p *p);
void kgmp_global_take_busy(struct kgmp_p *p);
struct kgmp_g *kgmp_global_take_batch(struct kgmp_p *p);
bool kgmp_global_remove_busy(struct kgmp_g *g);
void kgmp_global_bill(struct kgmp_p *p, struct kgmp_group *group, u64 ns);
struct kgmp_g *kgmp_global_share(struct kgmp_p *p);

/* handoff.c */
void kgmp_m_regain_p(struct kgmp_m *m);
void kgmp_g_regain_p(struct kgmp_g *g);

/* Begins a call, during which the tick may take the P. A stall counts against @caller. */
static __always_inline void kgmp_m_begin_call(struct kgmp_m *m, struct kgmp_group *caller)
{
	struct kgmp_p *p = m->p;

	m->call = 0;
	if (unlikely(!p))
		return;
	m->old_p = p;
	m->p = NULL;
	m->caller = caller;
	if (caller)
		p->woke_thread = true;
	m->call = atomic_long_read(&p->call) + 1;
	/* Pairs with the cmpxchg in kgmp_retake(), which then sees the P as it was left. */
	atomic_long_set_release(&p->call, m->call);
}

/* Ends the call. False if the M has lost its P, and must call kgmp_m_regain_p(). */
static __always_inline bool kgmp_m_end_call(struct kgmp_m *m)
{
	long call = m->call;

	if (unlikely(!call || !atomic_long_try_cmpxchg(&m->old_p->call, &call, call + 1)))
		return false;
	m->p = m->old_p;
	return true;
}

/* idle.c */
void kgmp_start_spinner(struct kgmp_sched *sched, struct kgmp_p *preferred);
void kgmp_p_kick(struct kgmp_p *p);
bool kgmp_m_start_spinning(struct kgmp_m *m);
void kgmp_m_stop_spinning(struct kgmp_m *m);
void kgmp_m_go_idle(struct kgmp_m *m);
void kgmp_m_go_spare(struct kgmp_m *m);
void kgmp_m_withdraw(struct kgmp_m *m);
struct kgmp_m *kgmp_m_retire_stale(struct kgmp_sched *sched, unsigned long idle_for, bool *more);
void kgmp_p_hand_off(struct kgmp_p *p);
struct kgmp_p *kgmp_p_take_idle(struct kgmp_m *m, struct kgmp_p *preferred);
struct kgmp_p *kgmp_p_borrow(struct kgmp_m *m);
void kgmp_p_set_active(struct kgmp_p *p, bool active);

static inline bool kgmp_spinner_needed(const struct kgmp_sched *sched)
{
	return READ_ONCE(sched->nr_idle) && !atomic_read(&sched->nr_spinning);
}

/* Any context. Call it after publishing a runnable G. */
static inline void kgmp_wake_spinner(struct kgmp_sched *sched)
{
	/* Pairs with the barrier in look_again(). */
	smp_mb();
	if (kgmp_spinner_needed(sched))
		kgmp_start_spinner(sched, NULL);
}

/* m.c */
struct kgmp_m *kgmp_m_alloc(struct kgmp_sched *sched, gfp_t gfp);
void kgmp_m_free(struct kgmp_m *m);
bool kgmp_m_may_add(const struct kgmp_sched *sched);
int kgmp_m_add(struct kgmp_m *m, gfp_t gfp);
void kgmp_m_set_thread(struct kgmp_m *m, struct task_struct *task);
void kgmp_m_remove(struct kgmp_m *m);
void kgmp_m_take_up(struct kgmp_m *m, struct kgmp_p *p);
bool kgmp_m_take_given(struct kgmp_m *m);
bool kgmp_m_await_p(struct kgmp_m *m);

/* p.c */
int kgmp_sched_init(struct kgmp_sched *sched, const struct kgmp_sched_ops *ops, gfp_t gfp);
void kgmp_sched_fini(struct kgmp_sched *sched);
void kgmp_sched_set_active(struct kgmp_sched *sched, const struct cpumask *allowed,
			   unsigned int count);

/* rank.c */
void kgmp_rank_put(struct kgmp_p *p, struct kgmp_g *g);
void kgmp_rank_put_last(struct kgmp_p *p, struct kgmp_g *g);
void kgmp_rank_put_back(struct kgmp_p *p, struct kgmp_g *g);
bool kgmp_rank_is_outranked(const struct kgmp_p *p, const struct kgmp_g *g);
struct kgmp_g *kgmp_rank_take_ready(struct kgmp_p *p);
struct kgmp_g *kgmp_rank_take_busy(struct kgmp_p *p, bool *resumes);
void kgmp_rank_take_many(struct kgmp_p *p, struct kgmp_tier *tier, bool all, struct kgmp_queue *gs);
bool kgmp_rank_remove_busy(struct kgmp_p *p, struct kgmp_g *g);

/* schedule.c */
void kgmp_execute(struct kgmp_m *m, struct kgmp_g *g);
void kgmp_schedule(struct kgmp_m *m);

/* stall.c */
void kgmp_retake(struct kgmp_p *p, struct kgmp_m *m, long call);
void kgmp_stall_end(struct kgmp_m *m);
bool kgmp_hold_back(struct kgmp_g *g);
void kgmp_release_held(struct kgmp_group *group);

/* steal.c */
struct kgmp_g *kgmp_steal(struct kgmp_p *p);
void kgmp_steal_ready(struct kgmp_p *p);

/* sysmon.c */
int kgmp_sysmon_next_chore(struct kgmp_sched *sched);
void kgmp_sysmon_wake(struct kgmp_sched *sched);
void kgmp_sysmon_ask_review(struct kgmp_sched *sched);

/* tick.c */
void kgmp_tick_init(struct kgmp_p *p);
void kgmp_tick_start(struct kgmp_p *p);

/* timer.c */
void kgmp_timers_init(struct kgmp_p *p);
void kgmp_timer_add(struct kgmp_g *g, ktime_t when);
void kgmp_timer_remove(struct kgmp_g *g);
unsigned int kgmp_timers_run(struct kgmp_p *p, struct kgmp_p *from);

#endif
