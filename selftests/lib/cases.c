// SPDX-License-Identifier: GPL-2.0-only
/* Runs the tests that are written as tasks. */
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "case.h"
#include "cases.h"

#define CASE_PROCS_MAX 8

static int cases_run, cases_failed;

long kernel_slowdown(void)
{
	return is_kernel("debug") ? 20 : 1;
}

static void print_as_comments(char *text)
{
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		printf("# %s\n", line);
}

/* A case that did not return has passed only if it was meant to panic. */
static bool judge_ending(struct kgmp *rt, const struct test_case *test, bool timed_out)
{
	const struct test_state *state = kgmp_global(rt, "test_state");
	char *report = report_of(rt);
	bool passed = !timed_out && test->panic && strstr(report, test->panic);

	if (timed_out)
		puts("# timed out");
	else if (state->actual != state->expected)
		printf("# got %ld, expected %ld\n", state->actual, state->expected);
	if (!passed)
		print_as_comments(report);
	return passed;
}

/* Returns whether the runtime can take another case. */
static bool run_case(struct kgmp *rt, const char *program, const struct test_case *test)
{
	struct kgmp_job job = { .fn = (long)test->body };
	struct kgmp_result result;
	bool ended, returned, passed;

	if (!is_private())
		settle_procs(test->maxprocs);
	if (kgmp_submit(rt, &job, 1) != 1)
		errx(1, "%s: not accepted", test->name);
	ended = kgmp_wait(rt, &result, 1, PATIENCE) == 1;
	returned = ended && (!result.status || result.status == -ECANCELED);
	passed = returned ? !test->panic : judge_ending(rt, test, !ended);

	cases_failed += !passed;
	printf("%s %d %s.%s\n", passed ? "ok" : "not ok", ++cases_run, program, test->name);
	fflush(stdout);
	return returned;
}

static struct kgmp *load_cases(const char *program, struct kgmp_options options, unsigned int procs)
{
	struct kgmp *rt = load_on(procs, program, options);
	struct test_state *state = kgmp_global(rt, "test_state");

	state->slowdown = kernel_slowdown();
	return rt;
}

static const struct test_case *case_at(struct kgmp *rt, int index)
{
	return (const struct test_case *)kgmp_global(rt, "cases") + index;
}

/* A private scheduler gets its number of Ps at the load, so each number has its own runtime. */
void run_cases(const char *program, struct kgmp_options options)
{
	struct kgmp *runtimes[CASE_PROCS_MAX + 1] = { load_cases(program, options, 0) };
	const struct test_case *next = case_at(runtimes[0], 0);

	for (int i = 0; next->name; i++) {
		unsigned int procs = is_private() ? next->maxprocs : 0;
		struct kgmp **rt = &runtimes[procs];

		if (procs > CASE_PROCS_MAX)
			errx(1, "%s: too many Ps", next->name);
		*rt = *rt ?: load_cases(program, options, procs);
		next = case_at(*rt, i + 1);
		if (!run_case(*rt, program, case_at(*rt, i)) && next->name) {
			kgmp_unload(*rt);
			*rt = load_cases(program, options, procs);
			next = case_at(*rt, i + 1);
		}
	}
	for (int procs = 0; procs <= CASE_PROCS_MAX; procs++)
		kgmp_unload(runtimes[procs]);
	use_procs(0);
}

int finish_cases(void)
{
	printf("1..%d\n", cases_run);
	return cases_failed > 0;
}
