/* SPDX-License-Identifier: MIT */
/* What every part of the compiler uses. It runs once and exits, so it frees little. */
#ifndef KGMP_CC_H
#define KGMP_CC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* An array that grows. All zero is empty. */
#define DECLARE_VECTOR(name, type) \
	struct {                   \
		type *items;       \
		size_t count;      \
	} name

/* Gives the new item's index. */
#define push(vector, ...)                                                        \
	({                                                                       \
		__auto_type pushed_to = (vector);                                \
		typeof(*pushed_to->items) pushed = (__VA_ARGS__);                \
		pushed_to->items = make_room(pushed_to->items, pushed_to->count, \
					     sizeof(typeof(pushed)));            \
		pushed_to->items[pushed_to->count] = pushed;                     \
		pushed_to->count++;                                              \
	})

/* NOLINTBEGIN(bugprone-macro-parentheses): a loop's variable is declared here */
#define for_each(item, vector) \
	for (__auto_type item = (vector)->items; item < (vector)->items + (vector)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct strings {
	const char **items;
	size_t count;
};

struct bytes {
	char *items;
	size_t count;
};

struct options {
	struct strings sources; /* C files, objects and archives */
	struct strings whole_archives; /* those of them whose members are all linked */
	struct strings clang_flags; /* -I, -D and the like, as the user gave them */
	struct strings native_libraries; /* in which a native build finds its imports */
	const char *output;
	const char *library; /* the directory of the task library and its headers */
	const char *embed; /* the name of the C array to write, or NULL */
	unsigned int first_stack;
	bool first_stack_is_fixed; /* for every function, however little it needs */
	unsigned int shard_size; /* in BPF instructions, or 0 to leave it to the compiler */
	bool is_executable; /* only main is for the host to call */
	bool ignores_unused; /* code that main does not reach may use what is undefined */
	bool check;
	bool check_heap;
	bool native;
	bool preempt_always;
	bool verbose;
};

/* options.c */
void parse_options(struct options *options, int argc, char **argv);
_Noreturn void print_help(void);
void start_options(struct options *options);
void add_include_directory(struct options *options, const char *directory);
bool take_image_option(struct options *options, const char *word);
void check_sources(const struct options *options);
void finish_options(struct options *options);
const char *find_task_library(void);
char *stem(const char *path);

/* driver/driver.c */
bool run_driver(struct options *options, int argc, char **argv);

/* ir/bitcode.c */
void seal_object(const char *path);

/* ir/front_end.c */
void push_front_end_flags(struct strings *arguments, const struct options *options);

/* ir/objects.c */
bool is_compiled(const char *path);

/* clang.c */
void run_clang(const struct strings *arguments, struct bytes *output);
void run_task_clang(struct strings *arguments, const char *source, struct bytes *output);

/* native.c */
void build_native(const struct options *options);

/* native_imports.c */
const char *make_native_imports(const struct options *options, const struct strings *flags);

/* objdump.c */
void list_image(int argc, char **argv);

/* support.c */
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void internal_error(const char *format, ...) PRINTF_LIKE(1, 2);
void *allocate(size_t count, size_t size);
void *make_room(void *items, size_t count, size_t size);
char *format(const char *format, ...) PRINTF_LIKE(1, 2);
char *printable(const char *text);
bool starts_with(const char *text, const char *prefix);
void append(struct bytes *bytes, const void *data, size_t size);
char *skip_byte_order_mark(char *text);
bool is_regular_file(const char *path);
bool read_all(int fd, struct bytes *bytes);
bool read_file(const char *path, struct bytes *bytes);

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
	return (value + multiple - 1) / multiple * multiple;
}

#endif
