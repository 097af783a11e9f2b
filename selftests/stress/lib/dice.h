/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded random numbers, apart for each thread. */
#ifndef SELFTESTS_STRESS_DICE_H
#define SELFTESTS_STRESS_DICE_H

#include <linux/types.h>

void seed_dice(long seed);
/* A number below @sides. */
__u32 roll(__u32 sides);

#endif
