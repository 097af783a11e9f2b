// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest cpus=2 schedulers=shared,private
/* Idle pages go back to the system, and the owner's cgroup is what shows it. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "cgroup.h"
#include "fixture.h"
#include "harness.h"

#define MIB (1L << 20)
#define PEAK (32 * MIB)

static int drop_root_and_bpf(void *unused)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_bpf, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	(void)unused;
	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) ?: setuid(65534);
}

static void have_a_peak(struct kgmp *rt)
{
	run(rt, "put_pages", run(rt, "get_pages", PEAK), PEAK);
}

TEST(idle_pages_go_back_from_a_confined_owner_and_busy_ones_stay)
{
	long before, user, block;
	struct kgmp *rt;

	join_new_cgroup("returns", "max");
	rt = load_with("returns", (struct kgmp_options){ .confine = drop_root_and_bpf });
	before = memory_current();
	block = run(rt, "get_pages", PEAK);
	EXPECT_GE(memory_current() - before, PEAK - MIB);
	user = start(rt, "keep_using", 4 * MIB);
	ASSERT_TRUE(eventually(memory_current() - before >= PEAK + 3 * MIB));
	run(rt, "put_pages", block, PEAK);
	EXPECT_TRUE(eventually(memory_current() - before < 6 * MIB));

	kgmp_host_cancel(rt, user);
	EXPECT_EQ(1, collect(rt).value);
	EXPECT_TRUE(eventually(memory_current() - before < 2 * MIB));
	kgmp_unload(rt);
}

TEST(a_trim_gives_them_back_at_once)
{
	struct kgmp *rt;
	long before;

	join_new_cgroup("trims", "max");
	rt = load("returns");
	before = memory_current();
	have_a_peak(rt);
	EXPECT_GE(run(rt, "trim_pages"), PEAK);
	EXPECT_LT(memory_current() - before, 2 * MIB);
	EXPECT_EQ(0, run(rt, "trim_pages"));
	kgmp_unload(rt);
}

TEST(without_btf_pages_are_reused_and_stay)
{
	struct kgmp_stats stats;
	struct kgmp *rt;

	ASSERT_EQ(0, unshare(CLONE_NEWNS));
	ASSERT_EQ(0, mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	ASSERT_EQ(0, mount("none", "/sys/kernel/btf", "tmpfs", 0, NULL));
	rt = load("returns");
	for (int i = 0; i < 3; i++) {
		have_a_peak(rt);
		EXPECT_EQ(0, run(rt, "trim_pages"));
	}
	kgmp_stats(rt, &stats, sizeof(stats));
	EXPECT_GE(stats.arena_bytes, PEAK);
	EXPECT_LT(stats.arena_bytes, PEAK + MIB);
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
