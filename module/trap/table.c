// SPDX-License-Identifier: GPL-2.0-only
/* Every trap, a row each. */
#include "trap/forward.h"
#include "trap/io.h"
#include "trap/memory.h"
#include "trap/sync.h"
#include "trap/table.h"
#include "trap/task.h"

const kgmp_trap_fn kgmp_traps[KGMP_TRAP_LIMIT] = {
	[KGMP_TRAP_STACK] = kgmp_trap_stack,
	[KGMP_TRAP_SLEEP] = kgmp_trap_sleep,
	[KGMP_TRAP_SLEEP_UNTIL] = kgmp_trap_sleep_until,
	[KGMP_TRAP_CLOCK] = kgmp_trap_clock,
	[KGMP_TRAP_MAXPROCS] = kgmp_trap_maxprocs,
	[KGMP_TRAP_PRIORITY] = kgmp_trap_priority,
	[KGMP_TRAP_PANIC] = kgmp_trap_panic,
	[KGMP_TRAP_EXIT] = kgmp_trap_exit,
	[KGMP_TRAP_MEMORY] = kgmp_trap_memory,
	[KGMP_TRAP_COPY] = kgmp_trap_copy,
	[KGMP_TRAP_FILL] = kgmp_trap_fill,
	[KGMP_TRAP_HOST] = kgmp_trap_host,
	[KGMP_TRAP_CANCEL] = kgmp_trap_cancel,
	[KGMP_TRAP_DEADLINE] = kgmp_trap_deadline,
	[KGMP_TRAP_SHIELD] = kgmp_trap_shield,
	[KGMP_TRAP_INTERRUPTED] = kgmp_trap_interrupted,
	[KGMP_TRAP_CHAN_MAKE] = kgmp_trap_chan_make,
	[KGMP_TRAP_CHAN_CLOSE] = kgmp_trap_chan_close,
	[KGMP_TRAP_CHAN_FREE] = kgmp_trap_chan_free,
	[KGMP_TRAP_SELECT] = kgmp_trap_select,
	[KGMP_TRAP_WAIT] = kgmp_trap_wait,
	[KGMP_TRAP_WAKE_ONE] = kgmp_trap_wake_one,
	[KGMP_TRAP_WAKE_ALL] = kgmp_trap_wake_all,
	[KGMP_TRAP_CHAN_MAKE_SIZED] = kgmp_trap_chan_make_sized,
	[KGMP_TRAP_CHAN_MAKE_RING] = kgmp_trap_chan_make_ring,
	[KGMP_TRAP_SEND_VALUE] = kgmp_trap_send_value,
	[KGMP_TRAP_RECV_VALUE] = kgmp_trap_recv_value,
	[KGMP_TRAP_TRY_SEND] = kgmp_trap_try_send,
	[KGMP_TRAP_TRY_RECV] = kgmp_trap_try_recv,
	[KGMP_TRAP_SCOPE_SPAWN] = kgmp_trap_scope_spawn,
	[KGMP_TRAP_SCOPE_CANCEL] = kgmp_trap_scope_cancel,

	[KGMP_TRAP_READ] = kgmp_trap_read,
	[KGMP_TRAP_WRITE] = kgmp_trap_write,
	[KGMP_TRAP_READV] = kgmp_trap_readv,
	[KGMP_TRAP_WRITEV] = kgmp_trap_writev,
	[KGMP_TRAP_PREAD] = kgmp_trap_pread,
	[KGMP_TRAP_PWRITE] = kgmp_trap_pwrite,
	[KGMP_TRAP_RECVFROM] = kgmp_trap_recvfrom,
	[KGMP_TRAP_SENDTO] = kgmp_trap_sendto,
	[KGMP_TRAP_ACCEPT] = kgmp_trap_accept,
	[KGMP_TRAP_SHUTDOWN] = kgmp_trap_shutdown,
	[KGMP_TRAP_POLL] = kgmp_trap_poll,
	[KGMP_TRAP_CLOSE] = kgmp_trap_close,
	[KGMP_TRAP_DUP] = kgmp_trap_dup,
	[KGMP_TRAP_DUP2] = kgmp_trap_dup2,
	[KGMP_TRAP_LSEEK] = kgmp_trap_lseek,
	[KGMP_TRAP_FSYNC] = kgmp_trap_fsync,
	[KGMP_TRAP_SENDFILE] = kgmp_trap_sendfile,
	[KGMP_TRAP_FSTAT] = kgmp_trap_fstat,
	[KGMP_TRAP_FORWARD] = kgmp_trap_forward,
	[KGMP_TRAP_PIPE_PEEK] = kgmp_trap_pipe_peek,
	[KGMP_TRAP_PIPE_SKIP] = kgmp_trap_pipe_skip,
};
