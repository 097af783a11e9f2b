// SPDX-License-Identifier: MIT
/* A runtime's life: from an image to tasks that can run, and back to nothing. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "file.h"
#include "hostcall/interrupt.h"
#include "hostcall/pool.h"
#include "image_export.h"
#include "preflight.h"
#include "private/procs.h"
#include "private/threads.h"
#include "program.h"
#include "release.h"
#include "runtime.h"

#define KNOWN_FLAGS (KGMP_DETECT_DEADLOCK | KGMP_NO_STDIO | KGMP_PRIVATE)

/* Takes the caller's options, of any age: what is missing is 0, and what is unknown must be. */
static int read_options(struct kgmp_options *options, const struct kgmp_options *given,
			struct log *log)
{
	*options = (struct kgmp_options){};
	*log = (struct log){};
	if (!given)
		return 0;
	if (given->size < sizeof(given->size))
		return -EINVAL;
	memcpy(options, given, MIN(given->size, sizeof(*options)));
	*log = (struct log){ options->log, options->log_size };
	log_line(log, 0, "%s", "");

	for (size_t i = sizeof(*options); i < given->size; i++)
		if (((const char *)given)[i])
			return log_line(log, -E2BIG, "unknown options: upgrade libkgmp");
	if (options->flags & ~(uint64_t)KNOWN_FLAGS || options->pad)
		return log_line(log, -EINVAL, "unknown flags in the options: upgrade libkgmp");
	return 0;
}

static int open_image(struct kgmp *rt, const void *bytes, size_t size, const struct log *log)
{
	const char *why;
	int err = kgmp_image_open(&rt->image, bytes, size, &why);

	if (err)
		return log_line(log, err, "%s", why);
	exports_find(rt);
	return 0;
}

static int open_device(struct kgmp *rt, const struct log *log)
{
	int err = preflight_kernel(log)		   ?:
			  preflight_processor(log) ?:
			  preflight_module(log)	   ?:
						     preflight_capabilities(log);

	if (err)
		return err;
	rt->fd = preflight_device(log);
	return MIN(rt->fd, 0);
}

/* Returns how many it put in @stacks, which has room for every function. */
static uint32_t list_first_stacks(const struct kgmp_image *image, struct kgmp_first_stack *stacks)
{
	uint32_t functions = kgmp_image_count(image, KGMP_SECTION_FUNCTIONS), count = 0;

	for (uint32_t i = 0; i < functions && count < KGMP_FIRST_STACKS_MAX; i++) {
		uint32_t size = image->functions[i].flags >> KGMP_FUNCTION_STACK_SHIFT;

		if (size)
			stacks[count++] = (struct kgmp_first_stack){ image->functions[i].number,
								     size };
	}
	return count;
}

static int attach(struct kgmp *rt, const struct loaded_program *program, int release_fd,
		  const struct kgmp_options *options, const struct log *log)
{
	const struct kgmp_image_header *header = rt->image.header;
	char why[KGMP_LOG_SIZE / 2] = "";
	struct kgmp_ioc_attach request = {
		.version = header->step_version,
		.flags = options->flags & KGMP_DETECT_DEADLOCK ? KGMP_ATTACH_DETECT_DEADLOCK : 0,
		.prog_fd = program->fds[0],
		.more_shards = program->count > 1 ? (uintptr_t)&program->fds[1] : 0,
		.nr_more_shards = program->count - 1,
		.first_stack = header->first_stack,
		.image = (uintptr_t)header,
		.image_size = header->size,
		.max_stack = options->max_stack,
		.max_tasks = options->max_tasks,
		.max_blocking = options->max_blocking,
		.max_chans = options->max_chans,
		.max_chan_capacity = options->max_chan_capacity,
		.max_select_cases = options->max_select_cases,
		.max_fds = options->max_fds,
		.why = (uintptr_t)why,
		.why_size = sizeof(why),
		.procs = options->procs,
		.max_memory = options->max_memory,
	};
	struct kgmp_first_stack *stacks =
		calloc(kgmp_image_count(&rt->image, KGMP_SECTION_FUNCTIONS) + 1, sizeof(*stacks));
	int err;

	if (!stacks)
		return log_line(log, -ENOMEM, "out of memory");
	request.first_stacks = (uintptr_t)stacks;
	request.nr_first_stacks = list_first_stacks(&rt->image, stacks);
	request.first_stack_stride = sizeof(*stacks);
	if (options->flags & KGMP_PRIVATE) {
		request.flags |= KGMP_ATTACH_PRIVATE;
		request.procs = options->procs ?: procs_allowed();
	}
	if (release_fd >= 0) {
		request.flags |= KGMP_ATTACH_RELEASE;
		request.release_fd = release_fd;
	}
	err = runtime_ioctl(rt, KGMP_IOC_ATTACH, &request);
	free(stacks);
	if (err >= 0) {
		image_export(&rt->image, request.id);
		return 0;
	}
	why[strcspn(why, "\n")] = 0;
	if (*why)
		return log_line(log, err, "%s", why);
	if (err == -E2BIG)
		return log_line(log, err, "the module is too old for this program: upgrade it");
	return log_line(log, err, "cannot make a runtime: %s", strerror(-err));
}

/* No descriptor is kept: the mapping holds the arena, and the module holds the programs. */
static int attach_program(struct kgmp *rt, const struct kgmp_options *options,
			  const struct log *log)
{
	int arena_fd = arena_create(&rt->arena, options->max_memory, log), release_fd, err;
	struct loaded_program program;

	if (arena_fd < 0)
		return arena_fd;
	err = program_load(&program, &rt->image, rt->arena.start, arena_fd, log);
	/* Without it, memory is reused and never returned. */
	release_fd = err ? -1 : release_program_load(arena_fd);
	close(arena_fd);
	if (err)
		return err;
	err = attach(rt, &program, release_fd, options, log);
	program_close(&program);
	if (release_fd >= 0)
		close(release_fd);
	return err;
}

static int place_globals(struct kgmp *rt, const struct log *log)
{
	uint32_t size = rt->image.header->globals_size;
	struct kgmp_ioc_grow grow = { .size = size };
	int err;

	do {
		err = runtime_ioctl(rt, KGMP_IOC_GROW, &grow);
	} while (err == -EINTR);
	if (err < 0)
		return log_line(
			log, err,
			"no memory for the program's %u bytes of globals: raise max_memory, or shrink them",
			size);
	kgmp_image_link_data(&rt->image, rt->arena.start, (void *)rt->arena.start);
	return 0;
}

static int dup_in_null(struct kgmp *rt)
{
	int fd = open("/dev/null", O_RDWR | O_CLOEXEC), result;

	if (fd < 0)
		return -errno;
	result = kgmp_dup_in(rt, fd);
	close(fd);
	return result;
}

/* One that is closed becomes /dev/null, or the first file that a task opened would be its stdout. */
static int give_stdio(struct kgmp *rt, bool own, const struct log *log)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int result = own ? kgmp_dup_in(rt, fd) : -EBADF;

		if (result == -EBADF || result == -EPERM)
			result = dup_in_null(rt);
		if (result == -EMFILE)
			return log_line(log, result,
					"no descriptors for stdio: raise max_fds or 'ulimit -n'");
		if (result < 0)
			return log_line(log, result, "cannot give tasks descriptor %d: %s", fd,
					strerror(-result));
	}
	return 0;
}

static int reserve_signal(const struct log *log)
{
	if (interrupt_signal())
		return 0;
	return log_line(log, -EBUSY, "every real-time signal is in use: leave one free");
}

static int start_pool(struct kgmp *rt, const struct log *log)
{
	int err = pool_start(&rt->pool, rt);

	if (err)
		return log_line(log, err, "cannot start the host-call thread: %s", strerror(-err));
	return 0;
}

static int start_private(struct kgmp *rt, const struct kgmp_options *options, const struct log *log)
{
	int err = options->flags & KGMP_PRIVATE ? threads_start(rt, !options->procs) : 0;

	return err ? log_line(log, err, "cannot start the scheduler's threads: %s",
			      strerror(-err)) :
		     0;
}

static int confine(const struct kgmp_options *options, const struct log *log)
{
	int err = options->confine ? options->confine(options->confine_arg) : 0;

	return err < 0 ? log_line(log, err, "cannot drop privileges: %s", strerror(-err)) : 0;
}

static int start(struct kgmp *rt, const struct kgmp_options *options, const struct log *log)
{
	int err = imports_bind(rt, options) ?: open_device(rt, log);

	err = err ?: attach_program(rt, options, log);
	err = err ?: confine(options, log);
	err = err ?: place_globals(rt, log);
	err = err ?: give_stdio(rt, !(options->flags & KGMP_NO_STDIO), log);
	err = err ?: reserve_signal(log);
	err = err ?: start_private(rt, options, log);
	err = err ?: start_pool(rt, log);
	if (!err && exports_run_constructors(rt))
		return log_line(log, -ENOMEM, "no memory to run the program's constructors");
	return err;
}

int kgmp_load(struct kgmp **rt, const void *image, size_t size, const struct kgmp_options *options)
{
	struct kgmp_options known;
	struct kgmp *made;
	struct log log;
	int err;

	*rt = NULL;
	err = read_options(&known, options, &log);
	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	if (!made)
		return log_line(&log, -ENOMEM, "out of memory");
	made->fd = -1;
	made->tls = (struct tls_owner)TLS_OWNER_INITIALIZER;
	made->owner = getpid();
	err = open_image(made, image, size, &log) ?: start(made, &known, &log);
	if (err) {
		kgmp_unload(made);
		return err;
	}
	*rt = made;
	return 0;
}

int kgmp_load_file(struct kgmp **rt, const char *path, const struct kgmp_options *options)
{
	struct kgmp_options known;
	struct log log;
	char *image;
	long size;
	int err;

	*rt = NULL;
	err = read_options(&known, options, &log);
	if (err)
		return err;
	size = file_read(path, &image);
	if (size < 0)
		return log_line(&log, (int)size, "cannot read the image: %s", strerror((int)-size));
	err = kgmp_load(rt, image, (size_t)size, options);
	free(image);
	return err;
}

/* After a shutdown that gave @err. That thread may never come back, and needs @rt if it does. */
static bool has_stuck_m(const struct kgmp *rt, int err)
{
	return rt->threads && err == -ETIMEDOUT;
}

/* A forked child has none of the threads, and the module refuses it. */
int kgmp_shutdown(struct kgmp *rt)
{
	int err;

	do {
		err = runtime_ioctl(rt, KGMP_IOC_SHUTDOWN, NULL);
	} while (err == -EINTR);
	if (rt->owner != getpid() || has_stuck_m(rt, err))
		return err;
	threads_join(rt->threads);
	if (rt->pool)
		pool_join(rt->pool);
	return err;
}

void kgmp_unload(struct kgmp *rt)
{
	if (!rt)
		return;
	if (rt->fd >= 0) {
		if (has_stuck_m(rt, kgmp_shutdown(rt)))
			return;
		close(rt->fd);
	}
	threads_free(rt->threads);
	pool_free(rt->pool);
	/* In a child the arena's addresses are a hole, which something else may have filled. */
	if (rt->owner == getpid()) {
		arena_destroy(&rt->arena);
		tls_end(&rt->tls);
	}
	imports_free(&rt->imports);
	kgmp_image_close(&rt->image);
	free(rt);
}
