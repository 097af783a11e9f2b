/* SPDX-License-Identifier: GPL-2.0-only */
/* Short ways to load and drive the programs in a test's tasks/. A failure here aborts the test. */
#ifndef SELFTESTS_FIXTURE_H
#define SELFTESTS_FIXTURE_H

#include <kgmp/kgmp.h>
#include <stdbool.h>
#include <unistd.h>

/* How long to wait for what must happen. */
#define PATIENCE (120 * KGMP_SECOND)

const char *image_path(const char *program);
struct kgmp *load_with(const char *program, struct kgmp_options options);
struct kgmp *load(const char *program);

/* Submits one job, and returns its id. */
#define start(rt, function, ...) \
	start_job(rt, function, (struct kgmp_job){ .args = { __VA_ARGS__ } })
long start_job(struct kgmp *rt, const char *function, struct kgmp_job job);
struct kgmp_result collect(struct kgmp *rt);
/* Runs one job and returns its value. It must be the next to end. */
#define run(rt, ...) (start(rt, __VA_ARGS__), collect_value(rt))
long collect_value(struct kgmp *rt);

/* A copy of @text in the arena, as a job's argument. */
long share(struct kgmp *rt, const char *text);
/* Waits until that many tasks wait for @reason. */
void await_waiters(struct kgmp *rt, enum kgmp_wait_reason reason, int count);
void await_blocked(struct kgmp *rt, int count);
/* What kgmp_report() prints. */
char *report_of(struct kgmp *rt);

/* "debug" is several times slower, so tests do less on it. */
bool is_kernel(const char *name);
/* Whether load() and load_with() give each runtime a private scheduler. */
bool is_private(void);
/* Makes a new directory the current one, and returns its path. */
const char *enter_scratch(void);
void write_file(const char *path, const char *text);
/* Hides the machine's resolver: from now on names come from the file @hosts alone. */
void use_hosts_file(const char *hosts);
/* The entries of a directory such as /proc/self/fd. */
int count_entries(const char *path);
/* Makes @mask this thread's effective capabilities. */
int set_capabilities(uint64_t mask);

/* Polls until @condition holds or PATIENCE is spent, and gives its last value. */
#define eventually(condition)                                                                 \
	({                                                                                    \
		bool holds;                                                                   \
		for (long ms = 0; !(holds = (condition)) && ms < PATIENCE / KGMP_MILLISECOND; \
		     ms += 10)                                                                \
			usleep(10000);                                                        \
		holds;                                                                        \
	})

#endif
