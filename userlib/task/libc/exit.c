// SPDX-License-Identifier: MIT
/* The ways in which a C program ends. Each ends the whole runtime. */
#include <assert.h>
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <stdlib.h>
#include <unistd.h>

#include "exit.h"

long __kgmp_main_task;

__attribute__((weak)) void __funcs_on_exit(void)
{
}

__attribute__((weak)) void __kgmp_flush_streams(bool wait)
{
	(void)wait;
}

void _Exit(int status)
{
	for (;;)
		__kgmp_trap(KGMP_TRAP_EXIT, status);
}

void _exit(int status)
{
	_Exit(status);
}

void exit(int status)
{
	/* A task often exits because it was cancelled, and the handlers must still do I/O. */
	kgmp_shield(1);
	__funcs_on_exit();
	__kgmp_flush_streams(true);
	_Exit(status);
}

void abort(void)
{
	kgmp_panic("the program aborted");
}

void __kgmp_assert_fail(const char *text)
{
	kgmp_panic(text);
}
