// SPDX-License-Identifier: GPL-2.0-only
/* The budget counts the bytes held. Those in use are derived here, so no hot path counts them. */
#include "runtime/task.h"
#include "runtime/usage.h"

static_assert(KGMP_MEMORY_KINDS <= KGMP_MEMORY_KINDS_MAX);

/* Can be negative, since the bytes held and the spare ones are read at different times. */
static s64 in_use(struct kgmp_runtime *rt, enum kgmp_memory_kind kind, s64 held)
{
	switch (kind) {
	case KGMP_MEMORY_IDLE:
		return 0;
	case KGMP_MEMORY_TASKS:
		return held - kgmp_tasks_spare_bytes(rt);
	case KGMP_MEMORY_CHANNELS:
		return held - kgmp_chan_table_spare_bytes(&rt->sync.chans);
	case KGMP_MEMORY_SELECTS:
		return held - kgmp_select_pool_spare_bytes(&rt->sync.selects);
	case KGMP_MEMORY_DESCRIPTORS:
		return held;
	default:
		return min_t(u64, kgmp_pool_in_use(rt, kind), held);
	}
}

/* Tasks keep running, so the rows may not agree. Within each row, used <= held <= peak. */
void kgmp_usage_read(struct kgmp_runtime *rt, struct kgmp_memory_stats *stats)
{
	const struct kgmp_budget *budget = &rt->group.budget;
	struct kgmp_memory_use *total = &stats->total;

	*stats = (struct kgmp_memory_stats){ .limit = budget->limit };
	for (int kind = 0; kind < KGMP_MEMORY_KINDS; kind++) {
		struct kgmp_memory_use *use = &stats->kinds[kind];

		use->held = kgmp_budget_held(budget, kind);
		use->used = max_t(s64, in_use(rt, kind, use->held), 0);
		use->peak = max_t(u64, atomic64_read(&budget->kinds[kind].peak), use->held);
		total->used += use->used;
		total->held += use->held;
	}
	total->peak = max_t(u64, atomic64_read(&budget->total.peak), total->held);
}
