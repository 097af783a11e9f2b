/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The ioctls of /dev/kgmp. One open file holds one runtime: a loaded program with its tasks and
 * their memory, the arena. The process that attached it is its owner, and the owner's own code is
 * the host. Tasks run on threads called Ms. An M needs a P to run a task, so the number of Ps is
 * the number of tasks that run at once. <kgmp/step.h> defines steps and traps.
 *
 * Structs grow at the end. The module takes an argument's size from the ioctl
 * number and an array's from its stride, reads what is missing as zero, and
 * refuses with E2BIG what it does not know unless that is zero. Unknown flags
 * and non-zero padding give EINVAL.
 *
 * poll() reports POLLIN while results wait, and POLLHUP once the runtime ended.
 */
#ifndef _UAPI_KGMP_IOCTL_H
#define _UAPI_KGMP_IOCTL_H

#include <kgmp/step.h>
#include <linux/ioctl.h>
#include <linux/types.h>

#define KGMP_DEVICE "/dev/kgmp"

/* In user space the commonly used 64-bit fields are longs, as in tasks, so that "%ld" fits. */
#if defined(__LP64__) && !defined(__KERNEL__)
#define __kgmp_s64 long
#define __kgmp_u64 unsigned long
#else
#define __kgmp_s64 __s64
#define __kgmp_u64 __u64
#endif

/* An arena starts this far past a 4 GiB boundary, so a null pointer never hits a page. */
#define KGMP_ARENA_GUARD (64 << 10)

/* KGMP_IOC_WAIT gives EDEADLK once no task can wake. The host promises to wake none. */
#define KGMP_ATTACH_DETECT_DEADLOCK (1U << 0)
/*
 * A private scheduler: the owner's threads run the tasks in KGMP_IOC_WORK, and one more thread
 * waits in KGMP_IOC_MONITOR.
 */
#define KGMP_ATTACH_PRIVATE (1U << 1)
/* The program @release_fd gives idle pages back to the system. */
#define KGMP_ATTACH_RELEASE (1U << 2)

#define KGMP_FIRST_STACKS_MAX 32768

/**
 * struct kgmp_first_stack - a function that needs less stack than tasks start with
 * @fn: The function, in the program's numbering.
 * @size: A multiple of KGMP_SEGMENT_UNIT, less than the attach's first_stack.
 *
 * A spawn of @fn that makes a new task gives it a first segment of @size. Tasks are
 * reused with their segments, so any function may start on any of these sizes.
 */
struct kgmp_first_stack {
	__u32 fn;
	__u32 size;
};

/**
 * struct kgmp_ioc_attach - make this file a runtime, owned by the caller
 * @version: KGMP_STEP_VERSION as the program was built. EPROTONOSUPPORT if unknown.
 * @flags: KGMP_ATTACH_*.
 * @prog_fd: A JIT-compiled, sleepable BPF_PROG_TYPE_SYSCALL program without calls, BTF or a
 *	GPL-compatible licence. Its arena has a fixed address (map_extra), where the caller has
 *	mapped it.
 * @first_stack: The size of a task's first stack segment, unless @first_stacks lists its function.
 * @image: Where the owner keeps the image, for debuggers. The module only passes it on.
 * @image_size: Its size.
 * @max_stack: The cap on one task's stack. For each limit, 0 picks the default.
 * @max_tasks: Tasks alive, counting jobs whose results have not been collected.
 * @max_blocking: Tasks in blocking calls at once. Others wait their turn.
 * @max_chans: Channels.
 * @max_chan_capacity: Values in one channel's buffer.
 * @max_select_cases: Cases in one select, or descriptors in one poll.
 * @max_fds: Descriptors. The owner's RLIMIT_NOFILE caps it.
 * @why: A buffer for one line on why the attach was refused, or 0.
 * @why_size: Its size.
 * @id: Out. The runtime's number in debugfs and tracepoints.
 * @procs: With KGMP_ATTACH_PRIVATE, its Ps: from 1 to the machine's possible CPUs. Else 0.
 * @pad: 0.
 * @first_stacks: An array of struct kgmp_first_stack, by rising function.
 * @nr_first_stacks: Its length, at most KGMP_FIRST_STACKS_MAX.
 * @first_stack_stride: The size of each element, if there are any.
 * @max_memory: Bytes of every enum kgmp_memory_kind together, or 0 for no limit but the arena's
 *	size.
 * @release_fd: With KGMP_ATTACH_RELEASE, else 0. A short BPF_PROG_TYPE_SYSCALL program on the same
 *	arena, which passes its struct kgmp_release to bpf_arena_free_pages(). It runs in
 *	KGMP_IOC_REQUEST and other ioctls of the owner's that need memory, never on an M.
 * @pad2: 0.
 * @more_shards: An array of __s32: the programs of shards 1 and up, each like @prog_fd, which is
 *	shard 0, and with the same arena.
 * @nr_more_shards: Its length, less than KGMP_SHARDS_MAX.
 * @shards_pad: 0.
 */
struct kgmp_ioc_attach {
	__u32 version;
	__u32 flags;
	__s32 prog_fd;
	__u32 first_stack;
	__aligned_u64 image;
	__aligned_u64 image_size;
	__aligned_u64 max_stack;
	__u32 max_tasks;
	__u32 max_blocking;
	__u32 max_chans;
	__u32 max_chan_capacity;
	__u32 max_select_cases;
	__u32 max_fds;
	__aligned_u64 why;
	__u32 why_size;
	__u32 id;
	__u32 procs;
	__u32 pad;
	__aligned_u64 first_stacks;
	__u32 nr_first_stacks;
	__u32 first_stack_stride;
	__aligned_u64 max_memory;
	__s32 release_fd;
	__u32 pad2;
	__aligned_u64 more_shards;
	__u32 nr_more_shards;
	__u32 shards_pad;
};

/**
 * struct kgmp_ioc_grow - take zeroed pages of the arena for good, for the caller's use
 * @size: Bytes, rounded up to whole pages. ENOMEM if the arena has no such room.
 * @address: Out. The first grow after the attach starts at the start of the arena.
 *
 * Tasks and the module can use only memory that came from here or from a trap.
 */
struct kgmp_ioc_grow {
	__aligned_u64 size;
	__aligned_u64 address;
};

/**
 * struct kgmp_job - a function to run as a task
 * @fn: The function, in the program's numbering.
 * @args: Its arguments.
 * @tag: Comes back in the result.
 * @id: Out. The task's id.
 */
struct kgmp_job {
	__kgmp_s64 fn;
	__kgmp_s64 args[KGMP_TASK_ARGS];
	__kgmp_u64 tag;
	__kgmp_s64 id;
};

/**
 * struct kgmp_result - how a job ended. Each accepted job has exactly one.
 * @tag: The job's.
 * @value: What its function returned, if it did.
 * @status: 0; -ECANCELED if it returned after a cancel; -ENOTRECOVERABLE if a
 *	panic ended the runtime first; -ESHUTDOWN if anything else did.
 * @pad: 0.
 */
struct kgmp_result {
	__kgmp_u64 tag;
	__kgmp_s64 value;
	__s32 status;
	__u32 pad;
};

/**
 * struct kgmp_ioc_submit - start jobs
 * @jobs: An array of struct kgmp_job.
 * @count: Its length.
 * @stride: The size of one element.
 *
 * Returns how many were accepted. If none: EAGAIN at @max_tasks, ENOMEM, or
 * ESHUTDOWN once the runtime has ended.
 */
struct kgmp_ioc_submit {
	__aligned_u64 jobs;
	__u32 count;
	__u32 stride;
};

/**
 * struct kgmp_ioc_wait - collect results
 * @results: An array of struct kgmp_result.
 * @count: Its length.
 * @stride: The size of one element.
 * @deadline: When to stop waiting for the first: 0 not to wait, INT64_MAX never.
 *
 * Returns how many were collected, 0 at the deadline. ESHUTDOWN once the runtime
 * has ended and every result is collected.
 */
struct kgmp_ioc_wait {
	__aligned_u64 results;
	__u32 count;
	__u32 stride;
	__s64 deadline;
};

/* A signal does not cancel the task. After a handler, repeat the ioctl that gave EINTR. */
#define KGMP_CALL_RESUMABLE (1U << 0)
/* Needs the flag above. If a private scheduler has an idle P, the task starts on this thread. */
#define KGMP_CALL_HERE (1U << 1)

/**
 * struct kgmp_ioc_call - run one function as a task and wait for it
 * @fn: The function.
 * @args: Its arguments.
 * @value: Out. What it returned.
 * @flags: KGMP_CALL_*.
 * @status: Out. 0, or -ECANCELED if it returned after a cancel.
 * @task: Out, also with EINTR. Its id. With KGMP_CALL_RESUMABLE also in: 0 starts a task.
 *
 * It makes no result and is exempt from @max_tasks. Unless it is resumable, a signal
 * cancels the task, and the call still waits for its value. Fails as a result's
 * status does if the runtime ends first.
 */
struct kgmp_ioc_call {
	__s64 fn;
	__s64 args[KGMP_TASK_ARGS];
	__s64 value;
	__u32 flags;
	__s32 status;
	__s64 task;
};

/* Not a new request: the task of request @id was interrupted, and wants its reply soon. */
#define KGMP_REQUEST_INTERRUPT (1U << 0)
/* With the flag above: the request went through KGMP_IOC_WORK, to the M with thread id args[0]. */
#define KGMP_REQUEST_ON_M (1U << 1)

/**
 * struct kgmp_ioc_request - wait for a host call
 * @id: Out. Names the request until its reply.
 * @call: Out. The low 32 bits of the call that the task gave.
 * @flags: Out. KGMP_REQUEST_*.
 * @args: Out. Its arguments, unchecked.
 *
 * A runtime needs one thread waiting here at all times: the module also uses it
 * to populate the arena for stacks and KGMP_TRAP_MEMORY. ESHUTDOWN once the
 * runtime has ended.
 */
struct kgmp_ioc_request {
	__u64 id;
	__u32 call;
	__u32 flags;
	__u64 args[KGMP_TRAP_ARGS - 1];
};

/**
 * struct kgmp_ioc_reply - finish a host call
 * @id: The request. ESRCH if its task is gone.
 * @result: What the task's trap returns.
 */
struct kgmp_ioc_reply {
	__u64 id;
	__s64 result;
};

enum kgmp_work {
	KGMP_WORK_AGAIN = 0, /* the thread had to return for a signal or the like: call again */
	KGMP_WORK_CALL = 1, /* make the host call, and call again with its result */
	KGMP_WORK_RETIRED = 2, /* this M is needed no more, and its number is void */
};

/*
 * @result is a descriptor of the owner. It moves into the runtime, and the task gets its new
 * number. The owner loses the descriptor even if the ioctl fails, except with EINVAL or EFAULT.
 */
#define KGMP_WORK_MOVE_FD (1U << 0)

/**
 * struct kgmp_ioc_work - be an M of a private runtime, and run its tasks
 * @m: In and out. 0 makes the thread a new M, or gives EAGAIN if there are enough. From then on,
 *	the number that came back. ESRCH if that is not this thread's.
 * @call: Out, with KGMP_WORK_CALL. As in struct kgmp_ioc_request, like @args.
 * @id: In and out. The host call that the M has just made, or is to make; or 0.
 * @result: In. What that call gave.
 * @args: See @call.
 * @flags: In, and 0 afterwards. KGMP_WORK_MOVE_FD.
 * @pad: 0.
 *
 * Returns an enum kgmp_work; ESHUTDOWN once the runtime has ended; EINVAL unless it is private.
 * Between two calls the M keeps its P, unless it sleeps or stays away for a time slice. While
 * many Ms are held up like that, host calls go to KGMP_IOC_REQUEST instead.
 */
struct kgmp_ioc_work {
	__u32 m;
	__u32 call;
	__u64 id;
	__s64 result;
	__u64 args[KGMP_TRAP_ARGS - 1];
	__u32 flags;
	__u32 pad;
};

enum kgmp_chore {
	KGMP_CHORE_NONE = 0, /* the thread had to return for a signal or the like */
	KGMP_CHORE_MAKE_M = 1, /* start a thread that calls KGMP_IOC_WORK */
	KGMP_CHORE_REVIEW = 2, /* see how many Ps there should be: twice a second while tasks run */
};

/**
 * struct kgmp_ioc_monitor - look after a private runtime's Ms, until there is a chore to do
 * @procs: The number of Ps from now on, as in the attach; or 0 for no change.
 * @pad: 0.
 *
 * Returns an enum kgmp_chore. Fails as KGMP_IOC_WORK does, or with EBUSY if a thread is in here.
 */
struct kgmp_ioc_monitor {
	__u32 procs;
	__u32 pad;
};

/**
 * struct kgmp_ioc_dup - copy a descriptor into or out of the runtime
 * @fd: The descriptor to copy.
 * @min: KGMP_IOC_DUP_IN takes the lowest free number from this one on. Else 0.
 *
 * Returns the copy. The host's copy is close-on-exec.
 */
struct kgmp_ioc_dup {
	__s32 fd;
	__u32 min;
};

/**
 * struct kgmp_ioc_cancel - cancel a task
 * @task: Its id. ESRCH if it has ended.
 */
struct kgmp_ioc_cancel {
	__s64 task;
};

enum kgmp_task_state {
	KGMP_TASK_RUNNABLE = 0,
	KGMP_TASK_RUNNING = 1,
	KGMP_TASK_WAITING = 2,
	KGMP_TASK_BLOCKED = 3, /* in a blocking call, on an M without a P */
};

enum kgmp_wait_reason {
	KGMP_WAIT_NONE = 0,
	KGMP_WAIT_SLEEP = 1,
	KGMP_WAIT_SEND = 2,
	KGMP_WAIT_RECV = 3,
	KGMP_WAIT_SELECT = 4,
	KGMP_WAIT_MUTEX = 5,
	KGMP_WAIT_RWLOCK = 6,
	KGMP_WAIT_COND = 7,
	KGMP_WAIT_WAITGROUP = 8,
	KGMP_WAIT_ONCE = 9,
	KGMP_WAIT_READ = 10,
	KGMP_WAIT_WRITE = 11,
	KGMP_WAIT_ACCEPT = 12,
	KGMP_WAIT_POLL = 13,
	KGMP_WAIT_HOST = 14,
	KGMP_WAIT_MEMORY = 15,
	KGMP_WAIT_THREAD = 16, /* for its turn at a blocking call */
	KGMP_WAIT_KERNEL = 17, /* another module's task, for a reason of its own */
	KGMP_WAIT_SCOPE = 18,
};

/**
 * struct kgmp_task_info - one task, as its last step left it
 * @id: The task.
 * @parent: The task that spawned it, or 0 for a job.
 * @sp: As in struct kgmp_step, like @limit, @stack_top, @pc and @fn.
 * @limit: See @sp.
 * @stack_top: See @sp.
 * @wait_ns: How long it has waited, to the kernel's tick.
 * @pc: See @sp.
 * @fn: See @sp.
 * @spawn_pc: The parent's @pc in the spawn, or 0 for a job.
 * @proc: The P that it last ran on.
 * @state: enum kgmp_task_state.
 * @reason: enum kgmp_wait_reason.
 * @waits: Grows with each wait. A task that is listed as waiting twice, with the
 *	same value, has not run in between.
 * @awaited: The address of the lock or the scope that it waits for, or 0.
 * @holder: The task that holds that lock; -1 if that has ended; 0 if none is known.
 * @scope: The address of the scope that it is a child of, or 0.
 * @scope_owner: The task that opened that scope.
 * @priority: -1, 0 or 1.
 * @pad: 0.
 */
struct kgmp_task_info {
	__s64 id;
	__s64 parent;
	__u64 sp;
	__u64 limit;
	__u64 stack_top;
	__u64 wait_ns;
	__u32 pc;
	__u32 fn;
	__u32 spawn_pc;
	__u32 proc;
	__u32 state;
	__u32 reason;
	__u64 waits;
	__u64 awaited;
	__s64 holder;
	__u64 scope;
	__s64 scope_owner;
	__s32 priority;
	__u32 pad;
};

/**
 * struct kgmp_ioc_tasks - list tasks, which run on meanwhile
 * @tasks: An array of struct kgmp_task_info.
 * @count: Its length.
 * @stride: The size of one element.
 * @cursor: In and out. 0 at first; an earlier value lists from there again.
 *
 * Returns how many were listed, 0 at the end.
 */
struct kgmp_ioc_tasks {
	__aligned_u64 tasks;
	__u32 count;
	__u32 stride;
	__aligned_u64 cursor;
};

enum kgmp_ending {
	KGMP_ENDING_NONE = 0,
	KGMP_ENDING_SHUTDOWN = 1,
	KGMP_ENDING_EXIT = 2,
	KGMP_ENDING_PANIC = 3,
};

#define KGMP_PANIC_TEXT_SIZE 512

/**
 * struct kgmp_ioc_status - whether and why the runtime ended. All out.
 * @ending: enum kgmp_ending.
 * @code: The exit status, or a panic's enum kgmp_cause.
 * @text: A panic's text, cut to fit and terminated.
 * @task: The task that exited or panicked. Its stack stays in the arena.
 */
struct kgmp_ioc_status {
	__u32 ending;
	__s32 code;
	char text[KGMP_PANIC_TEXT_SIZE];
	struct kgmp_task_info task;
};

/**
 * struct kgmp_stats - a runtime's counters. All out.
 * @spawned: Tasks started, jobs included.
 * @exited: Tasks ended.
 * @runs: Times that a P took up one of its tasks.
 * @stolen: Tasks that a P took from another.
 * @preempted: Tasks stopped at the end of a slice, or for a task that was ready.
 * @cpu_ns: Time on Ps, sampled every millisecond.
 * @arena_bytes: The populated part of the arena.
 * @stack_bytes: The part of that which stacks hold.
 * @maxprocs: Ps in use.
 * @nr_procs: Ps are numbered below this.
 */
struct kgmp_stats {
	__kgmp_u64 spawned;
	__kgmp_u64 exited;
	__kgmp_u64 runs;
	__kgmp_u64 stolen;
	__kgmp_u64 preempted;
	__kgmp_u64 cpu_ns;
	__kgmp_u64 arena_bytes;
	__kgmp_u64 stack_bytes;
	__u32 maxprocs;
	__u32 nr_procs;
};

#define KGMP_ALL_PROCS (-1)

/**
 * struct kgmp_ioc_stats - read a runtime's counters
 * @stats: A struct kgmp_stats.
 * @size: Its size.
 * @proc: The P whose share of @spawned to @cpu_ns to give, or KGMP_ALL_PROCS.
 */
struct kgmp_ioc_stats {
	__aligned_u64 stats;
	__u32 size;
	__s32 proc;
};

/**
 * struct kgmp_ioc_memory_stats - read how much memory a runtime has, by kind
 * @stats: A struct kgmp_memory_stats, from <kgmp/memory.h>.
 * @size: Its size.
 * @pad: 0.
 */
struct kgmp_ioc_memory_stats {
	__aligned_u64 stats;
	__u32 size;
	__u32 pad;
};

/**
 * struct kgmp_ioc_inspect - find any process's runtime, or another module's group
 * @id: In and out. Gives the first with this number or a higher one, else ENOENT.
 * @pid: Out, like the rest. The owner, or 0 if there is none that the caller can see.
 * @image: As in struct kgmp_ioc_attach.
 * @image_size: Its size.
 * @arena: Where the owner has the arena.
 * @arena_bytes: How far into that it has ever had pages.
 * @name: The owner's name at the attach, or the group's. Terminated.
 * @scheduler: 0 for the shared one. A private one has its runtime's number.
 * @pad: 0.
 *
 * The two inspections need CAP_SYS_PTRACE, and no attach.
 */
struct kgmp_ioc_inspect {
	__u32 id;
	__s32 pid;
	__aligned_u64 image;
	__aligned_u64 image_size;
	__aligned_u64 arena;
	__aligned_u64 arena_bytes;
	char name[16];
	__u32 scheduler;
	__u32 pad;
};

/**
 * struct kgmp_ioc_inspect_tasks - KGMP_IOC_TASKS for any runtime
 * @id: The runtime. ENOENT if it is gone.
 * @pad: 0.
 * @list: As for KGMP_IOC_TASKS.
 */
struct kgmp_ioc_inspect_tasks {
	__u32 id;
	__u32 pad;
	struct kgmp_ioc_tasks list;
};

#define KGMP_IOC_MAGIC 0xBA

#define KGMP_IOC_ATTACH _IOWR(KGMP_IOC_MAGIC, 0x00, struct kgmp_ioc_attach)
#define KGMP_IOC_GROW _IOWR(KGMP_IOC_MAGIC, 0x01, struct kgmp_ioc_grow)
#define KGMP_IOC_SUBMIT _IOW(KGMP_IOC_MAGIC, 0x02, struct kgmp_ioc_submit)
#define KGMP_IOC_WAIT _IOW(KGMP_IOC_MAGIC, 0x03, struct kgmp_ioc_wait)
#define KGMP_IOC_CALL _IOWR(KGMP_IOC_MAGIC, 0x04, struct kgmp_ioc_call)
#define KGMP_IOC_REQUEST _IOR(KGMP_IOC_MAGIC, 0x05, struct kgmp_ioc_request)
#define KGMP_IOC_REPLY _IOW(KGMP_IOC_MAGIC, 0x06, struct kgmp_ioc_reply)
#define KGMP_IOC_DUP_IN _IOW(KGMP_IOC_MAGIC, 0x07, struct kgmp_ioc_dup)
#define KGMP_IOC_DUP_OUT _IOW(KGMP_IOC_MAGIC, 0x08, struct kgmp_ioc_dup)
#define KGMP_IOC_CANCEL _IOW(KGMP_IOC_MAGIC, 0x09, struct kgmp_ioc_cancel)
#define KGMP_IOC_TASKS _IOWR(KGMP_IOC_MAGIC, 0x0a, struct kgmp_ioc_tasks)
#define KGMP_IOC_STATUS _IOR(KGMP_IOC_MAGIC, 0x0b, struct kgmp_ioc_status)
#define KGMP_IOC_STATS _IOW(KGMP_IOC_MAGIC, 0x0c, struct kgmp_ioc_stats)
/* Ends every task, closes the runtime's descriptors, and waits for both. */
#define KGMP_IOC_SHUTDOWN _IO(KGMP_IOC_MAGIC, 0x0d)
#define KGMP_IOC_INSPECT _IOWR(KGMP_IOC_MAGIC, 0x0e, struct kgmp_ioc_inspect)
#define KGMP_IOC_INSPECT_TASKS _IOWR(KGMP_IOC_MAGIC, 0x0f, struct kgmp_ioc_inspect_tasks)
#define KGMP_IOC_WORK _IOWR(KGMP_IOC_MAGIC, 0x10, struct kgmp_ioc_work)
#define KGMP_IOC_MONITOR _IOW(KGMP_IOC_MAGIC, 0x11, struct kgmp_ioc_monitor)
#define KGMP_IOC_MEMORY_STATS _IOW(KGMP_IOC_MAGIC, 0x12, struct kgmp_ioc_memory_stats)

#endif
