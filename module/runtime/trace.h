/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracepoints that only a program's tasks have. See docs/observability.md. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kgmp

#if !defined(_KGMP_RUNTIME_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _KGMP_RUNTIME_TRACE_H

#include <kgmp/tls_abi.h>
#include <kgmp/trap_io.h>
#include <kgmp/trap_sync.h>
#include <linux/tracepoint.h>

#include "runtime/task.h"

/* clang-format off */
#define KGMP_TRAP_NAMES(X)								\
	X(STACK) X(SPAWN) X(SLEEP) X(CLOCK) X(MAXPROCS) X(PANIC) X(EXIT) X(MEMORY)	\
	X(HOST) X(CANCEL) X(DEADLINE) X(SHIELD) X(INTERRUPTED)				\
	X(CHAN_MAKE) X(CHAN_CLOSE) X(CHAN_FREE) X(SEND) X(RECV) X(SELECT) X(WAIT)	\
	X(WAKE_ONE) X(WAKE_ALL) X(CHAN_MAKE_SIZED) X(SEND_VALUE) X(RECV_VALUE)		\
	X(TRY_SEND) X(TRY_RECV) X(SCOPE_SPAWN) X(SCOPE_CANCEL) X(SLEEP_UNTIL)		\
	X(PRIORITY) X(CHAN_MAKE_RING) X(TLS_ATTACH) X(MEMORY_STATS)			\
	X(PAGES_GET) X(PAGES_GET_AT) X(PAGES_PUT) X(TRIM) X(COUNT_USE) X(PAGE_MAP)	\
	X(READ) X(WRITE) X(READV) X(WRITEV) X(PREAD) X(PWRITE) X(RECVFROM) X(SENDTO)	\
	X(ACCEPT) X(SHUTDOWN) X(POLL) X(CLOSE) X(DUP) X(DUP2) X(LSEEK) X(FSYNC) X(SENDFILE) \
	X(FORWARD) X(PIPE_PEEK) X(PIPE_SKIP)						\
	X(RECVMMSG) X(SENDMMSG) X(WRITEV_WHOLE) X(SPLICE) X(UNREAD)			\
	X(FSTAT) X(COPY) X(FILL)

#define KGMP_TRAP_ENUM(trap) TRACE_DEFINE_ENUM(KGMP_TRAP_##trap);
#define KGMP_TRAP_SYMBOL(trap) { KGMP_TRAP_##trap, #trap },
#define kgmp_show_trap(trap) \
	__print_symbolic(trap, KGMP_TRAP_NAMES(KGMP_TRAP_SYMBOL) { 0, "SAFEPOINT" })

KGMP_TRAP_NAMES(KGMP_TRAP_ENUM)

TRACE_EVENT(kgmp_trap,
	TP_PROTO(const struct kgmp_task *task, u32 trap),
	TP_ARGS(task, trap),
	TP_STRUCT__entry(__field(s64, task)
			 __field(u32, runtime)
			 __field(u32, trap)
			 __array(u64, args, 6)
			 __field(u32, pc)),
	TP_fast_assign(__entry->task = task->g.id;
		       __entry->runtime = task->g.group->id;
		       __entry->trap = trap;
		       memcpy(__entry->args, task->step.args, sizeof(__entry->args));
		       __entry->pc = task->step.pc;),
	TP_printk("runtime=%u task=%lld pc=%u trap=%s args=%llx,%llx,%llx,%llx,%llx,%llx",
		  __entry->runtime, __entry->task, __entry->pc, kgmp_show_trap(__entry->trap),
		  __entry->args[0], __entry->args[1], __entry->args[2], __entry->args[3],
		  __entry->args[4], __entry->args[5])
);

/* A trap that has parked is not over. */
TRACE_EVENT_CONDITION(kgmp_trap_return,
	TP_PROTO(const struct kgmp_task *task),
	TP_ARGS(task),
	TP_CONDITION(!task->resume),
	TP_STRUCT__entry(__field(s64, task)
			 __field(u32, runtime)
			 __field(u32, trap)
			 __field(s64, result)
			 __field(u64, value)),
	TP_fast_assign(__entry->task = task->g.id;
		       __entry->runtime = task->g.group->id;
		       __entry->trap = task->trap;
		       __entry->result = task->step.result;
		       __entry->value = task->step.value;),
	TP_printk("runtime=%u task=%lld trap=%s result=%lld value=%llx", __entry->runtime,
		  __entry->task, kgmp_show_trap(__entry->trap), __entry->result, __entry->value)
);

TRACE_EVENT(kgmp_sample_stack,
	TP_PROTO(const struct kgmp_task *task, u64 address, const void *bytes, u32 size),
	TP_ARGS(task, address, bytes, size),
	TP_STRUCT__entry(__field(s64, task)
			 __field(u32, runtime)
			 __field(u32, size)
			 __field(u64, address)
			 __dynamic_array(u8, bytes, size)),
	TP_fast_assign(__entry->task = task->g.id;
		       __entry->runtime = task->g.group->id;
		       __entry->size = size;
		       __entry->address = address;
		       memcpy(__get_dynamic_array(bytes), bytes, size);),
	TP_printk("runtime=%u task=%lld address=0x%llx size=%u", __entry->runtime, __entry->task,
		  __entry->address, __entry->size)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH runtime
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
