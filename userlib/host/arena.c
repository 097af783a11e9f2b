// SPDX-License-Identifier: MIT
/*
 * Makes and maps a BPF arena. Tasks use only the low 32 bits of an address, so the arena starts
 * KGMP_ARENA_GUARD past a 4 GiB boundary: a null pointer then lands where no page can be. The
 * guard, and one page after the arena, stay reserved and unreadable.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "arena.h"
#include "image.h"

/* BPF_MAP_TYPE_ARENA, which the headers of a distribution's older kernel lack. */
#define MAP_TYPE_ARENA 33

static uint64_t reserved_size(uint64_t size)
{
	return KGMP_ARENA_GUARD + size + (uint64_t)getpagesize();
}

/* Maps 4 GiB more than it needs, which must contain a boundary, and unmaps the excess. */
static int reserve(struct arena *arena, uint64_t size)
{
	uint64_t needed = reserved_size(size), taken = needed + ARENA_SPAN, before;
	char *range = mmap(NULL, taken, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (range == MAP_FAILED)
		return -errno;
	before = -(uint64_t)range % ARENA_SPAN;
	if (before)
		munmap(range, before);
	munmap(range + before + needed, ARENA_SPAN - before);
	arena->start = (uint64_t)range + before + KGMP_ARENA_GUARD;
	arena->size = size;
	return 0;
}

static int create_map(const struct arena *arena, const struct log *log)
{
	struct bpf_map_create_opts options = {
		.sz = sizeof(options),
		.map_flags = KGMP_ARENA_MAP_FLAGS,
		.map_extra = arena->start,
	};
	int fd = bpf_map_create((enum bpf_map_type)MAP_TYPE_ARENA, "kgmp", 0, 0,
				(uint32_t)(arena->size / (uint64_t)getpagesize()), &options);

	if (fd >= 0)
		return fd;
	if (fd == -EPERM || fd == -EACCES)
		return log_line(
			log, fd,
			"bpf() was refused: run with CAP_BPF and CAP_PERFMON, outside any user namespace or seccomp filter");
	if (fd == -EINVAL || fd == -EOPNOTSUPP || fd == -ENOSYS)
		return log_line(
			log, -EOPNOTSUPP,
			"this kernel has no BPF arenas: run 'kgmp doctor' to see what it lacks");
	return log_line(log, fd, "cannot create the arena: %s", strerror(-fd));
}

int arena_create(struct arena *arena, uint64_t size, const struct log *log)
{
	uint64_t largest = ARENA_SPAN - KGMP_ARENA_GUARD;
	int fd, err;

	if (size > ARENA_SPAN)
		return log_line(log, -ERANGE, "max_memory is too large: ask for 4 GiB at most");
	size = size ? MIN(roundup(size, (uint64_t)getpagesize()), largest) : largest;
	err = reserve(arena, size);
	if (err)
		return log_line(log, err, "no address space for the arena: raise 'ulimit -v'");
	fd = create_map(arena, log);
	if (fd < 0)
		return fd;
	if (mmap((void *)arena->start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
		 0) != MAP_FAILED)
		return fd;
	err = log_line(log, -errno, "cannot map the arena: %m");
	close(fd);
	return err;
}

void arena_destroy(struct arena *arena)
{
	if (arena->size)
		munmap((void *)(arena->start - KGMP_ARENA_GUARD), reserved_size(arena->size));
	arena->size = 0;
}

int arena_copy_string(const struct arena *arena, uint64_t address, char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (!arena_holds(arena, address + i, 1))
			return -EFAULT;
		text[i] = ((const char *)address)[i];
		if (!text[i])
			return 0;
	}
	return -ENAMETOOLONG;
}
