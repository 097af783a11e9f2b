/* SPDX-License-Identifier: MIT */
/* Reads a file in the format of hosts(5) into the zone. */
#ifndef HOSTS_H
#define HOSTS_H

#include <stdbool.h>
#include <stdio.h>

/* It warns of each address or name that it has to skip. False, with errno, if it cannot go on. */
bool hosts_read(FILE *file, const char *path);

#endif
