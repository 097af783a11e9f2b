// SPDX-License-Identifier: MIT
/* Writes what streams hold when the runtime ends. Linked with the first use of a stream. */
#include <kgmp/trap.h>

#include "exit.h"
#include "stream.h"

/* A stream with nothing to write is left alone: its lock may be held by a task parked in read. */
static __attribute__((noinline)) void flush(FILE *file, bool wait)
{
	long owner;

	if (file->lock < 0 || file->wpos == file->wbase)
		return;
	owner = stream_owner(stream_of(file));
	if (!wait && owner && owner != __kgmp_self())
		return;

	FLOCK(file);
	if (file->wpos != file->wbase)
		file->write(file, NULL, 0);
	FUNLOCK(file);
}

void __kgmp_flush_streams(bool wait)
{
	flush(stdout, wait);
	flush(stderr, wait);
	for (FILE *file = *__ofl_lock(); file; file = file->next)
		flush(file, wait);
	__ofl_unlock();
}

/* musl refers to this only to have this file linked. */
void __stdio_exit_needed(void)
{
}
