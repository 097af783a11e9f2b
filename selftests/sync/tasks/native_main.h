/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a program of cases a native one. It runs those that need neither one P nor a panic. */
#ifndef SELFTESTS_SYNC_NATIVE_MAIN_H
#define SELFTESTS_SYNC_NATIVE_MAIN_H

#define NATIVE_CASES
#include <stdio.h>

#include "../../lib/case.h"

extern const struct test_case cases[];

static int run_body(void (*body)(void))
{
	body();
	return 0;
}

int main(void)
{
	test_state.slowdown = 20;
	for (const struct test_case *test = cases; test->name; test++) {
		struct kgmp_scope scope = {};

		if (test->maxprocs || test->panic)
			continue;
		puts(test->name);
		CHILD(&scope, run_body, test->body);
		kgmp_scope_wait(&scope);
	}
	puts("all passed");
}

#endif
