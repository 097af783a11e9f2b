// SPDX-License-Identifier: GPL-2.0-only
/* The reuse of Gs and of stack segments. */
#include <linux/sizes.h>

#include "runtime/task.h"
#include "sched/gpool.h"
#include "tests/fixture.h"

#define CHAIN_LENGTH 1000

static void recycle(struct kgmp_p *p, struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);

	kgmp_gpool_put(p, g);
	atomic_inc_return(&fixture->exited);
}

static const struct kgmp_group_ops ops = { .recycle = recycle };

static void launch(struct fixture *fixture, struct kgmp_g *self, kgmp_step_fn step)
{
	struct kgmp_g *g = kgmp_gpool_get(fixture->group, self ? self->m->p : NULL);

	if (!g) {
		g = &fixture->probes[fixture->value++].g;
		WARN_ON(kgmp_group_add(fixture->group, g));
	}
	kgmp_g_start(self, g, step);
}

static int init_pooled(struct kunit *test)
{
	int err = fixture_init_one_p(test);
	struct fixture *fixture = test->priv;

	fixture->group->ops = &ops;
	kgmp_gpool_size(fixture->group, SZ_4M);
	return err;
}

static enum kgmp_next step_chain(struct kgmp_g *g)
{
	if (atomic_inc_return(&fixture_of(g)->count) < CHAIN_LENGTH)
		launch(fixture_of(g), g, step_chain);
	return KGMP_EXIT;
}

static void a_chain_lives_on_two_gs(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	launch(fixture, NULL, step_chain);
	AWAIT_EXITS(test, fixture, CHAIN_LENGTH);
	KUNIT_EXPECT_EQ(test, fixture->value, 2);
	KUNIT_EXPECT_EQ(test, events(fixture, pool_hit), CHAIN_LENGTH - 2);
	KUNIT_EXPECT_EQ(test, kgmp_cancel(fixture->group, 1), -ESRCH);
}

static enum kgmp_next step_fan_out(struct kgmp_g *g)
{
	for (int i = 0; i < 200; i++)
		launch(fixture_of(g), g, step_log);
	return KGMP_EXIT;
}

static void a_ps_pool_spills_to_the_groups(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	int spilled = 0;

	launch(fixture, NULL, step_fan_out);
	AWAIT_EXITS(test, fixture, 201);
	while (kgmp_gpool_get(fixture->group, NULL))
		spilled++;
	KUNIT_EXPECT_GE(test, spilled, 201 - 2 * fixture->group->pool_batch);
	KUNIT_EXPECT_LT(test, spilled, 201);
}

/* A stand-in for a task and its runtime, with only the parts that stacks need. */
struct stack_user {
	struct kgmp_runtime rt;
	struct kgmp_task task;
	struct kgmp_m m;
};

static void free_stacks(void *data)
{
	struct stack_user *user = data;

	kgmp_stack_trim(&user->task, NULL, 0);
	kgmp_stacks_fini(&user->rt.stacks);
	kgmp_pool_fini(&user->rt.pool);
}

static struct kgmp_task *make_stack_user(struct kunit *test, u32 room_size, u64 cap)
{
	struct stack_user *user = kunit_kzalloc(test, sizeof(*user), GFP_KERNEL);
	u32 pages = PFN_UP(room_size);

	KUNIT_ASSERT_NOT_NULL(test, user);
	KUNIT_ASSERT_EQ(test, kgmp_stacks_init(&user->rt.stacks, 512, pages), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_stacks, user), 0);
	user->rt.arena.start = SZ_4G;
	user->rt.limits.stack = cap;
	user->task.g.group = &user->rt.group;
	user->rt.group.sched = &kgmp_shared;
	user->task.g.m = &user->m;
	KUNIT_ASSERT_EQ(test, kgmp_pool_init(&user->rt.pool, pages), 0);
	KUNIT_ASSERT_EQ(test, kgmp_pool_add_zone(&user->rt.pool), 0);
	scoped_guard(spinlock, &user->rt.pool.lock)
		kgmp_pool_set_state(&user->rt, 0, pages, KGMP_PAGE_ABSENT, KGMP_PAGE_CLEAN);
	KUNIT_ASSERT_EQ(test, kgmp_stack_create(&user->task, 512), 0);
	return &user->task;
}

static void segments_double_up_to_the_cap(struct kunit *test)
{
	struct kgmp_task *task = make_stack_user(test, SZ_1M, SZ_64K);

	KUNIT_EXPECT_EQ(test, kgmp_stack_next_size(task, 5000), SZ_8K);
	KUNIT_EXPECT_EQ(test, kgmp_stack_next_size(task, 17000), 5 * SZ_4K);
	for (u32 size = SZ_1K; size < SZ_64K; size *= 2) {
		KUNIT_ASSERT_EQ(test, kgmp_stack_next_size(task, 16), size);
		KUNIT_ASSERT_EQ(test, kgmp_stack_push(task, size), 0);
	}
	KUNIT_EXPECT_EQ(test, kgmp_stack_next_size(task, 16), -EOVERFLOW);
	KUNIT_EXPECT_EQ(test, kgmp_stack_next_size(task, U64_MAX), -EOVERFLOW);
}

static void spare_segments_are_reused(struct kunit *test)
{
	struct kgmp_task *task = make_stack_user(test, SZ_8K, SZ_1M);
	struct kgmp_segment *kept;
	u32 spare;

	KUNIT_ASSERT_EQ(test, kgmp_stack_push(task, SZ_2K), 0);
	kept = task->segments;
	KUNIT_ASSERT_EQ(test, kgmp_stack_push(task, SZ_4K), 0);
	spare = task->segments->offset;
	KUNIT_EXPECT_EQ(test, kgmp_stack_push(task, SZ_4K), -ENOBUFS);

	kgmp_stack_trim(task, NULL, SZ_4G + kept->offset + 8);
	KUNIT_EXPECT_PTR_EQ(test, task->segments, kept);
	KUNIT_ASSERT_EQ(test, kgmp_stack_push(task, SZ_4K), 0);
	KUNIT_EXPECT_EQ(test, task->segments->offset, spare);
}

static void a_small_first_segment_is_traded_up(struct kunit *test)
{
	struct kgmp_task *task = make_stack_user(test, SZ_8K, SZ_1M);
	u32 small, second;

	KUNIT_ASSERT_EQ(test, kgmp_stack_create(task, 192), 0);
	small = task->first_segment;
	KUNIT_ASSERT_EQ(test, kgmp_stack_next_size(task, 16), 512);
	KUNIT_ASSERT_EQ(test, kgmp_stack_push(task, 512), 0);
	second = task->segments->offset;
	KUNIT_ASSERT_EQ(test, kgmp_stack_next_size(task, 16), SZ_1K);
	KUNIT_ASSERT_EQ(test, kgmp_stack_push(task, SZ_1K), 0);

	kgmp_stack_reset(task, NULL);
	KUNIT_EXPECT_NULL(test, task->segments);
	KUNIT_EXPECT_EQ(test, task->first_segment, second);
	KUNIT_EXPECT_EQ(test, task->first_size, 512);
	KUNIT_ASSERT_EQ(test, kgmp_stack_create(task, 128), 0);
	KUNIT_EXPECT_EQ(test, task->first_segment, small);
}

static void small_segments_merge_and_free_their_page(struct kunit *test)
{
	struct kgmp_task *task = make_stack_user(test, SZ_4K, SZ_1M);
	struct kgmp_runtime *rt = kgmp_task_runtime(task);

	for (int i = 0; i < 7; i++)
		KUNIT_ASSERT_EQ(test, kgmp_stack_push(task, 512), 0);
	KUNIT_EXPECT_EQ(test, kgmp_stack_push(task, 256), -ENOBUFS);
	kgmp_stack_trim(task, NULL, 0);
	KUNIT_EXPECT_EQ(test, kgmp_stack_push(task, SZ_2K), 0);

	kgmp_stack_trim(task, NULL, 0);
	KUNIT_EXPECT_EQ(test, rt->pool.idle.count, 0);
	kgmp_stack_destroy(task);
	KUNIT_EXPECT_EQ(test, rt->pool.idle.count, 1);
	KUNIT_EXPECT_EQ(test, kgmp_stack_push(task, SZ_4K), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_chain_lives_on_two_gs),
	KUNIT_CASE(a_ps_pool_spills_to_the_groups),
	KUNIT_CASE(segments_double_up_to_the_cap),
	KUNIT_CASE(spare_segments_are_reused),
	KUNIT_CASE(a_small_first_segment_is_traded_up),
	KUNIT_CASE(small_segments_merge_and_free_their_page),
	{},
};

SCHED_SUITE(pool, init_pooled, cases);
