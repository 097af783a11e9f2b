/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The contract between the module and a task program.
 *
 * A task program is a BPF program that holds the code of all of a runtime's tasks. Their memory is
 * its BPF arena, which the owner, the process that loaded it, maps too.
 *
 * A step is one call of the program, with a struct kgmp_step as its context. It starts or resumes
 * one task, and runs it until it needs the module. It then returns a trap: the number of a request,
 * as for a system call. Stored images depend on all of this, so it only grows.
 *
 * Addresses are the owner's 64-bit addresses in the arena, times are nanoseconds of
 * CLOCK_MONOTONIC, and errors are negative errno values. The comment on each trap gives its
 * arguments in brackets, and then its result.
 */
#ifndef _UAPI_KGMP_STEP_H
#define _UAPI_KGMP_STEP_H

#include <linux/types.h>

#define KGMP_STEP_VERSION 1

#define KGMP_TASK_ARGS 4
#define KGMP_TRAP_ARGS 6

/*
 * A task's stack is a chain of segments, each aligned to at least 16 bytes. The size of a first
 * segment is a power of two. Any one frame must fit in KGMP_SEGMENT_MAX.
 */
#define KGMP_SEGMENT_MIN 256
#define KGMP_FIRST_SEGMENT_MAX 2048
#define KGMP_SEGMENT_MAX (1 << 20)
/* A first segment that struct kgmp_first_stack asks for is any multiple of this instead. */
#define KGMP_SEGMENT_UNIT 64

/* The most that one trap copies or fills, which bounds how long it keeps other tasks waiting. */
#define KGMP_BLOCK_MAX (64 << 10)

/*
 * A large program is cut into shards: several BPF programs on one arena. The bits of a step's
 * @pc from KGMP_SHARD_SHIFT up then name the shard that the step calls, and the runtime panics
 * if there is no such shard. To go on in another, a step sets @pc and stops at a safe point.
 */
#define KGMP_SHARD_SHIFT 20
#define KGMP_SHARDS_MAX 256

/**
 * struct kgmp_step - the context of one step
 * @preempt: In. Becomes non-zero at any moment; the step must then end soon.
 * @zero: In. 0, which the verifier cannot know.
 * @self: In. The task's id.
 * @stack_top: In. The end of the task's first segment, the same in every step.
 * @pc: In and out. Where to resume, in the program's own numbering. It is 0 in
 *	a task's first step, and otherwise what the last step left.
 * @fn: In. The function that the task starts in, as its spawner named it.
 * @sp: In and out. An address in the newest segment in use, or that segment's
 *	end; @stack_top at first. Newer segments may be taken back between steps.
 * @limit: In and out. Kept for the program; at first the start of the first segment.
 * @result: In. The result of the last trap.
 * @value: In. The second result, of a trap that has one.
 * @args: Out, the trap's arguments. In the first step, the task's arguments.
 * @spare: In and out. Kept for the program, but 0 at first and once a segment has been taken back.
 */
struct kgmp_step {
	__u32 preempt;
	__u32 zero;
	__u64 self;
	__u64 stack_top;
	__u32 pc;
	__u32 fn;
	__u64 sp;
	__u64 limit;
	__s64 result;
	__u64 value;
	__u64 args[KGMP_TRAP_ARGS];
	__u64 spare;
};

/* An unknown trap gives -ENOSYS. */
enum kgmp_trap {
	/*
	 * (): the task stopped where it can be resumed: because of @preempt, because BPF's may_goto
	 * has used up its budget, or to go on at @pc.
	 */
	KGMP_TRAP_SAFEPOINT = 0,
	/* (value): the task's function returned. */
	KGMP_TRAP_RETURN = 1,
	/*
	 * (bytes): a segment to follow the one that holds @sp. Result: its end; value: its start.
	 * If there is no room for one, the runtime panics.
	 */
	KGMP_TRAP_STACK = 2,
	/* (fn, a0, a1, a2, a3): the new task's id. */
	KGMP_TRAP_SPAWN = 3,
	/* () */
	KGMP_TRAP_YIELD = 4,
	/* (duration) */
	KGMP_TRAP_SLEEP = 5,
	/* (clock): the time of CLOCK_MONOTONIC, CLOCK_REALTIME, CLOCK_BOOTTIME or CLOCK_TAI. */
	KGMP_TRAP_CLOCK = 6,
	/* (): the number of Ps, which is how many tasks can run at once. */
	KGMP_TRAP_MAXPROCS = 7,
	/* (cause, text, length): ends the runtime. The text is optional. */
	KGMP_TRAP_PANIC = 8,
	/* (status): ends the runtime. */
	KGMP_TRAP_EXIT = 9,
	/* (bytes): the address of that much zeroed, page-aligned memory, of KGMP_MEMORY_HEAP. */
	KGMP_TRAP_MEMORY = 10,
	/* (call, a0, a1, a2, a3, a4): the reply to that call of <kgmp/hostcall.h>. */
	KGMP_TRAP_HOST = 11,
	/* (task): cancels that task, and the scopes that it owns. */
	KGMP_TRAP_CANCEL = 12,
	/* (when): sets the task's deadline, and gives the previous one. */
	KGMP_TRAP_DEADLINE = 13,
	/* (on): while on, the task ignores cancels and its deadline. Gives the previous setting. */
	KGMP_TRAP_SHIELD = 14,
	/* (): 0, -ECANCELED or -ETIMEDOUT. */
	KGMP_TRAP_INTERRUPTED = 15,

	/* 16 to 31 are in <kgmp/trap_sync.h>, 32 to 63 in <kgmp/trap_io.h>. */

	/* (clock, when): sleeps until that clock says @when, even if it jumps meanwhile. */
	KGMP_TRAP_SLEEP_UNTIL = 64,
	/* (priority): -1, 0 or 1, for the task and those that it spawns from now on. */
	KGMP_TRAP_PRIORITY = 65,
	/*
	 * (to, from, size): as memmove(). -EINVAL if @size is past KGMP_BLOCK_MAX. After -EFAULT
	 * nothing has moved.
	 */
	KGMP_TRAP_COPY = 66,
	/* (to, byte, size): memset(), likewise. */
	KGMP_TRAP_FILL = 67,
	/*
	 * (capacity, ring, slots, permits): as KGMP_TRAP_CHAN_MAKE, with the buffer in the arena:
	 * see <kgmp/chan_ring.h>. The ring's state has HELD set. -EINVAL unless @slots is a power
	 * of two that holds the capacity, which is not 0, and @permits is the same in every call;
	 * -EFAULT. -ENOSYS if a runtime with a limit on memory has too many rings: make a channel
	 * without one.
	 */
	KGMP_TRAP_CHAN_MAKE_RING = 68,

	/* 69 to 79 are in <kgmp/memory.h>. */

	KGMP_TRAP_LIMIT = 96,
};

/* Flags in the first argument of KGMP_TRAP_HOST, whose low 32 bits only the host interprets. */
#define KGMP_HOST_INTERRUPTIBLE (1ULL << 32)
/* With the flag above: closing descriptor a0 interrupts the call, whose -EINTR becomes -EBADF. */
#define KGMP_HOST_ON_FD (1ULL << 33)

/* The causes of a panic. */
enum kgmp_cause {
	KGMP_CAUSE_PANIC = 0, /* the task said so, and its text says why */
	KGMP_CAUSE_STACK_OVERFLOW = 1, /* past the cap on one task's stack */
	KGMP_CAUSE_STACK_MEMORY = 2, /* no memory is left for a stack segment */
	KGMP_CAUSE_RUNAWAY = 3, /* a step ignored @preempt */
	KGMP_CAUSE_BAD_CALL = 4, /* a call or spawn of something that is no function */
	KGMP_CAUSE_BAD_ACCESS = 5, /* a checked load or store outside the arena */
	KGMP_CAUSE_DIVIDE = 6, /* a checked division by zero */
	KGMP_CAUSE_UNREACHABLE = 7, /* __builtin_trap(), or control reached the unreachable */
};

#endif
