/* SPDX-License-Identifier: MIT */
/* What kgmp_go() and kgmp_scope_go() expand to. Programs include <kgmp/task.h> instead. */
#ifndef KGMP_GO_H
#define KGMP_GO_H

long __kgmp_spawn(void (*fn)(void), long a0, long a1, long a2, long a3);
/* Spawns a function with a wide result: one of @size bytes, which is returned through memory. */
long __kgmp_spawn_wide(unsigned long size, void (*fn)(void), long a0, long a1, long a2, long a3);
struct kgmp_scope;
long __kgmp_scope_spawn(struct kgmp_scope *scope, void (*fn)(void), long a0, long a1, long a2,
			long a3);

/*
 * Values of __builtin_classify_type(). Those of integers are less than a pointer's, and those of
 * structs and unions are greater than a complex number's.
 */
#define __KGMP_CLASS_POINTER 5
#define __KGMP_CLASS_COMPLEX 9

/* clang-format off */
/* NOLINTBEGIN(bugprone-branch-clone,bugprone-sizeof-expression) */

/* The type of @x as a value: an array has decayed, and a bit-field or a char is an int. */
#define __KGMP_VALUE_TYPE(x) __typeof__(1 ? (x) : (x))

#ifdef __KGMP__
#define __KGMP_IS_WIDE(result) (__builtin_classify_type(result) >= __KGMP_CLASS_COMPLEX)
#define __KGMP_IN_REGISTERS(size) ((size) <= sizeof(long))
#else
#define __KGMP_IS_WIDE(result) (!__KGMP_IN_REGISTERS(sizeof(result)))
#define __KGMP_IN_REGISTERS(size) ((size) <= 2 * sizeof(long))
#endif

#define __KGMP_WORD(a) ({								\
	_Static_assert(__builtin_classify_type(a) <= __KGMP_CLASS_POINTER &&		\
		       sizeof(__KGMP_VALUE_TYPE(a)) <= sizeof(long),			\
		       "kgmp_go() passes only integers and pointers");			\
	(long)(a);									\
})

/*
 * Replaces an integer argument with a long variable. If the parameter is floating-point, the
 * compiler then reports the conversion, which it would not do for a constant.
 */
#define __KGMP_PROBE(a) \
	__builtin_choose_expr(__builtin_classify_type(a) < __KGMP_CLASS_POINTER, __kgmp_probe, a)

#define __KGMP_SPAWN_ALONE(scope, fn, ...) ({						\
	_Static_assert(__kgmp_wide || __KGMP_IN_REGISTERS(__kgmp_size),			\
		       "kgmp_go() cannot drop a 128-bit integer");			\
	__builtin_choose_expr(__kgmp_wide,						\
		__kgmp_spawn_wide(__kgmp_size, (void (*)(void))(fn), __VA_ARGS__),	\
		__kgmp_spawn((void (*)(void))(fn), __VA_ARGS__));			\
})

#define __KGMP_SPAWN_CHILD(scope, fn, ...) ({						\
	_Static_assert(__builtin_types_compatible_p(__typeof__(*__kgmp_result), int),	\
		       "kgmp_scope_go() needs a function that returns an int");		\
	__kgmp_scope_spawn(scope, (void (*)(void))(fn), __VA_ARGS__);			\
})

/*
 * @how is __KGMP_SPAWN_ALONE or __KGMP_SPAWN_CHILD. @call and @probe are calls of @fn that never
 * run: they are there so that the compiler checks the arguments' types.
 */
#define __KGMP_SPAWN(how, scope, fn, call, probe, ...) __extension__({			\
	__typeof__(call) *__kgmp_result = 0;						\
	_Pragma("clang diagnostic push")						\
	_Pragma("clang diagnostic ignored \"-Weverything\"")				\
	_Pragma("clang diagnostic error \"-Wimplicit-int-float-conversion\"")		\
	enum {										\
		__kgmp_size = sizeof(*__kgmp_result),					\
		__kgmp_wide = __KGMP_IS_WIDE(*__kgmp_result)				\
	};										\
	if (0) {									\
		long __kgmp_probe = 0;							\
		(void)(probe);								\
	}										\
	_Pragma("clang diagnostic pop")							\
	how(scope, fn, __VA_ARGS__);							\
})

#define __KGMP_GO0(how, scope, fn) __KGMP_SPAWN(how, scope, fn, (fn)(), 0, 0, 0, 0, 0)
#define __KGMP_GO1(how, scope, fn, a) \
	__KGMP_SPAWN(how, scope, fn, (fn)(a), (fn)(__KGMP_PROBE(a)), __KGMP_WORD(a), 0, 0, 0)
#define __KGMP_GO2(how, scope, fn, a, b)							\
	__KGMP_SPAWN(how, scope, fn, (fn)(a, b), (fn)(__KGMP_PROBE(a), __KGMP_PROBE(b)),	\
		     __KGMP_WORD(a), __KGMP_WORD(b), 0, 0)
#define __KGMP_GO3(how, scope, fn, a, b, c)					\
	__KGMP_SPAWN(how, scope, fn, (fn)(a, b, c),				\
		     (fn)(__KGMP_PROBE(a), __KGMP_PROBE(b), __KGMP_PROBE(c)),	\
		     __KGMP_WORD(a), __KGMP_WORD(b), __KGMP_WORD(c), 0)
#define __KGMP_GO4(how, scope, fn, a, b, c, d)							\
	__KGMP_SPAWN(how, scope, fn, (fn)(a, b, c, d),						\
		     (fn)(__KGMP_PROBE(a), __KGMP_PROBE(b), __KGMP_PROBE(c), __KGMP_PROBE(d)),	\
		     __KGMP_WORD(a), __KGMP_WORD(b), __KGMP_WORD(c), __KGMP_WORD(d))
#define __KGMP_GON(...) ({ _Static_assert(0, "kgmp_go() passes at most four arguments"); 0L; })

#define __KGMP_GO_PICK(fn, a, b, c, d, e, f, g, h, i, j, k, l, n, ...) __KGMP_GO##n
#define __KGMP_GO(how, scope, ...) \
	__KGMP_GO_PICK(__VA_ARGS__, N, N, N, N, N, N, N, N, 4, 3, 2, 1, 0, 0)(how, scope, __VA_ARGS__)

/* NOLINTEND(bugprone-branch-clone,bugprone-sizeof-expression) */
/* clang-format on */

#endif
