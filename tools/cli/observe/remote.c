// SPDX-License-Identifier: MIT
/*
 * Reads other processes' runtimes. The module lists their tasks, and the stacks and the image are
 * read from the owner's memory.
 */
#include <errno.h>
#include <kgmp/kgmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "census.h"
#include "cli.h"
#include "preflight.h"
#include "remote.h"
#include "support.h"

/* The arena is read in blocks, since tasks that are listed together often have adjacent stacks. */
#define BLOCK_SIZE 16384

struct arena_reader {
	struct kgmp_ioc_inspect runtime;
	uint64_t block_start, block_end;
	char block[BLOCK_SIZE];
};

static int device;

void remote_init(void)
{
	char why[KGMP_LOG_SIZE];
	const struct log log = { why, sizeof(why) };

	device = preflight_device(&log);
	if (device < 0)
		die("%s", why);
}

bool remote_find(uint32_t id, struct kgmp_ioc_inspect *runtime)
{
	*runtime = (struct kgmp_ioc_inspect){ .id = id };
	if (!ioctl(device, KGMP_IOC_INSPECT, runtime))
		return true;
	if (errno == EPERM)
		die("looking into runtimes needs CAP_SYS_PTRACE: run as root");
	if (errno != ENOENT)
		die("cannot list the runtimes: %m");
	return false;
}

static int read_owner(pid_t pid, uint64_t address, void *buffer, size_t size)
{
	const struct iovec local = { buffer, size }, remote = { (void *)address, size };
	ssize_t count = process_vm_readv(pid, &local, 1, &remote, 1, 0);

	if (count < 0)
		return -errno;
	return (size_t)count == size ? 0 : -EFAULT;
}

const char *remote_image(const struct kgmp_ioc_inspect *runtime, struct kgmp_image *image)
{
	const char *why = NULL;
	void *bytes;
	int err;

	if (!runtime->image_size || runtime->image_size > INT32_MAX)
		return "its owner has not said where it is";
	bytes = or_die(malloc(runtime->image_size));
	err = read_owner(runtime->pid, runtime->image, bytes, runtime->image_size);
	if (err)
		why = strerror(-err);
	else if (!kgmp_image_open(image, bytes, runtime->image_size, &why))
		why = NULL;
	free(bytes);
	return why;
}

/* Reads only the part of the arena that has pages, since a read beyond it would allocate one. */
static int read_arena(void *context, uint64_t address, void *buffer, size_t size)
{
	struct arena_reader *reader = context;
	const struct kgmp_ioc_inspect *runtime = &reader->runtime;
	uint64_t end = runtime->arena + runtime->arena_bytes;

	if (address < runtime->arena || address > end || size > end - address)
		return -EFAULT;
	if (address < reader->block_start || address + size > reader->block_end) {
		uint64_t start = address - address % BLOCK_SIZE;
		int err;

		end = MIN(end, start + BLOCK_SIZE);
		if (address + size > end)
			return read_owner(runtime->pid, address, buffer, size);
		err = read_owner(runtime->pid, start, reader->block, end - start);
		reader->block_start = start;
		reader->block_end = err ? 0 : end;
		if (err)
			return err;
	}
	memcpy(buffer, reader->block + (address - reader->block_start), size);
	return 0;
}

static int list_tasks(void *context, struct kgmp_ioc_tasks *list)
{
	struct arena_reader *reader = context;
	struct kgmp_ioc_inspect_tasks request = { .id = reader->runtime.id, .list = *list };
	int count = ioctl(device, KGMP_IOC_INSPECT_TASKS, &request);

	if (count < 0)
		return -errno;
	*list = request.list;
	reader->block_end = 0;
	/* Read the arena's size again: it may have grown to hold these tasks' stacks. */
	if (!remote_find(request.id, &reader->runtime) || reader->runtime.id != request.id)
		return -ENOENT;
	return count;
}

int remote_print_stacks(FILE *out, const struct kgmp_ioc_inspect *runtime,
			const struct kgmp_image *image)
{
	struct arena_reader reader = { .runtime = *runtime };
	const struct stack_source source = { image, read_arena, &reader };

	return census_print(out, &source, list_tasks, &reader);
}
