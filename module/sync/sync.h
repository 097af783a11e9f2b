/* SPDX-License-Identifier: GPL-2.0-only */
/* All that the Gs of one runtime share to wait for each other. */
#ifndef _KGMP_SYNC_SYNC_H
#define _KGMP_SYNC_SYNC_H

#include "sync/select.h"
#include "sync/word.h"

struct kgmp_sync {
	struct kgmp_word_table words;
	struct kgmp_select_pool selects;
	struct kgmp_chan_table chans;
};

/* @sync starts as zero, and needs kgmp_sync_fini() even if this fails. */
static inline int kgmp_sync_init(struct kgmp_sync *sync, struct kgmp_budget *budget, u32 max_chans,
				 u32 max_capacity)
{
	kgmp_chan_table_init(&sync->chans, budget, max_chans, max_capacity);
	return kgmp_word_table_init(&sync->words) ?: kgmp_select_pool_init(&sync->selects, budget);
}

/* No G may be left. */
static inline void kgmp_sync_fini(struct kgmp_sync *sync)
{
	kgmp_select_pool_fini(&sync->selects);
	kgmp_word_table_fini(&sync->words);
	kgmp_chan_table_fini(&sync->chans);
}

#endif
