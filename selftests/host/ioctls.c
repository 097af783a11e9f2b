// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug,latest cpus=2
/* /dev/kgmp itself: which programs and callers it refuses, and bad sizes, flags, pointers, order. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>

#include "harness.h"
#include "fixture.h"
#include "raw.h"

#define BAD_POINTER 8
#define MAY_GOTO (BPF_JMP | 0xe0)
#define WITH_SIZE(request, size) _IOC(_IOC_DIR(request), KGMP_IOC_MAGIC, _IOC_NR(request), size)

static const unsigned long after_attach[] = {
	KGMP_IOC_GROW,	KGMP_IOC_SUBMIT, KGMP_IOC_WAIT,	   KGMP_IOC_CALL,
	KGMP_IOC_REPLY, KGMP_IOC_DUP_IN, KGMP_IOC_DUP_OUT, KGMP_IOC_CANCEL,
	KGMP_IOC_TASKS, KGMP_IOC_STATS,	 KGMP_IOC_STATUS,
};

FIXTURE(raw)
{
	int fd, arena;
	__u64 start;
	char why[256];
	struct kgmp_ioc_attach attach;
	__u64 newer_field;
	pthread_t listener;
};

FIXTURE_SETUP(raw)
{
	self->fd = open(KGMP_DEVICE, O_RDWR);
	self->arena = raw_arena(&self->start);
	self->attach = (struct kgmp_ioc_attach){
		.version = KGMP_STEP_VERSION,
		.prog_fd = raw_program(self->arena, BPF_F_SLEEPABLE, NULL, 0),
		.first_stack = KGMP_SEGMENT_MIN,
		.why = (uintptr_t)self->why,
		.why_size = sizeof(self->why),
	};
	ASSERT_LE(0, self->fd);
	ASSERT_LE(0, self->attach.prog_fd);
}

FIXTURE_TEARDOWN(raw)
{
	if (self->listener) {
		void *result;

		EXPECT_EQ(0, raw_ioctl(self->fd, KGMP_IOC_SHUTDOWN, NULL));
		pthread_join(self->listener, &result);
		EXPECT_EQ(-ESHUTDOWN, (long)result);
	}
}

static void *lend_thread(void *fd)
{
	struct kgmp_ioc_request request;

	return (void *)(long)raw_ioctl((int)(long)fd, KGMP_IOC_REQUEST, &request);
}

static int attach(FIXTURE_DATA(raw) * self)
{
	return raw_ioctl(self->fd, KGMP_IOC_ATTACH, &self->attach) ?:
		       pthread_create(&self->listener, NULL, lend_thread, (void *)(long)self->fd);
}

/* Attaches with one field changed. */
#define attach_with(self, field, value)                           \
	({                                                        \
		struct kgmp_ioc_attach changed = (self)->attach;  \
		changed.field = (value);                          \
		raw_ioctl((self)->fd, KGMP_IOC_ATTACH, &changed); \
	})

static int submit(int fd, const void *jobs, __u32 count, __u32 stride)
{
	return raw_ioctl(fd, KGMP_IOC_SUBMIT,
			 &(struct kgmp_ioc_submit){ (uintptr_t)jobs, count, stride });
}

static int wait_for(int fd, void *results, __u32 count, __u32 stride)
{
	return raw_ioctl(fd, KGMP_IOC_WAIT,
			 &(struct kgmp_ioc_wait){ (uintptr_t)results, count, stride, INT64_MAX });
}

TEST_F(raw, programs_that_are_refused)
{
	const struct bpf_insn call = { BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns };
	const struct bpf_insn past_context = { BPF_ST | BPF_MEM | BPF_DW, BPF_REG_6, 0,
					       sizeof(struct kgmp_step), 1 };
	int calls_helper = raw_program(self->arena, BPF_F_SLEEPABLE, &call, 1);
	int overreaches = raw_program(self->arena, BPF_F_SLEEPABLE, &past_context, 1);
	int lacks_arena = raw_program(-1, BPF_F_SLEEPABLE, NULL, 0);

	ASSERT_TRUE(calls_helper >= 0 && overreaches >= 0 && lacks_arena >= 0);
	EXPECT_GT(0, attach_with(self, prog_fd, calls_helper));
	EXPECT_NE(NULL, strstr(self->why, "call"));
	EXPECT_GT(0, attach_with(self, prog_fd, overreaches));
	EXPECT_NE(NULL, strstr(self->why, "context"));
	EXPECT_GT(0, attach_with(self, prog_fd, lacks_arena));
	EXPECT_NE(NULL, strstr(self->why, "arena"));
	ASSERT_EQ(0, bpf_prog_bind_map(lacks_arena, self->arena, NULL));
	EXPECT_EQ(-EINVAL, attach_with(self, prog_fd, lacks_arena));
	EXPECT_EQ(-EINVAL, attach_with(self, prog_fd, self->arena));
	EXPECT_EQ(-EBADF, attach_with(self, prog_fd, -1));
	EXPECT_EQ(0, attach(self));
}

static int program_with_btf(void)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
					 { .code = BPF_JMP | BPF_EXIT } };
	struct btf *btf = btf__new_empty();
	int type = btf__add_func_proto(btf, btf__add_int(btf, "int", 4, BTF_INT_SIGNED));
	struct bpf_func_info function = { 0, btf__add_func(btf, "step", BTF_FUNC_STATIC, type) };
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.prog_flags = BPF_F_SLEEPABLE,
		.prog_btf_fd = btf__load_into_kernel(btf) ?: btf__fd(btf),
		.func_info = &function,
		.func_info_cnt = 1,
		.func_info_rec_size = sizeof(function),
	};

	return bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "btf", "", code, ARRAY_SIZE(code), &options);
}

TEST_F(raw, programs_that_could_be_replaced_or_call_their_own_functions)
{
	const struct bpf_insn code[] = {
		{ BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, 1 },
		{ .code = BPF_JMP | BPF_EXIT },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	struct bpf_prog_load_opts options = { sizeof(options), .prog_flags = BPF_F_SLEEPABLE };
	int has_function = bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "two", "", code, ARRAY_SIZE(code),
					 &options);
	int has_btf = program_with_btf();

	ASSERT_TRUE(has_function >= 0 && has_btf >= 0);
	EXPECT_EQ(-EACCES, attach_with(self, prog_fd, has_function));
	EXPECT_NE(NULL, strstr(self->why, "function"));
	EXPECT_EQ(-EACCES, attach_with(self, prog_fd, has_btf));
	EXPECT_NE(NULL, strstr(self->why, "BTF"));
}

TEST_F(raw, a_program_that_makes_a_tail_call)
{
	int targets = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "targets", 4, 4, 1, NULL);
	const struct bpf_insn code[] = {
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, targets },
		{},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, 0 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_tail_call },
	};
	int program = raw_program(self->arena, BPF_F_SLEEPABLE, code, ARRAY_SIZE(code));

	ASSERT_LE(0, targets);
	/* The verifier of 6.12 allows none in a sleepable program. That of 7.3 leaves it to us. */
	if (is_kernel("latest")) {
		EXPECT_EQ(-EACCES, attach_with(self, prog_fd, program));
		EXPECT_NE(NULL, strstr(self->why, "call"));
	} else {
		EXPECT_EQ(-EINVAL, program);
	}
}

/* Given an argument, it divides until may_goto stops it, and then asks to go on. */
static int program_that_never_polls(int arena)
{
	enum {
		DIVISIONS = 16
	};
	struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_3, BPF_REG_6,
		  offsetof(struct kgmp_step, args), 0 },
		{ BPF_JMP | BPF_JEQ | BPF_K, BPF_REG_3, 0, DIVISIONS + 5, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_3, 0, 0 },
		{ MAY_GOTO, 0, 0, DIVISIONS + 1, 0 },
		[4 ... DIVISIONS + 3] = { BPF_ALU64 | BPF_DIV | BPF_X, BPF_REG_4, BPF_REG_3, 0, 0 },
		{ BPF_JMP | BPF_JA, 0, 0, -DIVISIONS - 2, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, KGMP_TRAP_SAFEPOINT },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return raw_program(arena, BPF_F_SLEEPABLE, code, ARRAY_SIZE(code));
}

TEST_F(raw, a_step_that_ignores_preemption_ends_its_runtime)
{
	struct kgmp_job polite = { .fn = 1 }, runaway = { .fn = 1, .args = { 1 } };
	struct kgmp_ioc_status status;
	struct kgmp_result result;

	self->attach.prog_fd = program_that_never_polls(self->arena);
	ASSERT_EQ(0, attach(self));
	ASSERT_EQ(1, submit(self->fd, &polite, 1, sizeof(polite)));
	ASSERT_EQ(1, wait_for(self->fd, &result, 1, sizeof(result)));
	EXPECT_EQ(0, result.status);

	ASSERT_EQ(1, submit(self->fd, &runaway, 1, sizeof(runaway)));
	ASSERT_EQ(1, wait_for(self->fd, &result, 1, sizeof(result)));
	EXPECT_EQ(-ENOTRECOVERABLE, result.status);
	ASSERT_EQ(0, raw_ioctl(self->fd, KGMP_IOC_STATUS, &status));
	EXPECT_EQ(KGMP_CAUSE_RUNAWAY, status.code);
}

TEST_F(raw, shards_that_are_refused)
{
	const struct bpf_insn call = { BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns };
	__s32 fds[KGMP_SHARDS_MAX], *last = &fds[KGMP_SHARDS_MAX - 2];
	__u64 elsewhere;

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = self->attach.prog_fd;
	self->attach.more_shards = (uintptr_t)fds;
	self->attach.nr_more_shards = KGMP_SHARDS_MAX - 1;
	EXPECT_EQ(-ERANGE, attach_with(self, nr_more_shards, KGMP_SHARDS_MAX));
	EXPECT_EQ(-ERANGE, attach_with(self, nr_more_shards, UINT32_MAX));
	EXPECT_EQ(-EFAULT, attach_with(self, more_shards, BAD_POINTER));
	EXPECT_EQ(-EINVAL, attach_with(self, shards_pad, 1));
	*last = raw_program(self->arena, BPF_F_SLEEPABLE, &call, 1);
	EXPECT_EQ(-EACCES, attach(self));
	EXPECT_NE(NULL, strstr(self->why, "call"));
	*last = raw_program(raw_arena(&elsewhere), BPF_F_SLEEPABLE, NULL, 0);
	EXPECT_EQ(-EINVAL, attach(self));
	EXPECT_NE(NULL, strstr(self->why, "another arena"));
	*last = -1;
	EXPECT_EQ(-EBADF, attach(self));
	*last = self->attach.prog_fd;
	EXPECT_EQ(0, attach(self));
}

/* Goes on at the PC that is the task's argument. */
static int program_that_jumps(int arena)
{
	const struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_3, BPF_REG_6,
		  offsetof(struct kgmp_step, args), 0 },
		{ BPF_STX | BPF_MEM | BPF_W, BPF_REG_6, BPF_REG_3, offsetof(struct kgmp_step, pc),
		  0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, KGMP_TRAP_SAFEPOINT },
		{ BPF_JMP | BPF_JEQ | BPF_K, BPF_REG_3, 0, 1, -1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return raw_program(arena, BPF_F_SLEEPABLE, code, ARRAY_SIZE(code));
}

TEST_F(raw, a_pc_past_the_last_shard_ends_its_runtime)
{
	struct kgmp_job endless = { .fn = 1 },
			near = { .fn = 1, .args = { 1 << KGMP_SHARD_SHIFT } },
			far = { .fn = 1, .args = { 2 << KGMP_SHARD_SHIFT } };
	__s32 second = self->attach.prog_fd;
	struct kgmp_ioc_status status;
	struct kgmp_result result;

	self->attach.prog_fd = program_that_jumps(self->arena);
	self->attach.more_shards = (uintptr_t)&second;
	self->attach.nr_more_shards = 1;
	ASSERT_EQ(0, attach(self));
	/* These never look at the preempt flag, and must hold up neither the others nor the end. */
	for (int i = 0; i < 4; i++)
		ASSERT_EQ(1, submit(self->fd, &endless, 1, sizeof(endless)));
	ASSERT_EQ(1, submit(self->fd, &near, 1, sizeof(near)));
	ASSERT_EQ(1, wait_for(self->fd, &result, 1, sizeof(result)));
	EXPECT_EQ(0, result.status);
	EXPECT_EQ(2 * near.args[0], result.value);

	ASSERT_EQ(1, submit(self->fd, &far, 1, sizeof(far)));
	ASSERT_EQ(1, wait_for(self->fd, &result, 1, sizeof(result)));
	EXPECT_EQ(-ENOTRECOVERABLE, result.status);
	ASSERT_EQ(0, raw_ioctl(self->fd, KGMP_IOC_STATUS, &status));
	EXPECT_NE(NULL, strstr(status.text, "shard"));
}

TEST_F(raw, bad_fields_in_attach)
{
	EXPECT_EQ(-EPROTONOSUPPORT, attach_with(self, version, 0));
	EXPECT_EQ(-EPROTONOSUPPORT, attach_with(self, version, KGMP_STEP_VERSION + 1));
	EXPECT_EQ(-EINVAL, attach_with(self, flags, 1U << 31));
	EXPECT_EQ(-EINVAL, attach_with(self, first_stack, KGMP_SEGMENT_MIN + 8));
	EXPECT_EQ(-EINVAL, attach_with(self, first_stack, 2 * KGMP_FIRST_SEGMENT_MAX));
	self->attach.why = BAD_POINTER;
	EXPECT_GT(0, attach_with(self, version, 0));
	EXPECT_EQ(-EFAULT, raw_ioctl(self->fd, KGMP_IOC_ATTACH, (void *)BAD_POINTER));
	EXPECT_EQ(0, attach(self));
}

TEST_F(raw, bad_first_stacks)
{
	static const struct kgmp_first_stack bad[][2] = {
		{ { 1, 64 }, { 2, 0 } },
		{ { 1, 64 }, { 2, 72 } },
		{ { 1, 64 }, { 2, KGMP_SEGMENT_MIN } },
		{ { 1, 64 }, { 1, 64 } },
		{ { 2, 64 }, { 1, 64 } },
	};
	static const struct kgmp_first_stack good[] = { { 1, 64 }, { 2, 192 } };

	self->attach.first_stacks = (uintptr_t)good;
	self->attach.nr_first_stacks = 2;
	self->attach.first_stack_stride = sizeof(good[0]);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, attach_with(self, first_stacks, (uintptr_t)bad[i]));
	EXPECT_EQ(-EFAULT, attach_with(self, first_stacks, BAD_POINTER));
	EXPECT_EQ(-EINVAL, attach_with(self, nr_first_stacks, KGMP_FIRST_STACKS_MAX + 1));
	EXPECT_EQ(-EINVAL, attach_with(self, first_stack_stride, sizeof(good[0]) - 1));
	EXPECT_EQ(-E2BIG, attach_with(self, first_stack_stride, sizeof(good)));
	EXPECT_EQ(0, attach(self));
}

TEST_F(raw, structs_of_other_versions)
{
	const unsigned long longer = WITH_SIZE(KGMP_IOC_ATTACH, sizeof(self->attach) + 8);
	__u64 only_size[2] = { 1, 12345 };

	self->newer_field = 1;
	EXPECT_EQ(-E2BIG, raw_ioctl(self->fd, longer, &self->attach));
	self->newer_field = 0;
	ASSERT_EQ(0, raw_ioctl(self->fd, longer, &self->attach));
	EXPECT_EQ(0, raw_ioctl(self->fd, WITH_SIZE(KGMP_IOC_GROW, 8), only_size));
	EXPECT_EQ(12345, only_size[1]);
	EXPECT_EQ(-ENOTTY, raw_ioctl(self->fd, _IO(KGMP_IOC_MAGIC, 0xff), NULL));
	EXPECT_EQ(-ENOTTY, raw_ioctl(self->fd, _IO('x', 0), NULL));
}

TEST_F(raw, order)
{
	struct kgmp_job job = { .fn = 1 };
	char zeros[1024] = {};

	for (size_t i = 0; i < ARRAY_SIZE(after_attach); i++)
		EXPECT_EQ(-ENXIO, raw_ioctl(self->fd, after_attach[i], zeros));
	EXPECT_EQ(-ENXIO, raw_ioctl(self->fd, KGMP_IOC_REQUEST, zeros));
	ASSERT_EQ(0, attach(self));
	EXPECT_EQ(-EBUSY, raw_ioctl(self->fd, KGMP_IOC_ATTACH, &self->attach));
	EXPECT_EQ(-ESRCH, raw_ioctl(self->fd, KGMP_IOC_REPLY, &(struct kgmp_ioc_reply){ 1, 0 }));
	EXPECT_EQ(-ESRCH, raw_ioctl(self->fd, KGMP_IOC_CANCEL, &(struct kgmp_ioc_cancel){ -1 }));
	EXPECT_EQ(-EBADF, raw_ioctl(self->fd, KGMP_IOC_DUP_OUT, zeros));

	EXPECT_EQ(0, raw_ioctl(self->fd, KGMP_IOC_SHUTDOWN, NULL));
	EXPECT_EQ(-ESHUTDOWN, submit(self->fd, &job, 1, sizeof(job)));
	EXPECT_EQ(-ESHUTDOWN,
		  raw_ioctl(self->fd, KGMP_IOC_CALL, &(struct kgmp_ioc_call){ .fn = 1 }));
	EXPECT_EQ(-ESHUTDOWN, raw_ioctl(self->fd, KGMP_IOC_DUP_IN, &(struct kgmp_ioc_dup){ 2, 0 }));
	EXPECT_EQ(-EBUSY, raw_ioctl(self->fd, KGMP_IOC_ATTACH, &self->attach));
}

TEST_F(raw, bad_pointers_lose_no_result)
{
	struct kgmp_job job = { .fn = 1, .args = { 21 }, .tag = 7 };
	struct kgmp_ioc_stats stats = { BAD_POINTER, sizeof(struct kgmp_stats), KGMP_ALL_PROCS };
	struct kgmp_result result;

	ASSERT_EQ(0, attach(self));
	for (size_t i = 0; i < ARRAY_SIZE(after_attach); i++)
		EXPECT_EQ(-EFAULT, raw_ioctl(self->fd, after_attach[i], (void *)BAD_POINTER));
	EXPECT_EQ(-EFAULT, raw_ioctl(self->fd, KGMP_IOC_STATS, &stats));
	EXPECT_EQ(-EFAULT, submit(self->fd, (void *)BAD_POINTER, 1, sizeof(job)));
	EXPECT_EQ(-EINVAL, submit(self->fd, &job, UINT32_MAX, sizeof(job)));

	ASSERT_EQ(1, submit(self->fd, &job, 1, sizeof(job)));
	EXPECT_EQ(-EFAULT, wait_for(self->fd, (void *)BAD_POINTER, 1, sizeof(result)));
	ASSERT_EQ(1, wait_for(self->fd, &result, 1, sizeof(result)));
	EXPECT_EQ(7, result.tag);
	EXPECT_EQ(42, result.value);
}

TEST_F(raw, strides)
{
	struct {
		struct kgmp_job job;
		__u64 newer_field;
	} jobs[2] = { { { .fn = 1, .args = { 1 } }, 0 }, { { .fn = 1 }, 1 } };
	struct {
		struct kgmp_result result;
		__u64 newer_field;
	} out = { .newer_field = 1 };

	ASSERT_EQ(0, attach(self));
	EXPECT_EQ(-EINVAL, submit(self->fd, jobs, 1, 0));
	EXPECT_GT(0, submit(self->fd, jobs, 1, UINT32_MAX));
	EXPECT_EQ(-E2BIG, submit(self->fd, jobs + 1, 1, sizeof(*jobs)));
	ASSERT_EQ(1, submit(self->fd, jobs, 2, sizeof(*jobs)));
	EXPECT_EQ(-EINVAL, wait_for(self->fd, &out, 1, 0));
	ASSERT_EQ(1, wait_for(self->fd, &out, 1, sizeof(out)));
	EXPECT_EQ(2, out.result.value);
	EXPECT_EQ(0, out.newer_field);
}

TEST_F(raw, growing)
{
	struct kgmp_ioc_grow first = { 1, 0 }, second = { 1, 0 };

	ASSERT_EQ(0, raw_ioctl(self->fd, KGMP_IOC_ATTACH, &self->attach));
	EXPECT_EQ(-ENOMEM, raw_ioctl(self->fd, KGMP_IOC_GROW,
				     &(struct kgmp_ioc_grow){ RAW_ARENA_SIZE + 1, 0 }));
	EXPECT_EQ(-ENOMEM,
		  raw_ioctl(self->fd, KGMP_IOC_GROW, &(struct kgmp_ioc_grow){ UINT64_MAX, 0 }));
	EXPECT_EQ(0, raw_ioctl(self->fd, KGMP_IOC_GROW, &first));
	EXPECT_EQ(0, raw_ioctl(self->fd, KGMP_IOC_GROW, &second));
	EXPECT_EQ(self->start, first.address);
	EXPECT_EQ(self->start + getpagesize(), second.address);
	ASSERT_EQ(0, munmap((void *)self->start, RAW_ARENA_SIZE));
	EXPECT_EQ(-EFAULT,
		  raw_ioctl(self->fd, KGMP_IOC_GROW, &(struct kgmp_ioc_grow){ 1 << 20, 0 }));
}

/* The device and the program are already open, as they would be if they had been passed. */
TEST_F(raw, attach_needs_both_capabilities)
{
	const uint64_t sets[] = { 0, 1ULL << CAP_BPF, 1ULL << CAP_PERFMON };

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		ASSERT_EQ(0, set_capabilities(sets[i]));
		EXPECT_EQ(-EPERM, raw_ioctl(self->fd, KGMP_IOC_ATTACH, &self->attach));
		EXPECT_NE(NULL, strstr(self->why, "CAP_"));
	}
	ASSERT_EQ(0, set_capabilities(sets[1] | sets[2]));
	EXPECT_EQ(0, attach(self));
}

TEST_HARNESS_MAIN
