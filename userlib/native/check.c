// SPDX-License-Identifier: MIT
/* In a native build, --check=heap is AddressSanitizer. */

#ifdef KGMP_CHECK_HEAP
/* As for tasks: a fault exits with 2, a leak is no fault, and malloc() may fail. */
const char *__asan_default_options(void)
{
	return "exitcode=2:detect_leaks=0:allocator_may_return_null=1";
}
#endif
