// SPDX-License-Identifier: MIT
/* Getting an image's code past the verifier, or its reason into one line. */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arm64_code.h"
#include "preflight.h"
#include "program.h"

/* The kernel keeps the end of a log that does not fit, and the reason is at the end. */
#define VERIFIER_LOG_SIZE 4096

/* With a @verdict it is much slower, and fails whenever the log does not fit. */
static int load(const struct bpf_insn *code, size_t count, char *verdict)
{
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.prog_flags = BPF_F_SLEEPABLE,
		.log_level = !!verdict,
		.log_buf = verdict,
		.log_size = verdict ? VERIFIER_LOG_SIZE : 0,
	};

	/* A licence only unlocks helpers, and a task program calls none. */
	return bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "kgmp_step", "", code, count, &options);
}

/* The last line that is not the verifier's statistics. */
static const char *reason_in(char *verdict)
{
	const char *reason = NULL;

	for (char *line; (line = strsep(&verdict, "\n"));)
		if (*line && strncmp(line, "processed ", strlen("processed ")) != 0)
			reason = line;
	return reason;
}

static int explain_refusal(int err, const struct bpf_insn *code, size_t count,
			   const struct log *log)
{
	char verdict[VERIFIER_LOG_SIZE] = "";
	int fd = load(code, count, verdict);
	const char *reason = reason_in(verdict) ?: strerror(-err);

	if (fd >= 0)
		return fd;
	if (strstr(reason, "JIT"))
		return log_line(log, -EOPNOTSUPP,
				"the BPF JIT is off: run 'sudo sysctl net.core.bpf_jit_enable=1'");
	return log_line(log, -ENOEXEC,
			"the kernel refused the program (%.300s): rebuild it with 'kgmp build'",
			reason);
}

static int load_shard(const struct bpf_insn *code, size_t count, const struct log *log)
{
	int fd = load(code, count, NULL);

	if (fd == -ENOMEM || fd == -EMFILE || fd == -EAGAIN || fd == -EPERM)
		return log_line(log, fd, "cannot load the program: %s", strerror(-fd));
	return fd < 0 ? explain_refusal(fd, code, count, log) : fd;
}

static int adapt_and_load_shard(const struct bpf_insn *code, size_t count, bool is_marked,
				const struct log *log)
{
	struct bpf_insn *rewritten;
	long length;
	int fd;

	if (!IS_ARM64)
		return load_shard(code, count, log);
	length = rewrite_for_arm64(code, count, is_marked, &rewritten);
	if (length == -ENOEXEC)
		return log_line(log, -ENOEXEC, "the image is damaged: copy or build it again");
	if (length < 0)
		return log_line(log, -ENOMEM, "cannot load the program: %s", strerror(ENOMEM));
	fd = load_shard(rewritten, length, log);
	free(rewritten);
	return fd;
}

int program_load(struct loaded_program *program, const struct kgmp_image *image, uint64_t arena,
		 int arena_fd, const struct log *log)
{
	struct bpf_insn *code = kgmp_image_link_code(image, arena, arena_fd);
	bool is_marked;
	int fd = 0;

	program->count = 0;
	if (!code)
		return log_line(log, -ENOMEM, "cannot load the program: %s", strerror(ENOMEM));
	is_marked = marks_barriers(code, kgmp_image_count(image, KGMP_SECTION_CODE));
	while (fd >= 0 && program->count < image->nr_shards) {
		struct kgmp_image_shard shard = kgmp_image_shard(image, program->count);

		fd = adapt_and_load_shard(code + shard.start, shard.count, is_marked, log);
		if (fd >= 0)
			program->fds[program->count++] = fd;
	}
	free(code);
	if (fd >= 0)
		return 0;
	program_close(program);
	return fd;
}

void program_close(struct loaded_program *program)
{
	while (program->count)
		close(program->fds[--program->count]);
}
