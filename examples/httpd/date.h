/* SPDX-License-Identifier: MIT */
/* HTTP's dates: RFC 9110, section 5.6.7. */
#ifndef DATE_H
#define DATE_H

#include <stdbool.h>
#include <time.h>

#define DATE_SIZE sizeof("Sun, 06 Nov 1994 08:49:37 GMT")

/* Returns @text. */
char *date_format(char text[DATE_SIZE], time_t when);
/* @now decides the century of a year that has two digits. */
bool date_parse(const char *text, time_t now, time_t *when);

#endif
