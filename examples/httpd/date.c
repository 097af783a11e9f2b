// SPDX-License-Identifier: MIT
#define _GNU_SOURCE 1
#include <string.h>

#include "date.h"

#define FORMAT "%a, %d %b %Y %H:%M:%S GMT"
#define RFC_850_FORMAT "%A, %d-%b-%y %H:%M:%S GMT"
#define ASCTIME_FORMAT "%a %b %d %H:%M:%S %Y"

char *date_format(char text[DATE_SIZE], time_t when)
{
	struct tm parts;

	if (!gmtime_r(&when, &parts) || !strftime(text, DATE_SIZE, FORMAT, &parts))
		*text = 0;
	return text;
}

static bool has_format(const char *text, const char *format, struct tm *parts)
{
	const char *end = strptime(text, format, memset(parts, 0, sizeof(*parts)));

	return end && !*end;
}

bool date_parse(const char *text, time_t now, time_t *when)
{
	struct tm parts, today;
	int day;

	if (has_format(text, RFC_850_FORMAT, &parts)) {
		int latest = gmtime_r(&now, &today)->tm_year + 50;

		parts.tm_year = latest - (latest + 100 - parts.tm_year % 100) % 100;
	} else if (!has_format(text, FORMAT, &parts) && !has_format(text, ASCTIME_FORMAT, &parts)) {
		return false;
	}
	/* timegm() turns 31 February into a day in March. */
	day = parts.tm_mday;
	*when = timegm(&parts);
	return parts.tm_mday == day;
}
