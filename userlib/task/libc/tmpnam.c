// SPDX-License-Identifier: MIT
/* tmpnam(): a name that no file has at the moment. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATTERN P_tmpdir "/tmpnam_XXXXXX"

_Static_assert(sizeof(PATTERN) <= L_tmpnam, "the caller's buffer holds the name");

char *tmpnam(char *name)
{
	static char own[L_tmpnam];
	int fd;

	name = memcpy(name ?: own, PATTERN, sizeof(PATTERN));
	fd = mkstemp(name);
	if (fd < 0)
		return NULL;
	close(fd);
	return unlink(name) ? NULL : name;
}
