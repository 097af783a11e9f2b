// SPDX-License-Identifier: MIT
/*
 * Anonymous private mappings, which are runs of the heap's pages. A tree says which pages are
 * mapped, so that munmap() can take any range and put back nothing else.
 */
#include <errno.h>
#include <kgmp/task.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "heap/cache.h"
#include "heap/pages.h"

#define HARMLESS_FLAGS (MAP_NORESERVE | MAP_POPULATE | MAP_NONBLOCK | MAP_STACK)
#define MAX_LENGTH (1UL << 47)

struct range {
	void *start, *end;
};

static struct kgmp_mutex lock;
static void *mappings;

/* Ranges that overlap compare as equal, so a search finds any mapping that a range touches. */
static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

static struct range *any_mapping_in(struct range range)
{
	struct range **node = (struct range **)tfind(&range, &mappings, compare);

	return node ? *node : NULL;
}

static bool add_mapping(struct range range)
{
	struct range *mapping = malloc(sizeof(*mapping));

	if (!mapping)
		return false;
	*mapping = range;
	if (tsearch(mapping, &mappings, compare))
		return true;
	free(mapping);
	return false;
}

static void put_range(struct range range)
{
	pages_put(range.start, range.end - range.start, MALLOC);
	count_use(MALLOC, range.start - range.end);
}

/* Only a cut from the middle can fail, since it makes two mappings of one. */
static bool cut(struct range *mapping, struct range range)
{
	struct range whole = *mapping;

	if (range.start > whole.start) {
		mapping->end = range.start;
		if (range.end < whole.end && !add_mapping((struct range){ range.end, whole.end })) {
			*mapping = whole;
			return false;
		}
	} else if (range.end < whole.end) {
		mapping->start = range.end;
	} else {
		tdelete(mapping, &mappings, compare);
		free(mapping);
	}
	put_range((struct range){ MAX(range.start, whole.start), MIN(range.end, whole.end) });
	return true;
}

static bool unmap(struct range range)
{
	struct range *mapping;

	while ((mapping = any_mapping_in(range))) {
		if (!cut(mapping, range))
			return false;
	}
	return true;
}

/* If there is no memory, @run->start stays NULL. */
static void map(struct run *run, size_t size)
{
	__kgmp_pages_get(run, size, MALLOC);
	if (!run->start) {
		__kgmp_heap_flush();
		__kgmp_pages_get(run, size, MALLOC);
		if (!run->start)
			return;
	}
	count_use(MALLOC, size);
	if (!add_mapping((struct range){ run->start, run->start + size })) {
		put_range((struct range){ run->start, run->start + size });
		run->start = NULL;
	}
}

static bool is_range(const void *start, size_t length)
{
	return (uintptr_t)start % PAGE == 0 && MAX((uintptr_t)start, length) <= MAX_LENGTH;
}

static struct range range_of(void *start, size_t length)
{
	return (struct range){ start, start + roundup(length, PAGE) };
}

/* Tasks can read and write every page of the arena, and run none. */
static bool is_enforced(int protection)
{
	return (protection | PROT_READ) == (PROT_READ | PROT_WRITE);
}

static int fail(int error)
{
	errno = error;
	return -1;
}

static void *fail_to_map(int error)
{
	errno = error;
	return MAP_FAILED;
}

void *mmap(void *hint, size_t length, int protection, int flags, int fd, off_t offset)
{
	size_t size = roundup(length, PAGE);
	struct run run;

	(void)hint;
	(void)fd;
	if (!length || offset % PAGE || !(flags & MAP_TYPE))
		return fail_to_map(EINVAL);
	if (!(flags & MAP_ANONYMOUS))
		return fail_to_map(ENODEV);
	if ((flags & ~HARMLESS_FLAGS) != (MAP_PRIVATE | MAP_ANONYMOUS) || !is_enforced(protection))
		return fail_to_map(ENOTSUP);
	if (length > MAX_REQUEST)
		return fail_to_map(ENOMEM);

	kgmp_lock(&lock);
	map(&run, size);
	kgmp_unlock(&lock);
	if (!run.start)
		return fail_to_map(ENOMEM);
	return run.zeroed ? run.start : memset(run.start, 0, size);
}

int munmap(void *start, size_t length)
{
	bool unmapped;

	if (!length || !is_range(start, length))
		return fail(EINVAL);
	kgmp_lock(&lock);
	unmapped = unmap(range_of(start, length));
	kgmp_unlock(&lock);
	return unmapped ? 0 : fail(ENOMEM);
}

static bool extend(struct range *mapping, size_t more)
{
	if (!pages_get_at(mapping->end, more, MALLOC))
		return false;
	count_use(MALLOC, more);
	memset(mapping->end, 0, more);
	mapping->end += more;
	return true;
}

static void *move(struct range old, size_t size)
{
	size_t old_size = old.end - old.start;
	struct run run;

	map(&run, size);
	if (!run.start)
		return fail_to_map(ENOMEM);
	memcpy(run.start, old.start, old_size);
	if (!run.zeroed)
		memset(run.start + old_size, 0, size - old_size);
	if (unmap(old))
		return run.start;
	unmap(range_of(run.start, size));
	return fail_to_map(ENOMEM);
}

static void *remap(struct range old, size_t size, bool may_move)
{
	struct range *mapping = any_mapping_in(old);
	void *end = old.start + size;

	if (!mapping || mapping->start > old.start || mapping->end < old.end)
		return fail_to_map(EFAULT);
	if (end < old.end && !cut(mapping, (struct range){ end, old.end }))
		return fail_to_map(ENOMEM);
	if (end <= old.end || (mapping->end == old.end && extend(mapping, end - old.end)))
		return old.start;
	return may_move ? move(old, size) : fail_to_map(ENOMEM);
}

void *mremap(void *start, size_t old_length, size_t length, int flags, ...)
{
	void *result;

	if (!old_length || !length || !is_range(start, old_length))
		return fail_to_map(EINVAL);
	if (flags & ~MREMAP_MAYMOVE)
		return fail_to_map(ENOTSUP);
	if (length > MAX_REQUEST)
		return fail_to_map(ENOMEM);
	kgmp_lock(&lock);
	result = remap(range_of(start, old_length), roundup(length, PAGE), flags);
	kgmp_unlock(&lock);
	return result;
}

int mprotect(void *start, size_t length, int protection)
{
	if (!is_range(start, length))
		return fail(EINVAL);
	return is_enforced(protection) ? 0 : fail(ENOTSUP);
}

/* Zeroes the pages as far as they are mapped, and says whether all are. */
static bool wipe(struct range range)
{
	while (range.start < range.end) {
		struct range *mapping = any_mapping_in(range_of(range.start, PAGE));
		size_t size;

		if (!mapping)
			return false;
		size = MIN(range.end, mapping->end) - range.start;
		memset(range.start, 0, size);
		range.start += size;
	}
	return true;
}

int madvise(void *start, size_t length, int advice)
{
	bool wiped;

	if (!is_range(start, length))
		return fail(EINVAL);
	switch (advice) {
	case MADV_NORMAL:
	case MADV_RANDOM:
	case MADV_SEQUENTIAL:
	case MADV_WILLNEED:
	case MADV_FREE:
	case MADV_HUGEPAGE:
	case MADV_NOHUGEPAGE:
		return 0;
	case MADV_DONTNEED:
		kgmp_lock(&lock);
		wiped = wipe(range_of(start, length));
		kgmp_unlock(&lock);
		return wiped ? 0 : fail(ENOMEM);
	default:
		return fail(EINVAL);
	}
}

int posix_madvise(void *start, size_t length, int advice)
{
	return is_range(start, length) && (unsigned int)advice <= POSIX_MADV_DONTNEED ? 0 : EINVAL;
}
