/* SPDX-License-Identifier: MIT */
/* Tasks' stacks as people read them: shortened, grouped and printed. */
#ifndef KGMP_HOST_STACK_H
#define KGMP_HOST_STACK_H

#include <stdbool.h>
#include <stdio.h>

#include "image.h"

/* A stack with more frames than these two together keeps only this many from each end. */
#define STACK_INNER_FRAMES 24
#define STACK_OUTER_FRAMES 8

/* Where stacks come from: an image, and a way to read its arena. */
struct stack_source {
	const struct kgmp_image *image;
	kgmp_read_fn *read;
	void *context;
};

struct stack {
	struct kgmp_task_info task;
	bool apart; /* never group this stack with another */
	int depth;
	struct kgmp_frame frames[STACK_INNER_FRAMES + STACK_OUTER_FRAMES];
};

void stack_capture(struct stack *stack, const struct stack_source *source,
		   const struct kgmp_task_info *task);
/* 0 if the two tasks are alike in what they wait for and where, in spawn site and in priority. */
int stack_compare(const struct stack *a, const struct stack *b);
/* Prints the frames, the spawn site and the scope, a line each. */
void stack_print(FILE *out, const struct stack *stack, const struct kgmp_image *image);

/* Names what the task waits for, or else its state. */
const char *task_activity(const struct kgmp_task_info *task);

/* Tasks with equal stacks, counted together. All zero is an empty set. */
struct stack_groups {
	void *tree;
	size_t count;
};

int stack_groups_add(struct stack_groups *groups, const struct stack *stack);
/* Prints each group once, the longest wait first. */
int stack_groups_print(FILE *out, const struct stack_groups *groups,
		       const struct kgmp_image *image);
void stack_groups_free(struct stack_groups *groups);

#endif
