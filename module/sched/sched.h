/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Schedulers, their Ps and Ms, and what the scheduler's files ask of each other.
 *
 * A P is the right to run Gs, with the queues that feed it. An M is a thread. A P is idle,
 * or awake: held by an M, or starved, which means that it waits for one.
 *
 * Fields are tagged with what protects them:
 *   O  only the P's owner: the M that holds it, or whoever is handing it off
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
	unsigned int passed[KGMP_PRIORITIES]; /* turns that each queue has waited for its next */
	struct kgmp_queue queues[KGMP_PRIORITIES]; /* the highest priority first */
};

struct kgmp_ranks {
	unsigned int length;
	raw_spinlock_t lock; /* for all of it; the lengths may be read without */
	bool let_by;
	const struct kgmp_g *unfinished; /* only compared, for it may have been stolen */
	struct kgmp_tier ready;
	struct kgmp_tier busy;
};

/* How a P runs its busy Gs: see busy.c. All O. */
struct kgmp_busy {
	bool running;
	bool on_floor;
	bool floor_paid; /* set by @floor_timer */
	bool in_ring; /* one that yields may be there */
	unsigned int yields; /* in a row, since one of them had to be stopped */
	u64 began_at;
	u64 slice_ns; /* what the G whose turn it is had run before that */
	u64 owed_ns;
	u64 napped_ns; /* in a row, for the sake of other threads */
	unsigned long accounted; /* in ticks: @owed_ns is right up to here */
	unsigned long ready_slice_start; /* of the slice that a run on the floor interrupts */
	struct hrtimer floor_timer;
};

struct kgmp_p {
	struct kgmp_sched *sched;
	u16 id; /* the number of a possible CPU, which indexes arrays from alloc_percpu() */
	bool active; /* S: in use, as opposed to switched off */
	bool ticking; /* S to clear, O to set */
	bool preemptible; /* O: it runs a busy G, and a ready one should stop that */
	bool recruited; /* another P has more ready Gs than it can run */
	struct kgmp_m *m; /* S */
	struct kgmp_m *resident; /* S: the M that sleeps beside this P while it is idle */
	u64 awake_at; /* S */
	u64 busy_ns; /* S: up to @awake_at */

	unsigned long slice_start ____cacheline_aligned_in_smp; /* O: in @ticks */
	unsigned long shared_at; /* O: in @ticks */
	unsigned long billed; /* O: in @ticks */
	unsigned int until_global; /* O: slices before the next look at the global queue */
	bool from_global; /* O: the G that began this slice came from the global queue */
	bool timer_jumped; /* O: a timer's G has gone ahead of the ring's oldest */
	bool share_due; /* O */
	bool woke_thread; /* O: a step may have, by I/O or a host call */
	const struct kgmp_group *favoured; /* O: has the turn; only compared, for it may be gone */
	u64 favoured_ns; /* O: its virtual time */
	atomic_long_t call; /* odd while the M is in a call, and the P can be taken */
	u64 events[KGMP_NR_EVENTS]; /* O */
	struct kgmp_g *batch[KGMP_RING_SIZE / 2]; /* O */
	struct kgmp_busy busy;

	struct hrtimer tick;
	unsigned long ticks; /* T: those that found the M on the CPU */
	u64 runs_at_tick; /* T */
	long call_at_tick; /* T */
	unsigned int call_ticks; /* T: for which the M has run in that call */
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

/* Whether an M lets other threads finish before it wakes: see batch.c. All M. */
struct kgmp_batch {
	bool on;
	unsigned int sleeps; /* that count towards its start, or towards giving it up */
	unsigned long since; /* jiffies: the start of that window, or of the batching */
	unsigned long pause; /* jiffies: after the last time that it did not pay */
	s64 credit_ns;
	u64 woke_at;
	u64 runs; /* its P's count then */
};

struct kgmp_m {
	struct kgmp_p *p; /* M: none during a call */
	bool attention; /* come back to the scheduler: raised mostly by the tick */
	bool spinning; /* M, and S while it is being given a P */
	bool has_errand; /* M: a step has filled in @errand */
	bool napping; /* M: see busy.c */
	bool is_guest; /* it serves any thread that runs one G: see kgmp_private_run_here() */
	bool is_new; /* M: sysmon has yet to hear that it has come */
	bool stalled; /* S: the tick has taken its P during this call */
	bool retired; /* S: it will get no P again, and is to end */
	unsigned int ignored_ticks; /* since @attention was raised */
	struct kgmp_p *old_p; /* M: the one that it left for a call */
	long call; /* M: old_p->call, as it left it; 0 if it had no P */
	struct kgmp_group *caller; /* M: whom a stall of that call counts against, or NULL */
	struct kgmp_p *given; /* S: the P to wake up to */
	struct kgmp_p *beside; /* S: the P whose resident it is */
	struct kgmp_sched *sched;
	u32 id;
	struct task_struct *task;
	unsigned long spare_since; /* S: jiffies */
	struct list_head spare_link; /* S */
	struct kgmp_batch batch;
	struct rcu_head rcu;

	/* A step that cannot be trusted with @attention points this at a flag of its own. */
	u32 *alarm;
	unsigned long stepping; /* see grace.c, as for the next */
	struct list_head grace_link;
	void *scratch; /* for the running step's own use */
	void *errand; /* M: where to describe a call that it can make in user space; or NULL */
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
	/* Around a blocking call, on the M. Until the second, @interrupt may come. */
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
	unsigned int nr_busy; /* of those Gs; likewise */
	raw_spinlock_t lock ____cacheline_aligned_in_smp; /* for these, and groups' parts */
	struct list_head groups; /* with runnable Gs */
	u64 leading_ns; /* the greatest virtual time */
};

struct kgmp_sysmon {
	struct task_struct *task; /* while a thread is sysmon */
	bool wanted;
	bool review_due;
	bool m_expected; /* one has been asked for, and has not come yet */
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
	struct kgmp_event_counts __percpu *outside; /* of those that hold no P */
	atomic_t nr_groups;

	raw_spinlock_t lock ____cacheline_aligned_in_smp;
	struct cpumask active; /* S */
	struct cpumask awake; /* S */
	struct cpumask idle; /* S: active and not awake */
	struct cpumask starved; /* S: awake, and without an M */
	struct list_head spares; /* S: sleeping Ms with no P beside them, latest first */
	unsigned int nr_spares; /* S */
	unsigned int nr_stalled; /* S: Ms */

	struct xarray ms; /* by id; they and their threads' structs are freed through RCU */
	unsigned int nr_ms; /* under the lock of @ms */
	struct kgmp_sysmon sysmon;
	struct kgmp_global global ____cacheline_aligned_in_smp;
	struct kgmp_turns turns ____cacheline_aligned_in_smp;
};

static inline struct kgmp_p *kgmp_p_at(const struct kgmp_sched *sched, unsigned int id)
{
	return per_cpu_ptr(sched->ps, id);
}

/* Its number for observers: 0, or that of its one group. */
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

/* Under RCU, on any CPU. Ends the step that the M is in, too. */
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

/* Whether a waker or a timer has left something for the P's owner. */
static inline bool kgmp_p_has_mail(const struct kgmp_p *p)
{
	/* One branch for the three, since it is asked before every G. */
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

/* Whether it has Gs that any thief would take: those in runnext are not. */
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

/* Leaves the M's P where the tick can take it. @caller is the group to blame if it does. */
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

/* False if the M has lost that P, and must call kgmp_m_regain_p(). */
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
