// SPDX-License-Identifier: GPL-2.0-only
/*
 * A select holds one channel's lock at a time, so any number of cases is safe, in any order.
 *
 * Each case is called an arm. The select tries its arms in random order. If none is ready, it opens
 * a wait and queues each arm. From then on a peer can complete any queued arm, and claiming the G
 * makes sure that only one does. An arm that has become ready since its try is not done on the
 * spot, since a peer may be completing another: the G competes for its own claim, and starts over
 * if it wins.
 *
 * A select that does not wait also queues its arms before it gives up, if it has several. It tried
 * them one after another, so each try could have failed although some arm was ready at every
 * moment. Only when all arms are queued and the G is unclaimed is it sure that none is ready.
 */
#include <kunit/visibility.h>
#include <linux/hrtimer.h>

#include "sync/select.h"

/* Knuth's MMIX generator, whose high bits are the good ones. Fairness needs no secrecy. */
static u32 random_below(struct kgmp_select *select, u32 bound)
{
	select->random = select->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return reciprocal_scale(select->random >> 32, bound);
}

static struct kgmp_select_arm *arm_at(struct kgmp_select *select, u32 turn)
{
	return &select->arms[select->arms[turn].order];
}

/* Shuffles as it goes: a random start alone would favour the arm after a run of idle ones. */
static bool try_arms(struct kgmp_select *select, struct kgmp_g *self)
{
	for (u32 turn = 0; turn < select->count; turn++) {
		u32 pick = turn + random_below(select, select->count - turn);
		struct kgmp_select_arm *arm;

		swap(select->arms[turn].order, select->arms[pick].order);
		arm = arm_at(select, turn);
		if (unlikely(arm->external))
			select->status = select->source->poll(self, arm->state);
		else
			select->status = kgmp_chan_try(select->chans, self, &arm->op);
		if (select->status != -EAGAIN) {
			select->chosen = arm;
			return true;
		}
	}
	return false;
}

/* Returns false at the first arm that may be ready. */
static bool watch_arms(struct kgmp_select *select, struct kgmp_g *self)
{
	for (select->watched = 0; select->watched < select->count; select->watched++) {
		struct kgmp_select_arm *arm = arm_at(select, select->watched);

		if (unlikely(arm->external))
			select->source->watch(self, arm->state);
		else if (!kgmp_chan_watch(select->chans, self, &arm->op, arm - select->arms))
			return false;
	}
	return true;
}

/* Skips the chosen arm, which its peer has taken off its queue already. */
static void unwatch_arms(struct kgmp_select *select)
{
	kgmp_keep_chan_slots();
	for (u32 turn = 0; turn < select->watched; turn++) {
		struct kgmp_select_arm *arm = arm_at(select, turn);

		if (unlikely(arm->external))
			select->source->unwatch(arm->state);
		else if (arm != select->chosen)
			__kgmp_chan_unwatch(&arm->op);
	}
}

static void end_own_wait(struct kgmp_g *self, int result)
{
	if (kgmp_claim(self, result))
		kgmp_ready(self, self);
}

/* The clock is read only by a select that has to wait. */
static ktime_t wait_until(struct kgmp_select *select)
{
	if (select->timeout <= 0 || select->timeout == KTIME_MAX)
		return KTIME_MAX;
	if (!select->until)
		select->until = ktime_add_safe(ktime_get(), select->timeout);
	return select->until;
}

static int attempt(struct kgmp_select *select, struct kgmp_g *self)
{
	bool polls = select->timeout <= 0;
	int err = kgmp_g_interrupted(self);

	if (err || try_arms(select, self))
		return err;
	if (polls && select->count < 2)
		return -ETIMEDOUT;

	/* A descriptor can become ready at any time, so its wait is no part of a deadlock. */
	kgmp_wait_open(self, select->source ? KGMP_WAIT_POLL : KGMP_WAIT_SELECT,
		       wait_until(select));
	if (!watch_arms(select, self))
		end_own_wait(self, KGMP_SELECT_RETRY);
	else if (polls)
		end_own_wait(self, -ETIME);
	return -EINPROGRESS;
}

int kgmp_select_begin(struct kgmp_select *select, struct kgmp_chan_table *chans,
		      struct kgmp_g *self, s64 timeout)
{
	select->chans = chans;
	select->timeout = timeout;
	select->until = 0;
	select->chosen = NULL;
	return attempt(select, self);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_begin);

int kgmp_select_resume(struct kgmp_select *select, struct kgmp_g *self)
{
	int result = self->wait_result;

	if (result >= 0) {
		select->chosen = &select->arms[result];
		select->status = select->chosen->op.status;
	}
	unwatch_arms(select);
	if (result == KGMP_SELECT_RETRY)
		return attempt(select, self);
	return result == -ETIME ? -ETIMEDOUT : min(result, 0);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_resume);
