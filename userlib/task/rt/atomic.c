// SPDX-License-Identifier: MIT
/*
 * The atomics that BPF lacks. Up to 8 bytes, they are loops around a
 * compare-exchange of the word that holds the object, so they are lock-free and
 * the host can share such objects. Larger objects take a lock.
 */
#include "atomic.h"

#include <kgmp/task.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LOCKS 64

typedef unsigned __int128 uint128_t;

/* An object of up to 8 bytes, as bits of an aligned word. */
struct field {
	uint64_t *word;
	unsigned int shift, unused;
};

static struct field field_at(void *object, size_t size)
{
	uintptr_t address = (uintptr_t)object;

	return (struct field){ (uint64_t *)(address & ~7UL), address % 8 * 8, 64 - 8 * size };
}

static uint64_t field_in(struct field field, uint64_t word)
{
	return word >> field.shift << field.unused >> field.unused;
}

/* Relaxed, since a compare-exchange always confirms the value. */
static uint64_t field_load(struct field field)
{
	return field_in(field, __atomic_load_n(field.word, __ATOMIC_RELAXED));
}

/*
 * Returns the old value. A change to the object's neighbours is no reason to fail. The program may
 * have asked that a failure be ordered too, so a failure's value comes from an ordered load.
 */
uint64_t __kgmp_atomic_compare_exchange(void *object, size_t size, uint64_t expected,
					uint64_t desired)
{
	struct field field = field_at(object, size);
	uint64_t change = (expected ^ desired) << field.unused >> field.unused << field.shift;
	uint64_t word = __atomic_load_n(field.word, __ATOMIC_RELAXED);

	do {
		if (field_in(field, word) != expected)
			word = __atomic_load_n(field.word, __ATOMIC_SEQ_CST);
	} while (field_in(field, word) == expected &&
		 !__atomic_compare_exchange_n(field.word, &word, word ^ change, 0, __ATOMIC_SEQ_CST,
					      __ATOMIC_RELAXED));
	return field_in(field, word);
}

/* The operands are shifted up to the top bit, so that this serves every size, signed or not. */
static uint128_t apply(enum kgmp_atomic_op op, uint128_t old, uint128_t operand)
{
	switch (op) {
	case KGMP_ATOMIC_ADD:
		return old + operand;
	case KGMP_ATOMIC_SUB:
		return old - operand;
	case KGMP_ATOMIC_AND:
		return old & operand;
	case KGMP_ATOMIC_NAND:
		return ~(old & operand);
	case KGMP_ATOMIC_OR:
		return old | operand;
	case KGMP_ATOMIC_XOR:
		return old ^ operand;
	case KGMP_ATOMIC_MAX:
		return (__int128)old > (__int128)operand ? old : operand;
	case KGMP_ATOMIC_MIN:
		return (__int128)old < (__int128)operand ? old : operand;
	case KGMP_ATOMIC_UMAX:
		return old > operand ? old : operand;
	case KGMP_ATOMIC_UMIN:
		return old < operand ? old : operand;
	default:
		return operand;
	}
}

__attribute__((flatten)) uint64_t __kgmp_atomic_update(void *object, size_t size, long op,
						       uint64_t operand)
{
	struct field field = field_at(object, size);
	uint128_t top = (uint128_t)(operand << field.unused) << 64;
	uint64_t old, new;

	do {
		old = field_load(field);
		new = apply(op, (uint128_t)(old << field.unused) << 64, top) >> 64;
	} while (__kgmp_atomic_compare_exchange(object, size, old, new >> field.unused) != old);
	return old;
}

union number {
	uint64_t bits;
	float single;
	double twice;
};

static double apply_float(enum kgmp_atomic_op op, double old, double operand)
{
	if (op == KGMP_ATOMIC_MAX)
		return __builtin_fmax(old, operand);
	if (op == KGMP_ATOMIC_MIN)
		return __builtin_fmin(old, operand);
	return op == KGMP_ATOMIC_ADD ? old + operand : old - operand;
}

uint64_t __kgmp_atomic_update_float(void *object, size_t size, long op, uint64_t bits)
{
	union number operand = { bits }, old, new = { 0 };

	do {
		old.bits = field_load(field_at(object, size));
		if (size == sizeof(float))
			new.single = (float)apply_float(op, old.single, operand.single);
		else
			new.twice = apply_float(op, old.twice, operand.twice);
	} while (__kgmp_atomic_compare_exchange(object, size, old.bits, new.bits) != old.bits);
	return old.bits;
}

struct kgmp_mutex locks[LOCKS] __asm__(KGMP_ATOMIC_LOCKS);

static struct kgmp_mutex *lock(const void *object)
{
	struct kgmp_mutex *held = &locks[(uintptr_t)object / 16 % LOCKS];

	kgmp_lock(held);
	return held;
}

uint128_t __kgmp_atomic_update_16(uint128_t *object, long op, uint128_t operand)
{
	struct kgmp_mutex *held = lock(object);
	uint128_t old = *object;

	*object = apply(op, old, operand);
	kgmp_unlock(held);
	return old;
}

uint128_t __kgmp_atomic_compare_exchange_16(uint128_t *object, uint128_t expected,
					    uint128_t desired)
{
	struct kgmp_mutex *held = lock(object);
	uint128_t old = *object;

	if (old == expected)
		*object = desired;
	kgmp_unlock(held);
	return old;
}

uint128_t __kgmp_atomic_load_16(const uint128_t *object)
{
	struct kgmp_mutex *held = lock(object);
	uint128_t value = *object;

	kgmp_unlock(held);
	return value;
}

/*
 * clang calls these for objects of any other size. Their names are builtins, which C code cannot
 * define, so they get them through asm labels.
 */
void any_load(size_t size, const void *object, void *value) __asm__("__atomic_load");
void any_store(size_t size, void *object, const void *value) __asm__("__atomic_store");
void any_exchange(size_t size, void *object, const void *value,
		  void *old) __asm__("__atomic_exchange");
_Bool any_compare_exchange(size_t size, void *object, void *expected, const void *desired,
			   int success, int failure) __asm__("__atomic_compare_exchange");
_Bool any_is_lock_free(size_t size, const void *object) __asm__("__atomic_is_lock_free");

void any_load(size_t size, const void *object, void *value)
{
	struct kgmp_mutex *held = lock(object);

	memcpy(value, object, size);
	kgmp_unlock(held);
}

void any_store(size_t size, void *object, const void *value)
{
	struct kgmp_mutex *held = lock(object);

	memcpy(object, value, size);
	kgmp_unlock(held);
}

void any_exchange(size_t size, void *object, const void *value, void *old)
{
	struct kgmp_mutex *held = lock(object);

	/* A byte at a time, since @value and @old may be the same. */
	for (size_t i = 0; i < size; i++) {
		char byte = ((char *)object)[i];

		((char *)object)[i] = ((const char *)value)[i];
		((char *)old)[i] = byte;
	}
	kgmp_unlock(held);
}

_Bool any_compare_exchange(size_t size, void *object, void *expected, const void *desired,
			   int success __attribute__((unused)), int failure __attribute__((unused)))
{
	struct kgmp_mutex *held = lock(object);
	_Bool same = !memcmp(object, expected, size);

	memcpy(same ? object : expected, same ? desired : object, size);
	kgmp_unlock(held);
	return same;
}

_Bool any_is_lock_free(size_t size, const void *object)
{
	return size <= 8 && !(size & (size - 1)) && !((uintptr_t)object & (size - 1));
}
