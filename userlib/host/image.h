/* SPDX-License-Identifier: MIT */
/* Reading a compiled task program, and the stacks of its tasks. Needs only the C library. */
#ifndef KGMP_IMAGE_H
#define KGMP_IMAGE_H

#include <kgmp/ioctl.h>
#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "image_format.h"

/*
 * The map_flags of a program's arena: BPF_F_MMAPABLE | BPF_F_NO_USER_CONV.
 * The code computes wrong values without the second.
 */
#define KGMP_ARENA_MAP_FLAGS ((1U << 10) | (1U << 18))

/* A checked copy of an image. Nothing changes it after kgmp_image_open(). */
struct kgmp_image {
	struct kgmp_image_header *header; /* the start of the header->size bytes */
	const struct bpf_insn *code;
	const uint8_t *data;
	const uint32_t *code_relocs, *data_relocs;
	const struct kgmp_image_function *functions;
	const struct kgmp_image_global *globals;
	const struct kgmp_image_line *lines;
	const struct kgmp_image_place *places;
	const char *strings;
	const struct kgmp_image_shard *shards; /* NULL in version 1: use kgmp_image_shard() */
	uint32_t nr_shards;
};

static inline uint32_t kgmp_image_count(const struct kgmp_image *image, enum kgmp_section section)
{
	return image->header->sections[section].count;
}

/* @number must be below @image->nr_shards. */
struct kgmp_image_shard kgmp_image_shard(const struct kgmp_image *image, uint32_t number);

/* The instruction at @pc, or NULL if there is none. */
const struct bpf_insn *kgmp_image_instruction(const struct kgmp_image *image, uint32_t pc);

/*
 * Check and copy @bytes, which need no alignment. On failure *@why is one line
 * that says what to do, and the result is -ENOEXEC (foreign, truncated or
 * damaged), -EPROTONOSUPPORT (newer) or -ENOMEM.
 */
int kgmp_image_open(struct kgmp_image *image, const void *bytes, size_t size, const char **why);
void kgmp_image_close(struct kgmp_image *image);

/*
 * In the following, @arena is the arena's address: KGMP_ARENA_GUARD past a
 * multiple of 4 GiB.
 */

/* The instructions of all shards, ready for BPF_PROG_LOAD, or NULL. The caller frees them. */
struct bpf_insn *kgmp_image_link_code(const struct kgmp_image *image, uint64_t arena, int arena_fd);

/* Fill in the globals. @memory is the arena's first header->globals_size bytes, still zero. */
void kgmp_image_link_data(const struct kgmp_image *image, uint64_t arena, void *memory);

/* The number of a non-static function of the user's or of a __kgmp_export_*, or -ENOENT. */
long kgmp_image_function(const struct kgmp_image *image, const char *name);

/* The offset in the arena of a non-static global of the user's, or -ENOENT. */
long kgmp_image_global(const struct kgmp_image *image, const char *name);

/* The function with this number, and its name. NULL if there is none. */
const struct kgmp_image_function *kgmp_image_function_numbered(const struct kgmp_image *image,
							       uint32_t number);
const char *kgmp_image_function_name(const struct kgmp_image *image, uint32_t number);

/* The function that holds @pc, or NULL in the code that all functions share. */
const struct kgmp_image_function *kgmp_image_function_at(const struct kgmp_image *image,
							 uint32_t pc);

/* The source line of the instruction at @pc: an index into @image->places. */
uint32_t kgmp_image_place_at(const struct kgmp_image *image, uint32_t pc);

/* The strings belong to the image, and may hold any bytes. */
struct kgmp_frame {
	const char *function;
	const char *file; /* empty if unknown, and then @line is 0 */
	uint32_t line;
	uint32_t pc; /* for "kgmp objdump" */
	bool inlined; /* into the next frame, which has the same PC */
};

/* Copy @size bytes at @address in the task's arena. 0, or negative if they cannot be read. */
typedef int kgmp_read_fn(void *context, uint64_t address, void *buffer, size_t size);

/*
 * Store up to @max frames of @task, innermost first, and return their count. A
 * task yet to start has one, for its function. The trace ends early where the
 * stack makes no sense, as that of a running task may.
 */
int kgmp_unwind(const struct kgmp_image *image, const struct kgmp_task_info *task,
		kgmp_read_fn *read, void *context, struct kgmp_frame *frames, int max);

/* Where @task was spawned. False for a job, which the host submitted. */
bool kgmp_spawn_site(const struct kgmp_image *image, const struct kgmp_task_info *task,
		     struct kgmp_frame *frame);

#endif
