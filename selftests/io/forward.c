// SPDX-License-Identifier: GPL-2.0-only
// test: cpus=1,2
/* kgmp_forward(), and sendfile() cut short. The cases are in tasks/. */
#include "cases.h"

int main(void)
{
	run_cases("forward", (struct kgmp_options){});
	return finish_cases();
}
