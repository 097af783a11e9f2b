// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdatomic.h>

#include "work.h"

#define DEFAULT_TURNS 1024

struct kgmp *load_neighbour(void)
{
	struct kgmp *rt;

	if (kgmp_load_file(&rt, image_path("work"), NULL))
		errx(1, "cannot load the neighbour");
	return rt;
}

void use_turns(unsigned int count)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", count);
	write_file("/sys/module/kgmp/parameters/max_blocking", text);
}

void reset_parameters(void)
{
	use_procs(0);
	use_turns(DEFAULT_TURNS);
}

long counter(struct kgmp *rt, const char *name)
{
	return *(atomic_long *)kgmp_global(rt, name);
}

void take_naps(struct kgmp *rt, int count)
{
	while (count--)
		run(rt, "nap", 0);
}
