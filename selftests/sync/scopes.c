// SPDX-License-Identifier: GPL-2.0-only
/* Scopes, sized channels, and locks that busy tasks hold. The cases are in tasks/. */
#include "cases.h"

int main(void)
{
	struct kgmp_options defaults = {};

	run_cases("scopes", defaults);
	run_cases("values", defaults);
	run_cases("busy_holders", defaults);
	return finish_cases();
}
