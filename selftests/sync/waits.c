// SPDX-License-Identifier: GPL-2.0-only
/* Channels, select, locks, scopes, and what interrupts them. The cases are in tasks/. */
#include "cases.h"

int main(void)
{
	struct kgmp_options defaults = {};

	run_cases("chan", defaults);
	run_cases("select", defaults);
	run_cases("descriptors", defaults);
	run_cases("locks", defaults);
	run_cases("interrupts", defaults);
	run_cases("scopes", defaults);
	run_cases("values", defaults);
	run_cases("busy_holders", defaults);
	return finish_cases();
}
