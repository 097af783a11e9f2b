// SPDX-License-Identifier: MIT
/* Questions about the owner's process. */
#include <unistd.h>

#include "hostcall.h"

long serve_count_groups(const struct hostcall *call)
{
	(void)call;
	return or_errno(getgroups(0, NULL));
}
