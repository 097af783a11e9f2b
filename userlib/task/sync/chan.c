// SPDX-License-Identifier: MIT
/* Channels and select, which live in the module. */
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <kgmp/trap_sync.h>
#include <stddef.h>

#define SAME_FIELD(name) \
	(offsetof(struct kgmp_case, name) == offsetof(struct kgmp_select_case, name))

_Static_assert(sizeof(struct kgmp_case) == sizeof(struct kgmp_select_case) && SAME_FIELD(op) &&
		       SAME_FIELD(fd) && SAME_FIELD(chan) && SAME_FIELD(value) &&
		       SAME_FIELD(status),
	       "the module reads a program's cases in place");
_Static_assert(KGMP_SEND == (int)KGMP_SELECT_SEND && KGMP_RECV == (int)KGMP_SELECT_RECV &&
		       KGMP_READABLE == (int)KGMP_SELECT_READABLE &&
		       KGMP_WRITABLE == (int)KGMP_SELECT_WRITABLE,
	       "the module reads a program's ops as they are");

kgmp_chan kgmp_chan_make(unsigned int capacity)
{
	return __kgmp_trap(KGMP_TRAP_CHAN_MAKE, capacity);
}

int kgmp_chan_close(kgmp_chan c)
{
	return (int)__kgmp_trap(KGMP_TRAP_CHAN_CLOSE, c);
}

int kgmp_chan_free(kgmp_chan c)
{
	return (int)__kgmp_trap(KGMP_TRAP_CHAN_FREE, c);
}

int kgmp_send(kgmp_chan c, long value)
{
	return (int)__kgmp_trap(KGMP_TRAP_SEND, c, value);
}

int kgmp_recv(kgmp_chan c, long *value)
{
	long received;
	int err = (int)__kgmp_trap_value(&received, KGMP_TRAP_RECV, c);

	if (!err && value)
		*value = received;
	return err;
}

int kgmp_try_send(kgmp_chan c, long value)
{
	return (int)__kgmp_trap(KGMP_TRAP_TRY_SEND, c, value);
}

int kgmp_try_recv(kgmp_chan c, long *value)
{
	return (int)__kgmp_trap(KGMP_TRAP_TRY_RECV, c, value);
}

kgmp_chan kgmp_chan_make_sized(size_t size, unsigned int capacity)
{
	return __kgmp_trap(KGMP_TRAP_CHAN_MAKE_SIZED, size, capacity);
}

int kgmp_send_value(kgmp_chan c, const void *value)
{
	return (int)__kgmp_trap(KGMP_TRAP_SEND_VALUE, c, value);
}

int kgmp_recv_value(kgmp_chan c, void *value)
{
	return (int)__kgmp_trap(KGMP_TRAP_RECV_VALUE, c, value);
}

int kgmp_select(struct kgmp_case *cases, int n, int64_t timeout)
{
	return (int)__kgmp_trap(KGMP_TRAP_SELECT, cases, n, timeout);
}
