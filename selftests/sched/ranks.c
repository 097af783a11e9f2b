// SPDX-License-Identifier: GPL-2.0-only
/* Ready before busy, and priorities. The cases are in tasks/ranks.c. */
#include "cases.h"

int main(void)
{
	run_cases("ranks", (struct kgmp_options){});
	return finish_cases();
}
