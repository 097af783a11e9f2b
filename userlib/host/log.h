/* SPDX-License-Identifier: MIT */
/* The one line that explains a failed load. */
#ifndef KGMP_HOST_LOG_H
#define KGMP_HOST_LOG_H

#include <stddef.h>

struct log {
	char *text;
	size_t size;
};

/* Returns @result, so that a caller can explain and fail in one statement. */
__attribute__((format(printf, 3, 4))) int log_line(const struct log *log, int result,
						   const char *format, ...);

#endif
