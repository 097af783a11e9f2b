// SPDX-License-Identifier: GPL-2.0-only
/* Each way for a load to fail gives its errno, one line that says what to do, and no leak. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <sys/personality.h>
#include <sys/resource.h>

#include "../../userlib/host/image_format.h"
#include "harness.h"
#include "fixture.h"

FIXTURE(load)
{
	union {
		struct kgmp_image_header header;
		char bytes[1 << 20];
	} image;
	size_t size;
	char log[KGMP_LOG_SIZE];
	struct kgmp_options options;
	long newer_options;
};

FIXTURE_SETUP(load)
{
	int fd = open(image_path("jobs"), O_RDONLY);

	ASSERT_LE(0, fd);
	self->size = read(fd, &self->image, sizeof(self->image));
	close(fd);
	ASSERT_EQ(self->image.header.size, self->size);
	self->options.size = sizeof(self->options);
	self->options.log = self->log;
	self->options.log_size = sizeof(self->log);
}

FIXTURE_TEARDOWN(load)
{
	EXPECT_EQ(NULL, strchr(self->log, '\n'));
}

/* The load's result, if it leaks no descriptor and its log holds @advice. */
static int try_load(FIXTURE_DATA(load) * self, const char *advice)
{
	int fds = count_entries("/proc/self/fd");
	struct kgmp *rt;
	int err = kgmp_load(&rt, &self->image, self->size, &self->options);

	printf("# %s\n", self->log);
	kgmp_unload(rt);
	return strstr(self->log, advice) && fds == count_entries("/proc/self/fd") ? err : 1;
}

TEST_F(load, bad_images)
{
	const size_t whole = self->size, sizes[] = { 0, 7, sizeof(self->image.header), whole - 1 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		self->size = sizes[i];
		EXPECT_EQ(-ENOEXEC, try_load(self, "build"));
	}
	self->size = whole;
	self->image.header.version = KGMP_IMAGE_VERSION + 1;
	EXPECT_EQ(-EPROTONOSUPPORT, try_load(self, "kgmp"));
	memcpy(&self->image, "\177ELF", 4);
	EXPECT_EQ(-ENOEXEC, try_load(self, "kgmp build"));
}

TEST_F(load, bad_files)
{
	struct kgmp *rt;

	EXPECT_EQ(-ENOENT, kgmp_load_file(&rt, image_path("absent"), NULL));
	EXPECT_EQ(-EISDIR, kgmp_load_file(&rt, "/tmp", NULL));
	EXPECT_EQ(-ENOEXEC, kgmp_load_file(&rt, "/dev/zero", &self->options));
	EXPECT_EQ(NULL, rt);
}

TEST_F(load, code_that_the_verifier_refuses)
{
	uint32_t code = self->image.header.sections[KGMP_SECTION_CODE].offset;

	*(struct bpf_insn *)(self->image.bytes + code) = (struct bpf_insn){ .code = BPF_JMP |
										    BPF_EXIT };
	EXPECT_EQ(-ENOEXEC, try_load(self, "the kernel refused the program"));
}

TEST_F(load, a_step_version_that_the_module_lacks)
{
	self->image.header.step_version = 1000;
	EXPECT_EQ(-EPROTONOSUPPORT, try_load(self, ""));
	EXPECT_NE(0, self->log[0]);
}

TEST_F(load, bad_options)
{
	self->options.max_memory = 5UL << 30;
	EXPECT_EQ(-ERANGE, try_load(self, "4 GiB"));
	self->options.max_memory = 0;
	self->options.max_tasks = UINT32_MAX;
	EXPECT_EQ(-ERANGE, try_load(self, "max_tasks"));
	self->options.max_tasks = 0;
	self->options.max_fds = 2;
	EXPECT_EQ(-EMFILE, try_load(self, "max_fds"));
	self->options.flags = 1UL << 40;
	EXPECT_EQ(-EINVAL, try_load(self, "upgrade libkgmp"));
	self->options.log_size = 8;
	EXPECT_EQ(-EINVAL, try_load(self, "unknown"));
	EXPECT_EQ(7, strlen(self->log));
	self->options.size = 0;
	EXPECT_EQ(-EINVAL, try_load(self, ""));
}

TEST_F(load, globals_past_max_memory)
{
	self->image.header.globals_size = 2 << 20;
	self->options.max_memory = 1 << 20;
	EXPECT_EQ(-ENOMEM, try_load(self, "raise max_memory"));
}

TEST_F(load, options_of_other_versions)
{
	self->options.size = sizeof(self->options) + sizeof(self->newer_options);
	EXPECT_EQ(0, try_load(self, ""));
	self->newer_options = 1;
	EXPECT_EQ(-E2BIG, try_load(self, "upgrade libkgmp"));
	self->options.size = offsetof(struct kgmp_options, flags);
	self->options.flags = UINT64_MAX;
	EXPECT_EQ(0, try_load(self, ""));
	EXPECT_STREQ("", self->log);
}

TEST_F(load, capabilities)
{
	ASSERT_EQ(0, set_capabilities(1ULL << CAP_BPF | 1ULL << CAP_PERFMON));
	EXPECT_EQ(0, try_load(self, ""));
	ASSERT_EQ(0, set_capabilities(1ULL << CAP_BPF));
	EXPECT_EQ(-EPERM, try_load(self, "lacks CAP_PERFMON: run it as root"));
	ASSERT_EQ(0, set_capabilities(0));
	EXPECT_EQ(-EPERM, try_load(self, "lacks CAP_BPF and CAP_PERFMON"));
}

TEST_F(load, an_old_kernel)
{
	ASSERT_LE(0, personality(UNAME26));
	EXPECT_EQ(-EOPNOTSUPP, try_load(self, "boot Linux 6.12 or later"));
}

TEST_F(load, too_little_address_space)
{
	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &(struct rlimit){ 1 << 30, 1 << 30 }));
	EXPECT_EQ(-ENOMEM, try_load(self, "ulimit -v"));
}

TEST_HARNESS_MAIN
