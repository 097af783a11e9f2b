/* SPDX-License-Identifier: MIT */
/* Conditional requests and ranges: RFC 9110, sections 13 and 14. */
#ifndef CONDITIONS_H
#define CONDITIONS_H

#include <sys/types.h>

#include "files.h"
#include "request.h"

#define MAX_RANGES 16

struct ranges {
	unsigned int count;
	struct range {
		off_t start, size;
	} each[MAX_RANGES];
};

/* The status that a GET or HEAD of @file gets. With PARTIAL_CONTENT it fills in @ranges. */
enum status apply_conditions(const struct request *request, const struct file *file,
			     struct ranges *ranges);

#endif
