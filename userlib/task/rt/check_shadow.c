// SPDX-License-Identifier: MIT
/* The marks of --check=heap, the checks that the compiler calls, and their reports. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "check_shadow.h"

/* Marks are allocated for one region of the arena at a time, and are never freed. */
#define REGION (512UL << 10)
#define MARKS (REGION / GRANULE)
#define MARKS_PER_WORD 8
/* A longer "file:line" loses its start, so that two fit a panic's text. */
#define SITE_MAX 160

static uint8_t *regions[ARENA_SPAN / REGION];

/* Returns NULL if the region has no marks yet, which means that all of it is CLEAR. */
static uint8_t *find_mark(const void *address)
{
	uint32_t offset = (uintptr_t)address;
	/* Pairs with the compare-exchange in __kgmp_shadow_reserve(), which follows the zeroing. */
	uint8_t *marks = __atomic_load_n(&regions[offset / REGION], __ATOMIC_ACQUIRE);

	return marks ? marks + offset % REGION / GRANULE : NULL;
}

static uint8_t mark_at(const void *address)
{
	const uint8_t *mark = find_mark(address);

	return mark ? *mark : CLEAR;
}

static size_t left_in_region(const void *address)
{
	return REGION - (uintptr_t)address % REGION;
}

bool __kgmp_shadow_reserve(const void *start, size_t size)
{
	for (const void *at = start; at < start + size; at += left_in_region(at)) {
		uint8_t *marks, *none = NULL;

		if (find_mark(at))
			continue;
		marks = calloc(1, MARKS);
		if (!marks)
			return false;
		if (!__atomic_compare_exchange_n(&regions[(uint32_t)(uintptr_t)at / REGION], &none,
						 marks, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
			free(marks);
	}
	return true;
}

void __kgmp_shadow_mark(const void *start, size_t size, uint8_t mark)
{
	for (size_t part; size; start += part, size -= part) {
		part = MIN(size, left_in_region(start));
		memset(find_mark(start), mark, part / GRANULE);
	}
}

struct header *__kgmp_shadow_header(const void *memory)
{
	if (!is_in_arena(memory) || (uintptr_t)memory % GRANULE || mark_at(memory - 1) != BEFORE ||
	    mark_at(memory) == BEFORE)
		return NULL;
	return (struct header *)memory - 1;
}

/* The block that @address is in, or in a red zone of. NULL if there is none. */
static const struct header *find_block(const void *address)
{
	const void *at = address - (uintptr_t)address % GRANULE;
	const struct header *header;

	while (mark_at(at) == BEFORE)
		at += GRANULE;
	while (is_in_arena(at - GRANULE) && find_mark(at - GRANULE) &&
	       mark_at(at - GRANULE) != BEFORE)
		at -= GRANULE;
	header = __kgmp_shadow_header(at);
	return header && address < at - header->lead + header->extent ? header : NULL;
}

/* These append text and return its new end. They avoid stdio, where the fault may be. */
static __attribute__((noinline)) char *add_text(char *end, const char *text)
{
	while (*text)
		*end++ = *text++;
	return end;
}

static __attribute__((noinline)) char *add_bytes(char *end, const char *before, size_t count)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits) - 1;
	const char *unit = count == 1 ? " byte" : " bytes";

	*first = 0;
	do {
		*--first = (char)('0' + count % 10);
	} while (count /= 10);
	return add_text(add_text(add_text(end, before), first), unit);
}

static __attribute__((noinline)) char *add_site(char *end, const char *event, const char *site)
{
	size_t length = 0;

	end = add_text(end, event);
	if (!site)
		return add_text(end, " by the host");
	while (site[length])
		length++;
	if (length <= SITE_MAX)
		return add_text(add_text(end, " at "), site);
	return add_text(add_text(end, " at ..."), site + length - SITE_MAX);
}

static __attribute__((cold, noinline)) _Noreturn void report(char *text, char *end,
							     const void *address)
{
	const struct header *header = find_block(address);
	const void *start;

	if (!header)
		__kgmp_fail_check(text, end - text);
	start = header + 1;
	if (address < start)
		end = add_text(add_bytes(end, ", ", start - address), " before");
	else if (address >= start + header->size)
		end = add_text(add_bytes(end, ", ", address - start - header->size), " after");
	else if (address > start)
		end = add_text(add_bytes(end, ", ", address - start), " into");
	else
		end = add_text(end, ", at the start of");
	end = add_site(add_bytes(end, " a block of ", header->size), ", allocated",
		       header->allocated_at);
	if (header->is_freed)
		end = add_site(end, ", freed", header->freed_at);
	__kgmp_fail_check(text, end - text);
}

void __kgmp_shadow_report(const char *fault, const void *address)
{
	char text[KGMP_PANIC_TEXT_SIZE];

	report(text, add_text(text, fault), address);
}

static __attribute__((cold, noinline)) _Noreturn void report_access(const void *address,
								    size_t size, bool is_write)
{
	const struct header *header = find_block(address);
	char text[KGMP_PANIC_TEXT_SIZE], *end;

	end = add_text(text, header && header->is_freed ? "use after free: " : "heap overflow: ");
	end = add_bytes(end, is_write ? "write of " : "read of ", size);
	report(text, end, address);
}

/* Returns a number of bytes from the granule at @at on that are all CLEAR, or 0 if it is not. */
static size_t clear_run(const void *at)
{
	const uint8_t *mark = find_mark(at);

	if (!mark)
		return left_in_region(at);
	if ((uintptr_t)mark % MARKS_PER_WORD == 0 && !*(const uint64_t *)mark)
		return (size_t)MARKS_PER_WORD * GRANULE;
	return *mark == CLEAR ? GRANULE : 0;
}

static __attribute__((noinline)) void check_range(const void *start, size_t size, bool is_write)
{
	const void *at = start - (uintptr_t)start % GRANULE, *end = start + MIN(size, ARENA_SPAN);
	size_t run;

	if (!size || !is_in_arena(start))
		return;
	while (at < end && (run = clear_run(at)))
		at += run;
	if (at < end && mark_at(at) < GRANULE)
		at += mark_at(at);
	if (at < end)
		report_access(MAX(at, start), size, is_write);
}

static bool is_plainly_fine(const void *start, size_t size)
{
	return size <= GRANULE - (uintptr_t)start % GRANULE && mark_at(start) == CLEAR;
}

__attribute__((noinline)) void __kgmp_check_read(const void *start, size_t size)
{
	if (!is_plainly_fine(start, size))
		check_range(start, size, false);
}

__attribute__((noinline)) void __kgmp_check_write(const void *start, size_t size)
{
	if (!is_plainly_fine(start, size))
		check_range(start, size, true);
}

static void check_vector(const struct iovec *vector, size_t count, bool is_write)
{
	if (count > IOV_MAX || !is_in_arena(vector))
		return;
	check_range(vector, count * sizeof(*vector), false);
	for (size_t i = 0; i < count; i++)
		check_range(vector[i].iov_base, vector[i].iov_len, is_write);
}

static void check_message(const struct msghdr *message, bool is_write)
{
	if (!is_in_arena(message))
		return;
	check_range(message, sizeof(*message), is_write);
	check_range(message->msg_name, message->msg_namelen, is_write);
	check_range(message->msg_control, message->msg_controllen, is_write);
	check_vector(message->msg_iov, message->msg_iovlen, is_write);
}

void __kgmp_check_read_vector(const struct iovec *vector, size_t count)
{
	check_vector(vector, count, false);
}

void __kgmp_check_write_vector(const struct iovec *vector, size_t count)
{
	check_vector(vector, count, true);
}

/* The compiler passes every checker two arguments of the checked call, needed or not. */
void __kgmp_check_read_message(const struct msghdr *message, long flags __attribute__((unused)))
{
	check_message(message, false);
}

void __kgmp_check_write_message(const struct msghdr *message, long flags __attribute__((unused)))
{
	check_message(message, true);
}
