// SPDX-License-Identifier: MIT
/* The outermost function of every task. The compiler makes its return the task's end. */
#include <kgmp/trap.h>

/* In a program that uses threads, the thread library overrides this. */
__attribute__((weak)) void __kgmp_thread_end(void)
{
}

long __kgmp_start(long a0, long a1, long a2, long a3, long (*function)(long, long, long, long))
{
	long result;

	__kgmp_init_tls();
	result = function(a0, a1, a2, a3);
	__kgmp_thread_end();
	return result;
}
