/* SPDX-License-Identifier: MIT */
/* Reading other processes' runtimes, without disturbing them. */
#ifndef KGMP_OBSERVE_REMOTE_H
#define KGMP_OBSERVE_REMOTE_H

#include "image.h"

/* Opens the device, or exits with the reason. Call it before the other functions here. */
void remote_init(void);

/* The first runtime or group whose number is @id or higher. False if there is none. */
bool remote_find(uint32_t id, struct kgmp_ioc_inspect *runtime);

/* Copies the image out of the owner. On failure, returns why. */
const char *remote_image(const struct kgmp_ioc_inspect *runtime, struct kgmp_image *image);

/* Prints the stacks as census_print() does. Returns -ENOENT if the runtime ends meanwhile. */
int remote_print_stacks(FILE *out, const struct kgmp_ioc_inspect *runtime,
			const struct kgmp_image *image);

#endif
