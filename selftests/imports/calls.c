// SPDX-License-Identifier: GPL-2.0-only
/* Runs tasks/calls.c with libraries, and with functions of this program's own. */
#include "cases.h"
#include "lib/offered.h"

int main(void)
{
	run_cases("calls", (struct kgmp_options){ .imports = offered_functions,
						  .libraries = offered_libraries });
	return finish_cases();
}
