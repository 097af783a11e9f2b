/* SPDX-License-Identifier: MIT */
/* Prints untrusted text, such as a task's, safely on a terminal. */
#ifndef KGMP_HOST_TEXT_H
#define KGMP_HOST_TEXT_H

#include <stdio.h>

/* Prints UTF-8 as it is, and every byte that could steer a terminal or end a line as \xNN. */
void text_print(FILE *out, const char *text);

#endif
