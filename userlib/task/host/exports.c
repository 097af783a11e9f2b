// SPDX-License-Identifier: MIT
/* What libkgmp runs, as a task, for each of the host's channel calls. */
#include <errno.h>
#include <kgmp/task.h>
#include <kgmp/trap_sync.h>

long __kgmp_export_chan_make(unsigned int capacity)
{
	return kgmp_chan_make(capacity);
}

long __kgmp_export_chan_close(kgmp_chan c)
{
	return kgmp_chan_close(c);
}

long __kgmp_export_chan_free(kgmp_chan c)
{
	return kgmp_chan_free(c);
}

/*
 * This uses a select, which unlike a send or a receive has a timeout. A select would ignore channel
 * 0, so that is refused here.
 */
static long transfer(int op, kgmp_chan c, long *value, int64_t timeout)
{
	struct kgmp_case only = { .op = op | KGMP_SELECT_PLAIN, .chan = c, .value = *value };
	int err = c > 0 ? kgmp_select(&only, 1, timeout > 0 ? timeout : 0) : -EBADF;

	*value = only.value;
	return err ?: only.status;
}

long __kgmp_export_send(kgmp_chan c, long value, int64_t timeout)
{
	return transfer(KGMP_SEND, c, &value, timeout);
}

long __kgmp_export_recv(kgmp_chan c, long *value, int64_t timeout)
{
	return transfer(KGMP_RECV, c, value, timeout);
}
