// SPDX-License-Identifier: MIT
/*
 * What ThreadSanitizer is told. The library's one lock would order all calls into kgmp, and so hide
 * races that the same tasks have in the kernel. So the lock and all that is done under it are
 * hidden from the sanitizer, which is told only of the order that the manual promises.
 */
#include "native.h"

#if __has_feature(thread_sanitizer)

#include "tsan.h"

static _Thread_local bool is_hidden;

void native_hide(bool hidden)
{
	if (hidden) {
		AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
		AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
	}
	is_hidden = hidden;
	if (!hidden) {
		AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
		AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
	}
}

static void tell(void (*what)(void *key), void *key)
{
	if (is_hidden)
		AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
	what(key);
	if (is_hidden)
		AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
}

void native_publish(void *key)
{
	tell(__tsan_release, key);
}

void native_observe(void *key)
{
	tell(__tsan_acquire, key);
}

#else

void native_hide(bool hidden)
{
	(void)hidden;
}

void native_publish(void *key)
{
	(void)key;
}

void native_observe(void *key)
{
	(void)key;
}

#endif
