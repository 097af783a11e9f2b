// SPDX-License-Identifier: GPL-2.0-only
/* Channels, select, locks, and what interrupts them. The cases are in tasks/. */
#include "cases.h"

int main(void)
{
	struct kgmp_options defaults = {};

	run_cases("chan", defaults);
	run_cases("ring", defaults);
	run_cases("select", defaults);
	run_cases("descriptors", defaults);
	run_cases("locks", defaults);
	run_cases("interrupts", defaults);
	return finish_cases();
}
