/* SPDX-License-Identifier: GPL-2.0-only */
/* Passing descriptors from the host. */
#ifndef SELFTESTS_IO_RIGHTS_H
#define SELFTESTS_IO_RIGHTS_H

/* Sends up to 16, with the one byte 'x'. */
void send_descriptors(int socket, const int *fds, int count);

#endif
