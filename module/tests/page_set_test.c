// SPDX-License-Identifier: GPL-2.0-only
/* Sets of pages, compared with a plain bitmap that gets the same changes. */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "runtime/page_set.h"

#define ZONES 5
#define PAGES (ZONES * KGMP_ZONE_PAGES)
#define ROUNDS 3000

struct model {
	struct kgmp_page_set set;
	struct kgmp_page_zone zones[ZONES];
	DECLARE_BITMAP(outside, PAGES);
};

/*
 * Adds page @first to the set, or removes it if it is there. Does the same to the following pages
 * that are in the same state, up to @most pages in all.
 */
static void flip(struct model *model, u32 first, u32 most)
{
	bool joins = test_bit(first, model->outside);
	u32 end = min(first + most, PAGES);

	if (joins) {
		end = find_next_zero_bit(model->outside, end, first);
		bitmap_clear(model->outside, first, end - first);
	} else {
		end = find_next_bit(model->outside, end, first);
		bitmap_set(model->outside, first, end - first);
	}
	kgmp_page_set_change(&model->set, first, end - first, joins);
}

static void check(struct kunit *test, struct model *model, u32 first, u32 count)
{
	long lowest = bitmap_find_next_zero_area(model->outside, PAGES, 0, count, 0);
	bool inside = first + count <= PAGES &&
		      find_next_bit(model->outside, first + count, first) == first + count;
	u32 start, length = kgmp_page_set_last_run(&model->set, &start);

	KUNIT_ASSERT_EQ(test, kgmp_page_set_find(&model->set, count),
			lowest < PAGES ? lowest : -ENOSPC);
	KUNIT_ASSERT_EQ(test, kgmp_page_set_has(&model->set, first, count), inside);
	KUNIT_ASSERT_EQ(test, model->set.count, PAGES - bitmap_weight(model->outside, PAGES));
	KUNIT_ASSERT_EQ(test, !length, !model->set.count);
	if (!length)
		return;
	KUNIT_ASSERT_TRUE(test, kgmp_page_set_has(&model->set, start, length));
	KUNIT_ASSERT_EQ(test, find_next_zero_bit(model->outside, PAGES, start + length), PAGES);
	KUNIT_ASSERT_TRUE(test, !(start % KGMP_ZONE_PAGES) || test_bit(start - 1, model->outside));
}

static u32 any_length(struct rnd_state *dice)
{
	return 1 + prandom_u32_state(dice) % (2 << prandom_u32_state(dice) % 11);
}

static void free_set(void *set)
{
	kgmp_page_set_fini(set);
}

static void the_lowest_fit_is_found(struct kunit *test)
{
	struct model *model = kunit_kzalloc(test, sizeof(*model), GFP_KERNEL);
	struct rnd_state dice;

	KUNIT_ASSERT_NOT_NULL(test, model);
	KUNIT_ASSERT_EQ(test, kunit_add_action(test, free_set, &model->set), 0);
	KUNIT_ASSERT_EQ(test, kgmp_page_set_init(&model->set, ZONES), 0);
	while (model->set.nr_zones < ZONES) {
		model->set.zones[model->set.nr_zones] = &model->zones[model->set.nr_zones];
		model->set.nr_zones++;
	}
	prandom_seed_state(&dice, 1);
	for (int round = 0; round < ROUNDS; round++) {
		/* Random changes soon break up long runs of pages, so start afresh often. */
		if (round % 30 == 0) {
			memset(model->zones, 0, sizeof(model->zones));
			bitmap_zero(model->set.occupied, ZONES);
			model->set.count = 0;
			bitmap_fill(model->outside, PAGES);
			flip(model, round % 60 ? PAGES - 1 : 0, PAGES);
		}
		flip(model, prandom_u32_state(&dice) % PAGES, any_length(&dice));
		for (int i = 0; i < 3; i++)
			check(test, model, prandom_u32_state(&dice) % PAGES, any_length(&dice));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_lowest_fit_is_found),
	{},
};

static struct kunit_suite suite = { .name = "kgmp_page_set", .test_cases = cases };
kunit_test_suite(suite);
