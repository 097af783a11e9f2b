// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "../../lib/page_jobs.h"

long read_into(int fd, void *buffer, long size)
{
	return read(fd, buffer, size);
}
