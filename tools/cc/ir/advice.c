// SPDX-License-Identifier: MIT
/* What to do in place of the C library's functions that tasks cannot have. */
#include <fnmatch.h>
#include <string.h>

#include "ir.h"

static const struct {
	const char *names; /* an extended pattern */
	const char *advice;
} absent[] = {
	{ "fork|vfork|_Fork|clone|daemon|forkpty",
	  "start a thread or a task instead, or configure the program to do without processes" },
	{ "exec[lv]?([ep]|pe)|fexecve|posix_spawn*|system|popen|pclose|wait?(pid|id|3|4)",
	  "let the host program run commands, or configure the program to do without them" },
	{ "dl@(open|sym|close|error|addr|info|_iterate_phdr)",
	  "link the code into the image, call it by KGMP_IMPORT, or configure the program to do without plugins" },
	{ "@(get|set|make|swap)context", "give each context a task, and join them by a channel" },
	{ "syscall",
	  "call the C library's function for it, or let the host program make the call" },
	{ "brk|sbrk", "use malloc" },
	{ "mprotect|pkey_*", "memory has no protections, and code cannot be made at run time" },
	{ "shm@(get|at|dt|ctl|_open|_unlink)|sem_@(open|close|unlink)|sem@(get|op|ctl)",
	  "other processes share no memory with tasks: use a socket, a file, or a record lock" },
	{ "epoll_*", "give each descriptor a task that blocks, or configure the program for poll" },
	{ "sig@(wait|waitinfo|timedwait|suspend|procmask|altstack|pending)|signalfd|pause",
	  "signals go to the owner: receive them on a channel, with kgmp_notify" },
	{ "pthread_@(sigmask|kill)", "no signal goes to a thread: leave the call out" },
	{ "alarm|ualarm|setitimer|timer_create",
	  "let a thread sleep, or limit a wait with kgmp_set_deadline" },
	{ "pthread_cancel", "tell the thread to return, or interrupt its task with kgmp_cancel" },
	{ "pthread_attr_[gs]etstack|pthread_getattr_np",
	  "a stack is in pieces and grows as needed: set no address for it" },
	{ "pthread_?(attr_)[gs]etsched@(param|policy|prio)|@(pthread|sched)_[gs]etaffinity*",
	  "the scheduler places tasks: order them with kgmp_set_priority" },
	{ "backtrace*|_Unwind_*", "kgmp_panic and 'kgmp dump' print stacks" },
	{ "__@(ubsan|asan|msan|tsan|sanitizer)_*",
	  "add -fsanitize-trap=all, or use sanitizers with 'kgmp build --native'" },
};

/* Returns the way round the absent function @name, or NULL if none is known. */
const char *advice_for(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
		if (!fnmatch(format("@(%s)", absent[i].names), name, FNM_EXTMATCH))
			return absent[i].advice;
	return NULL;
}
