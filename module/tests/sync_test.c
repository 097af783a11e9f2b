// SPDX-License-Identifier: GPL-2.0-only
/*
 * Channels, select and word queues, in interleavings that real Gs reach only by chance. The Gs
 * here never leave their M, so waking one queues nothing, and the test plays each part in turn.
 */
#include <kunit/test.h>

#include "sched/shared.h"
#include "sync/chan_transfer.h"
#include "sync/sync.h"

#define ACTORS 6
#define STILL_WAITING INT_MIN

struct stage {
	struct kgmp_sync sync;
	struct kgmp_group group;
	struct kgmp_m m;
	struct actor {
		struct kgmp_g g;
		struct kgmp_chan_op op;
		struct kgmp_word_waiter waiter;
	} actors[ACTORS];
};

static void actor_init(struct stage *stage, struct actor *actor)
{
	actor->g = (struct kgmp_g){
		.group = &stage->group,
		.m = &stage->m,
		.id = 1,
		.deadline = KTIME_MAX,
		.wait_result = STILL_WAITING,
	};
}

static int stage_init(struct kunit *test)
{
	struct stage *stage = kunit_kzalloc(test, sizeof(*stage), GFP_KERNEL);

	if (!stage)
		return -ENOMEM;
	test->priv = stage;
	stage->group.sched = &kgmp_shared;
	for (int i = 0; i < ACTORS; i++)
		actor_init(stage, &stage->actors[i]);
	return kgmp_sync_init(&stage->sync, &stage->group.budget, 2, 8);
}

static void stage_exit(struct kunit *test)
{
	struct stage *stage = test->priv;

	if (stage)
		kgmp_sync_fini(&stage->sync);
}

static int begin(struct stage *stage, int who, s64 chan, bool send, u64 value)
{
	struct actor *actor = &stage->actors[who];

	actor->op = (struct kgmp_chan_op){ .handle = chan, .value = value };
	return (send ? kgmp_chan_send : kgmp_chan_recv)(&stage->sync.chans, &actor->g, &actor->op);
}

static int finish(struct stage *stage, int who)
{
	return kgmp_chan_finish(&stage->actors[who].g, &stage->actors[who].op);
}

static void a_slot_that_has_used_every_handle_is_retired(struct kunit *test)
{
	struct stage *stage = test->priv;
	struct kgmp_chan_table *chans = &stage->sync.chans;
	struct kgmp_g *self = &stage->actors[0].g;
	s64 first = kgmp_chan_make(chans, 0);
	struct kgmp_chan *chan = kgmp_chan_lock(chans, first);
	s64 last = first | (S64_MAX - (KGMP_CHANS_MAX - 1) - KGMP_CHAN_HAS_RING);

	KUNIT_ASSERT_NOT_NULL(test, chan);
	chan->handle = last;
	kgmp_chan_unlock(chan);
	KUNIT_EXPECT_EQ(test, kgmp_chan_free(chans, self, last), 0);
	KUNIT_EXPECT_GT(test, kgmp_chan_make(chans, 0), 0);
	KUNIT_EXPECT_EQ(test, kgmp_chan_make(chans, 0), -EMFILE);
	KUNIT_EXPECT_EQ(test, kgmp_chan_close(chans, self, first), -EBADF);
}

static void handles_stay_stale_when_their_block_goes(struct kunit *test)
{
	struct stage *stage = test->priv;
	struct kgmp_chan_table *chans = &stage->sync.chans;
	s64 first = kgmp_chan_make(chans, 0), second;

	KUNIT_ASSERT_EQ(test, begin(stage, 0, first, false, 0), -EINPROGRESS);
	KUNIT_ASSERT_TRUE(test, kgmp_claim(&stage->actors[0].g, -ECANCELED));
	KUNIT_ASSERT_EQ(test, kgmp_chan_free(chans, &stage->actors[1].g, first), 0);
	kgmp_chan_table_shrink(chans, true);
	KUNIT_EXPECT_EQ(test, kgmp_budget_held(&stage->group.budget, KGMP_MEMORY_CHANNELS), 0);
	KUNIT_EXPECT_EQ(test, finish(stage, 0), -ECANCELED);
	KUNIT_EXPECT_EQ(test, begin(stage, 1, first, false, 0), -EBADF);

	second = kgmp_chan_make(chans, 0);
	KUNIT_EXPECT_GT(test, second, first);
	KUNIT_EXPECT_EQ(test, second % KGMP_CHANS_MAX, first % KGMP_CHANS_MAX);
	KUNIT_EXPECT_EQ(test, begin(stage, 1, first, false, 0), -EBADF);
}

static void a_value_passes_over_an_interrupted_receiver(struct kunit *test)
{
	struct stage *stage = test->priv;
	s64 chan = kgmp_chan_make(&stage->sync.chans, 0);

	KUNIT_ASSERT_EQ(test, begin(stage, 0, chan, false, 0), -EINPROGRESS);
	KUNIT_ASSERT_EQ(test, begin(stage, 1, chan, false, 0), -EINPROGRESS);
	KUNIT_ASSERT_TRUE(test, kgmp_claim(&stage->actors[0].g, -ECANCELED));
	KUNIT_EXPECT_EQ(test, begin(stage, 2, chan, true, 7), 0);
	KUNIT_EXPECT_EQ(test, finish(stage, 0), -ECANCELED);
	KUNIT_EXPECT_EQ(test, finish(stage, 1), 0);
	KUNIT_EXPECT_EQ(test, stage->actors[1].op.value, 7);
}

static void an_interrupted_sender_leaves_the_slots_next_channel_alone(struct kunit *test)
{
	struct stage *stage = test->priv;
	struct kgmp_chan_table *chans = &stage->sync.chans;
	s64 chan = kgmp_chan_make(chans, 0);

	KUNIT_ASSERT_EQ(test, begin(stage, 0, chan, true, 1), -EINPROGRESS);
	KUNIT_ASSERT_TRUE(test, kgmp_claim(&stage->actors[0].g, -ETIMEDOUT));
	KUNIT_ASSERT_EQ(test, kgmp_chan_free(chans, &stage->actors[1].g, chan), 0);
	chan = kgmp_chan_make(chans, 0);
	KUNIT_ASSERT_EQ(test, begin(stage, 1, chan, true, 2), -EINPROGRESS);
	KUNIT_EXPECT_PTR_EQ(test, stage->actors[0].op.chan, stage->actors[1].op.chan);
	KUNIT_EXPECT_EQ(test, finish(stage, 0), -ETIMEDOUT);
	KUNIT_EXPECT_EQ(test, begin(stage, 2, chan, false, 0), 0);
	KUNIT_EXPECT_EQ(test, stage->actors[2].op.value, 2);
}

/* A select case that is never ready, but sends on a channel the first time that it is polled. */
struct meddler {
	struct stage *stage;
	s64 chan;
};

static int meddler_poll(struct kgmp_g *self, void *state)
{
	struct meddler *meddler = state;

	if (meddler->chan)
		begin(meddler->stage, 1, meddler->chan, true, 7);
	meddler->chan = 0;
	return -EAGAIN;
}

static void meddler_watch(struct kgmp_g *self, void *state)
{
}

static void meddler_unwatch(void *state)
{
}

static const struct kgmp_select_source meddlers = {
	.poll = meddler_poll,
	.watch = meddler_watch,
	.unwatch = meddler_unwatch,
};

/*
 * Selects on @chan and a meddler. Returns whether the select tried @chan before the meddler sent on
 * it. The cases are tried in random order, so that happens half of the time.
 */
static bool select_beside_meddler(struct kunit *test, s64 chan, s64 timeout)
{
	struct stage *stage = test->priv;
	struct kgmp_select *select = kgmp_select_get(&stage->sync.selects, 2) ?:
					     kgmp_select_create(&stage->sync.selects, 2);
	struct kgmp_g *self = &stage->actors[0].g;
	struct meddler *meddler;
	bool missed;
	int result;

	KUNIT_ASSERT_NOT_NULL(test, select);
	kgmp_select_add_chan(select, 0, chan, false, 0, KGMP_CHAN_PLAIN);
	meddler = kgmp_select_add_external(select, 1, &meddlers);
	*meddler = (struct meddler){ .stage = stage, .chan = chan };
	result = kgmp_select_begin(select, &stage->sync.chans, self, timeout);
	missed = result == -EINPROGRESS;
	if (missed) {
		KUNIT_EXPECT_EQ(test, self->wait_result, KGMP_SELECT_RETRY);
		result = kgmp_select_resume(select, self);
	}
	KUNIT_ASSERT_EQ(test, result, 0);
	KUNIT_EXPECT_EQ(test, select->chosen->op.value, 7);
	kgmp_select_put(&stage->sync.selects, select);
	return missed;
}

static void a_select_sees_what_came_between_its_try_and_its_wait(struct kunit *test)
{
	struct stage *stage = test->priv;
	s64 chan = kgmp_chan_make(&stage->sync.chans, 1);
	int missed_polls = 0, missed_waits = 0;

	for (int i = 0; i < 64; i++) {
		missed_polls += select_beside_meddler(test, chan, 0);
		missed_waits += select_beside_meddler(test, chan, KTIME_MAX);
	}
	KUNIT_EXPECT_GT(test, missed_polls, 0);
	KUNIT_EXPECT_GT(test, missed_waits, 0);
}

static void wait_for(struct kunit *test, struct actor *actor, u64 key, bool at_front)
{
	static const u32 word = 0x12;
	struct stage *stage = test->priv;
	struct kgmp_word_wait wait = {
		.key = key,
		.word = &word,
		.mask = 0xf,
		.expected = 2,
		.interruptible = true,
		.at_front = at_front,
	};

	KUNIT_ASSERT_EQ(test, kgmp_word_begin(&stage->sync.words, &actor->g, &actor->waiter, &wait),
			-EINPROGRESS);
}

static void a_word_queue_keeps_its_order_as_waiters_come_and_go(struct kunit *test)
{
	struct stage *stage = test->priv;
	struct kgmp_word_table *words = &stage->sync.words;
	struct actor *actors = stage->actors;

	/*
	 * The queue is 4, 5, 0, 1, 2, 3. Then 4 and 1 are cancelled and leave it, and 5 times out
	 * but is still in it.
	 */
	for (int i = 0; i < 4; i++)
		wait_for(test, &actors[i], 8, false);
	wait_for(test, &actors[5], 8, true);
	wait_for(test, &actors[4], 8, true);
	for (int i = 1; i < ACTORS; i += 3) {
		kgmp_claim(&actors[i].g, -ECANCELED);
		KUNIT_EXPECT_EQ(test, kgmp_word_finish(words, &actors[i].g, &actors[i].waiter),
				-ECANCELED);
	}
	kgmp_claim(&actors[5].g, -ETIMEDOUT);

	KUNIT_EXPECT_EQ(test, kgmp_word_wake_one(words, NULL, 8), 1);
	KUNIT_EXPECT_EQ(test, actors[0].g.wait_result, 0);
	KUNIT_EXPECT_EQ(test, actors[2].g.wait_result, STILL_WAITING);
	KUNIT_EXPECT_EQ(test, kgmp_word_finish(words, &actors[5].g, &actors[5].waiter), -ETIMEDOUT);
	KUNIT_EXPECT_EQ(test, kgmp_word_wake_all(words, NULL, 8), 2);
	KUNIT_EXPECT_EQ(test, kgmp_word_wake_one(words, NULL, 8), 0);
}

/* There are more keys than buckets. */
static void keys_in_one_bucket_have_their_own_queues(struct kunit *test)
{
	enum {
		KEYS = 3000
	};
	struct stage *stage = test->priv;
	struct actor *crowd = kunit_kcalloc(test, KEYS, sizeof(*crowd), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, crowd);
	for (int key = 0; key < KEYS; key++) {
		actor_init(stage, &crowd[key]);
		wait_for(test, &crowd[key], key, false);
	}
	for (int i = 0; i < KEYS; i++) {
		int key = i * 7 % KEYS;

		KUNIT_ASSERT_EQ(test, crowd[key].g.wait_result, STILL_WAITING);
		KUNIT_ASSERT_EQ(test, kgmp_word_wake_all(&stage->sync.words, NULL, key), 1);
		KUNIT_ASSERT_EQ(test, crowd[key].g.wait_result, 0);
	}
}

static struct kunit_case sync_cases[] = {
	KUNIT_CASE(a_slot_that_has_used_every_handle_is_retired),
	KUNIT_CASE(handles_stay_stale_when_their_block_goes),
	KUNIT_CASE(a_value_passes_over_an_interrupted_receiver),
	KUNIT_CASE(an_interrupted_sender_leaves_the_slots_next_channel_alone),
	KUNIT_CASE(a_select_sees_what_came_between_its_try_and_its_wait),
	KUNIT_CASE(a_word_queue_keeps_its_order_as_waiters_come_and_go),
	KUNIT_CASE(keys_in_one_bucket_have_their_own_queues),
	{},
};

static struct kunit_suite sync_suite = {
	.name = "kgmp_sync",
	.init = stage_init,
	.exit = stage_exit,
	.test_cases = sync_cases,
};

kunit_test_suite(sync_suite);
