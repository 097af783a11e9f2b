/* SPDX-License-Identifier: MIT */
/* Getting an image's code past the verifier. */
#ifndef KGMP_HOST_PROGRAM_H
#define KGMP_HOST_PROGRAM_H

#include "image.h"
#include "log.h"

/* The descriptors of its shards. */
struct loaded_program {
	int fds[KGMP_SHARDS_MAX];
	uint32_t count;
};

/* A failure leaves nothing to close. */
int program_load(struct loaded_program *program, const struct kgmp_image *image, uint64_t arena,
		 int arena_fd, const struct log *log);
void program_close(struct loaded_program *program);

#endif
