// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "dice.h"

static __thread unsigned short dice[3];

void seed_dice(long seed)
{
	memcpy(dice, &seed, sizeof(dice));
}

__u32 roll(__u32 sides)
{
	return (__u32)jrand48(dice) % sides;
}
