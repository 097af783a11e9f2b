// SPDX-License-Identifier: GPL-2.0-only
/* Calls of zlib, libm, glibc and the host's own functions in lib/offered.c. */
#include <kgmp/hostcall.h>
#include <kgmp/trap.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "../../lib/case.h"

/* More than the owner has threads. */
#define CROWD 600

/* NOLINTBEGIN(readability-redundant-declaration) */
KGMP_IMPORT unsigned long crc32(unsigned long crc, const void *bytes, unsigned int size);
KGMP_IMPORT int compress2(void *to, unsigned long *room, const void *from, unsigned long size,
			  int level);
KGMP_IMPORT int uncompress(void *to, unsigned long *room, const void *from, unsigned long size);
KGMP_IMPORT void *gzopen(const char *path, const char *mode);
KGMP_IMPORT int gzputs(void *file, const char *text);
KGMP_IMPORT int gzclose(void *file);
KGMP_IMPORT const char *zlibVersion(void);
KGMP_IMPORT double sin(double x);
KGMP_IMPORT typeof(pow) pow;
KGMP_IMPORT float sqrtf(float x);
KGMP_IMPORT double frexp(double x, int *exponent);
KGMP_IMPORT char *strncpy(char *to, const char *from, size_t size);
KGMP_IMPORT int snprintf(char *to, size_t size, const char *format, double x, int n);
KGMP_IMPORT time_t time(time_t *now);
/* NOLINTEND(readability-redundant-declaration) */

KGMP_IMPORT long six_integers(signed char a, unsigned short b, int c, unsigned int d, long e,
			      bool f);
KGMP_IMPORT double six_floats(double a, float b, double c, float d, double e, double f);
KGMP_IMPORT float mixed(int a, double b, const int *c, float d, long e, double f);
KGMP_IMPORT signed char as_signed_char(long value);
KGMP_IMPORT unsigned short as_unsigned_short(long value);
KGMP_IMPORT int as_int(long value);
KGMP_IMPORT bool as_bool(long value);
KGMP_IMPORT int swap_errno(int value);
KGMP_IMPORT int wait_at_gate(void);
KGMP_IMPORT void spin_until_released(void);
KGMP_IMPORT int count_arrivals(void);
KGMP_IMPORT void release(int waiters);
KGMP_IMPORT void never_called_and_never_offered(void);

static void zlib_works_on_task_memory(void)
{
	static char text[5000], packed[5000], unpacked[5000];
	unsigned long packed_size = sizeof(packed), size = sizeof(unpacked);

	CHECK_EQ(crc32(0, "123456789", 9), 0xcbf43926);
	for (int i = 0; i < LENGTH(text); i++)
		text[i] = (char)(i % 7);
	CHECK_EQ(compress2(packed, &packed_size, text, sizeof(text), 9), 0);
	CHECK(packed_size < 100);
	CHECK_EQ(uncompress(unpacked, &size, packed, packed_size), 0);
	CHECK(size == sizeof(text) && !memcmp(text, unpacked, size));
}

/* The task library's functions of these names never set errno. */
static void libm_gives_its_results_and_errno(void)
{
	double (*volatile through_pointer)(double) = sin;
	int exponent;

	errno = 0;
	CHECK(sin(1) == 0x1.aed548f090ceep-1 && sqrtf(2) == 0x1.6a09e6p+0f);
	CHECK(frexp(48, &exponent) == 0.75 && exponent == 6);
	CHECK_EQ(errno, 0);
	CHECK(isnan(sin(HUGE_VAL)) && errno == EDOM);
	CHECK(isinf(pow(10, 400)) && errno == ERANGE);
	CHECK(isnan(through_pointer(HUGE_VAL)) && errno == EDOM);
}

static void errno_goes_both_ways(void)
{
	errno = EPIPE;
	CHECK_EQ(swap_errno(EINTR), EPIPE);
	CHECK_EQ(errno, EINTR);
	CHECK(!gzopen("/no/such/file", "r") && errno == ENOENT);
}

static void every_type_crosses(void)
{
	const int three = 3;

	CHECK_EQ(six_integers(-1, 65535, -3, 4000000000, -(1L << 40), true), -(1L << 40));
	CHECK(six_floats(1, 2, 3, 4, 5, 6) == 654321);
	CHECK(mixed(1, 2, &three, 4, 5, 6) == 654321);
	CHECK_EQ(as_signed_char(0x1234fe), -2);
	CHECK_EQ(as_unsigned_short(-2), 65534);
	CHECK_EQ(as_int(0x1fffffffc), -4);
	CHECK(as_bool(0x101) && !as_bool(0x100));
}

static void the_hosts_pointers_are_handles(void)
{
	kgmp_chan c = MAKE(1);
	char text[32];

	kgmp_send(c, (long)gzopen("/dev/null", "w"));
	void *file = (void *)take(c);

	CHECK_EQ(gzputs(file, "hello"), 5);
	CHECK_EQ(gzclose(file), 0);
	kgmp_chan_free(c);
	strncpy(text, zlibVersion(), sizeof(text));
	CHECK(!strcmp(text, "the host's"));
}

static void glibc_has_variadic_and_vdso_functions(void)
{
	char text[32];

	CHECK_EQ(snprintf(text, sizeof(text), "%.2f %d", 1.5, -7), 7);
	CHECK(!strcmp(text, "1.50 -7"));
	CHECK(time(NULL) > 1000000000);
}

static int wait_in_import(void)
{
	return wait_at_gate();
}

static int spin_in_import(void)
{
	spin_until_released();
	return 0;
}

static void await_arrivals(int count)
{
	while (count_arrivals() < count)
		kgmp_sleep(KGMP_MILLISECOND);
}

static void an_import_that_computes_holds_up_no_task(void)
{
	struct kgmp_scope scope = {};

	CHILD(&scope, spin_in_import);
	await_arrivals(1);
	release(0);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
}

static void a_crowd_in_one_import_holds_up_no_other(void)
{
	struct kgmp_scope scope = {};

	for (int i = 0; i < CROWD; i++)
		CHILD(&scope, wait_in_import);
	await_arrivals(240);
	CHECK_EQ(crc32(0, "123456789", 9), 0xcbf43926);
	release(CROWD);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	release(0);
}

static void a_cancel_leaves_an_import_alone(void)
{
	struct kgmp_scope scope = {};

	CHILD(&scope, wait_in_import);
	await_arrivals(1);
	kgmp_scope_cancel(&scope);
	kgmp_sleep(20 * KGMP_MILLISECOND);
	release(1);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
}

#ifdef __KGMP__
static void only_what_was_bound_can_be_called(void)
{
	static const char name[] = "crc32";
	struct kgmp_host_import call = {};
	const void *forged[] = { NULL, name, &call, zlibVersion(), (void *)-1 };

	for (int i = 0; i < LENGTH(forged); i++)
		CHECK_EQ(__kgmp_trap(KGMP_TRAP_HOST, KGMP_HOST_IMPORT, forged[i], &call, 0),
			 -ENOENT);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_HOST, KGMP_HOST_IMPORT, name, zlibVersion(), 0), -EFAULT);
}
#endif

const struct test_case cases[] = {
	CASE(zlib_works_on_task_memory),
	CASE(libm_gives_its_results_and_errno),
	CASE(errno_goes_both_ways),
	CASE(every_type_crosses),
	CASE(the_hosts_pointers_are_handles),
	CASE(glibc_has_variadic_and_vdso_functions),
	CASE(an_import_that_computes_holds_up_no_task, .maxprocs = 1),
	CASE(a_cancel_leaves_an_import_alone),
	CASE(a_crowd_in_one_import_holds_up_no_other),
#ifdef __KGMP__
	CASE(only_what_was_bound_can_be_called),
#endif
	{},
};
