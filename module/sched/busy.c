// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ready Gs run before busy ones. A G is busy once it has run for a slice without waiting, and any
 * other runnable G is ready. A P runs a busy G only if it has no ready one, and preempts it as soon
 * as one arrives. The two sides take these steps:
 *
 *	starting a busy G		making a G ready
 *	  set p->preemptible		  publish the G
 *	  smp_mb()			  smp_mb()
 *	  a ready G? stop		  p->preemptible? end the step
 *
 * A step that is just starting has no barrier, and can miss the request to end. The next tick then
 * ends it.
 *
 * So that busy Gs do not starve, they have a minimum share of the P, the floor. For each tick that
 * ready Gs use while busy ones wait, the P owes the busy ones a quarter of a tick. It pays that in
 * a floor run, which no ready G preempts. Busy Gs thus keep a fifth of the P, in runs that are
 * short if the ready Gs' runs are.
 */
#include <kunit/visibility.h>
#include <linux/sched/clock.h>
#include <linux/sched/stat.h>

#include "compat.h"
#include "sched/step.h"

#define SLICE_NS (KGMP_SLICE_TICKS * KGMP_TICK_NS)
#define FLOOR_PART 4
/* With KASAN or lockdep, merely setting a timer would use up the short times below. */
#define STRETCH (IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_LOCKDEP) ? KGMP_SLICE_TICKS : 1)
#define MIN_FLOOR_NS (STRETCH * KGMP_TICK_NS / FLOOR_PART)
#define MAX_FLOOR_NS (SLICE_NS / FLOOR_PART)

#define NAP_NS (STRETCH * 50 * NSEC_PER_USEC)
#define MAX_NAPS_NS (2 * NSEC_PER_MSEC)

/* How long a G counts as ready after kgmp_hasten(). */
#define HASTE_TICKS 2

/* Any context. Ends the busy G's step, or the nap before it. */
void kgmp_busy_preempt(struct kgmp_p *p)
{
	struct kgmp_m *m;

	guard(rcu)();
	m = READ_ONCE(p->m);
	if (!m)
		return;
	kgmp_m_interrupt_step(m);
	/* Pairs with the barrier in set_current_state(), in nap(). */
	smp_mb();
	if (READ_ONCE(m->napping))
		wake_up_process(m->task);
}

/* Any context. Ready Gs wait and no P is idle, so asks a P that runs a busy G to steal them. */
void kgmp_busy_recruit(struct kgmp_sched *sched)
{
	unsigned int id;

	for_each_cpu_wrap(id, &sched->awake, raw_smp_processor_id()) {
		struct kgmp_p *p = kgmp_p_at(sched, id);

		if (READ_ONCE(p->preemptible) && !READ_ONCE(p->recruited)) {
			/* Pairs with the barrier in attend(). */
			smp_store_mb(p->recruited, true);
			kgmp_busy_preempt(p);
			return;
		}
	}
}

static enum hrtimer_restart end_floor(struct hrtimer *timer)
{
	struct kgmp_p *p = container_of(timer, struct kgmp_p, busy.floor_timer);

	/* Pairs with the barrier in attend(), since the M may have moved to another CPU. */
	smp_store_mb(p->busy.floor_paid, true);
	kgmp_busy_preempt(p);
	return HRTIMER_NORESTART;
}

void kgmp_busy_init(struct kgmp_p *p)
{
	raw_spin_lock_init(&p->ranks.lock);
	hrtimer_setup(&p->busy.floor_timer, end_floor, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static void owe(struct kgmp_busy *busy, u64 ready_ns)
{
	busy->owed_ns = min_t(u64, busy->owed_ns + ready_ns / FLOOR_PART, MAX_FLOOR_NS);
}

/* Adds to what the P owes its busy Gs. Called about once a tick. */
void kgmp_busy_account(struct kgmp_p *p)
{
	unsigned long ticks = READ_ONCE(p->ticks);
	struct kgmp_busy *busy = &p->busy;

	if (!busy->running && kgmp_p_has_busy(p))
		owe(busy, (u64)(ticks - busy->accounted) * KGMP_TICK_NS);
	busy->accounted = ticks;
}

bool kgmp_busy_floor_is_due(const struct kgmp_p *p)
{
	return p->busy.owed_ns >= MIN_FLOOR_NS && kgmp_p_has_busy(p);
}

static bool ready_gs_wait(struct kgmp_p *p)
{
	return kgmp_p_has_ready(p) || kgmp_p_has_mail(p) || READ_ONCE(p->recruited) ||
	       kgmp_global_has_ready(p);
}

/* Whether @g, which is running, may go on as far as the other Gs are concerned. */
bool kgmp_busy_may_go_on(struct kgmp_p *p, const struct kgmp_g *g)
{
	if (!kgmp_g_is_busy(g))
		return true;
	return p->busy.on_floor ? !READ_ONCE(p->busy.floor_paid) : !ready_gs_wait(p);
}

static void nap(struct kgmp_m *m)
{
	ktime_t length = NAP_NS;

	if (m->batch.on)
		kgmp_batch_stop(&m->batch);
	WRITE_ONCE(m->napping, true);
	set_current_state(TASK_IDLE);
	if (!READ_ONCE(m->attention))
		schedule_hrtimeout(&length, HRTIMER_MODE_REL);
	__set_current_state(TASK_RUNNING);
	WRITE_ONCE(m->napping, false);
}

/*
 * A ready G may have woken a thread, to serve its host call or to read what it wrote. If that
 * thread waits for this CPU, the kernel would let it wait behind a busy G for milliseconds. So the
 * M naps while the CPU is wanted. Returns false if it was called back to the scheduler meanwhile.
 */
static bool let_threads_run(struct kgmp_m *m, struct kgmp_p *p)
{
	struct kgmp_busy *busy = &p->busy;

	while (p->woke_thread && busy->napped_ns < MAX_NAPS_NS && !single_task_running()) {
		u64 start = local_clock(), ns;

		nap(m);
		ns = max_t(s64, local_clock() - start, 0);
		owe(busy, ns);
		/* A nap that ends with a ready G has done its job, and the next starts afresh. */
		busy->napped_ns = ready_gs_wait(p) ? 0 : busy->napped_ns + ns;
		if (READ_ONCE(m->attention))
			return false;
	}
	p->woke_thread = false;
	busy->napped_ns = 0;
	return true;
}

static bool may_begin(struct kgmp_m *m, struct kgmp_p *p)
{
	/* Pairs with the barriers in kgmp_p_kick() and kgmp_wake_spinner(). */
	smp_store_mb(p->preemptible, true);
	return !ready_gs_wait(p) && let_threads_run(m, p);
}

/* Takes the next busy G; kgmp_busy_end() must follow. After NULL, look for a ready G again. */
struct kgmp_g *kgmp_busy_begin(struct kgmp_m *m, struct kgmp_p *p)
{
	struct kgmp_busy *busy = &p->busy;
	bool on_floor = kgmp_busy_floor_is_due(p), resumes;
	struct kgmp_g *g = on_floor || may_begin(m, p) ? kgmp_rank_take_busy(p, &resumes) : NULL;

	if (!g) {
		WRITE_ONCE(p->preemptible, false);
		return NULL;
	}
	if (!resumes) {
		busy->slice_ns = 0;
		kgmp_global_take_busy(p);
	}
	busy->running = true;
	busy->on_floor = on_floor;
	busy->began_at = local_clock();
	busy->ready_slice_start = p->slice_start;
	p->slice_start = READ_ONCE(p->ticks) - busy->slice_ns / KGMP_TICK_NS;
	if (on_floor) {
		WRITE_ONCE(busy->floor_paid, false);
		hrtimer_start(&busy->floor_timer, busy->owed_ns, HRTIMER_MODE_REL_PINNED_HARD);
	}
	return g;
}

/* The G has stopped, or its P is being handed off. Returns whether some of its slice is left. */
bool kgmp_busy_end(struct kgmp_p *p)
{
	struct kgmp_busy *busy = &p->busy;
	bool slice_left = !kgmp_slice_is_over(p);
	u64 ns;

	if (!busy->running)
		return false;
	/* A floor run can fit between two ticks, so it is timed by the clock. */
	ns = max_t(s64, local_clock() - busy->began_at, 0);
	busy->slice_ns += ns;
	busy->owed_ns -= min(ns, busy->owed_ns);
	/* Otherwise ready Gs that share a slice would get a new one after each floor run. */
	if (busy->on_floor)
		p->slice_start = busy->ready_slice_start;
	busy->running = false;
	busy->on_floor = false;
	WRITE_ONCE(p->preemptible, false);
	return slice_left && busy->slice_ns < SLICE_NS;
}

static void make_ready_for_a_moment(struct kgmp_g *g)
{
	WRITE_ONCE(g->hastened, false);
	WRITE_ONCE(g->used, KGMP_SLICE_TICKS - HASTE_TICKS);
}

/* Queues a G that has been preempted. */
void kgmp_busy_put_stopped(struct kgmp_p *p, struct kgmp_g *g)
{
	bool slice_left = kgmp_busy_end(p);

	p->busy.yields = 0;
	if (READ_ONCE(g->hastened) && kgmp_g_is_busy(g))
		make_ready_for_a_moment(g);
	if (slice_left && kgmp_g_is_busy(g))
		kgmp_rank_put_back(p, g);
	else
		kgmp_runq_put(p, g);
}

static bool take_out(struct kgmp_g *g)
{
	struct kgmp_sched *sched = g->group->sched;
	unsigned int id;

	for_each_cpu_wrap(id, &sched->awake, READ_ONCE(g->proc)) {
		if (kgmp_rank_remove_busy(kgmp_p_at(sched, id), g))
			return true;
	}
	return kgmp_global_remove_busy(g);
}

void kgmp_hasten(struct kgmp_group *group, s64 id)
{
	struct kgmp_g *g;

	guard(spinlock)(&group->ids.lock);
	g = kgmp_ids_find_alive(&group->ids, id);
	if (!g || READ_ONCE(g->id) != id || !kgmp_g_is_busy(g))
		return;
	/* The flag catches a G that is running, or is on its way between two queues. */
	WRITE_ONCE(g->hastened, true);
	if (kgmp_g_state(g) == KGMP_TASK_RUNNABLE && take_out(g)) {
		make_ready_for_a_moment(g);
		kgmp_inbox_put(g);
	}
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_hasten);
