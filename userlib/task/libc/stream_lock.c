// SPDX-License-Identifier: MIT
/*
 * A stream's lock, which makes each call on it atomic, and the list of open
 * streams. An eager stream is written as its lock is released: a panic can
 * come at any instruction, and leaves no chance to do it later.
 */
#include <kgmp/trap.h>

#include "stream.h"

static struct kgmp_mutex open_lock;
static FILE *open_files;

/* Returns whether the caller must unlock, which it need not if its task had the lock already. */
__attribute__((noinline)) int __lockfile(FILE *file)
{
	struct stream *stream = stream_of(file);

	if (stream_owner(stream) == __kgmp_self())
		return false;
	kgmp_lock(&stream->mutex);
	stream_set_owner(stream, __kgmp_self());
	return true;
}

__attribute__((noinline)) void __unlockfile(FILE *file)
{
	struct stream *stream = stream_of(file);

	if (stream->eager && !(file->flags & F_SVB) && file->wpos != file->wbase)
		file->write(file, NULL, 0);
	stream_set_owner(stream, 0);
	kgmp_unlock(&stream->mutex);
}

void flockfile(FILE *file)
{
	FFINALLOCK(file);
	file->lockcount++;
}

void funlockfile(FILE *file)
{
	if (!--file->lockcount && file->lock >= 0)
		__unlockfile(file);
}

FILE **__ofl_lock(void)
{
	kgmp_lock(&open_lock);
	return &open_files;
}

void __ofl_unlock(void)
{
	kgmp_unlock(&open_lock);
}
