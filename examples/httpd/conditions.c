// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/param.h>

#include "conditions.h"
#include "date.h"
#include "syntax.h"

/* For a field that is not a list. Returns NULL if the field is absent or repeated. */
static const char *only_value(const struct request *request, enum field field)
{
	const char *value = NULL;

	for (unsigned int i = 0; i < request->nr_conditions; i++) {
		if (request->conditions[i].field != field)
			continue;
		if (value)
			return NULL;
		value = request->conditions[i].value;
	}
	return value;
}

static bool lists_tag(const char *at, const char *tag, bool may_be_weak)
{
	if (!strcmp(at, "*"))
		return true;
	while (*(at = skip_commas(at))) {
		bool is_weak = !strncmp(at, "W/", 2);
		const char *start = is_weak ? at + 2 : at;
		const char *end = *start == '"' ? strchr(start + 1, '"') : NULL;

		if (!end)
			return false;
		at = end + 1;
		if ((may_be_weak || !is_weak) && !strncmp(start, tag, at - start))
			return true;
	}
	return false;
}

/* A list of tags may take several lines. */
static bool has_tag(const struct request *request, enum field field, const char *tag)
{
	for (unsigned int i = 0; i < request->nr_conditions; i++) {
		const struct condition *condition = &request->conditions[i];

		if (condition->field == field &&
		    lists_tag(condition->value, tag, field == IF_NONE_MATCH))
			return true;
	}
	return false;
}

static bool get_date(const struct request *request, enum field field, time_t now, time_t *when)
{
	const char *value = only_value(request, field);

	return value && date_parse(value, now, when);
}

static bool fails_precondition(const struct request *request, const struct file *file)
{
	time_t when;

	if (request_has(request, IF_MATCH))
		return !has_tag(request, IF_MATCH, file->tag);
	return get_date(request, IF_UNMODIFIED_SINCE, file->date, &when) && file->modified > when;
}

static bool client_has_file(const struct request *request, const struct file *file)
{
	time_t when;

	if (request_has(request, IF_NONE_MATCH))
		return has_tag(request, IF_NONE_MATCH, file->tag);
	return get_date(request, IF_MODIFIED_SINCE, file->date, &when) && file->modified <= when;
}

/* Whether the parts that the client has are of this version of the file. */
static bool may_resume(const struct request *request, const struct file *file)
{
	const char *value = only_value(request, IF_RANGE);
	time_t when;

	if (!value)
		return !request_has(request, IF_RANGE);
	/* A date proves nothing while the file may yet change again within that second. */
	if (date_parse(value, file->date, &when))
		return when == file->modified && file->modified < file->date;
	return !strcmp(value, file->tag);
}

/* Reads "first-last", "first-" or "-count". What lies outside the file gets no positive size. */
static bool take_range(const char **at, off_t file_size, struct range *range)
{
	long first = take_number(at), last;

	if (**at != '-')
		return false;
	++*at;
	last = take_number(at);
	if (first < 0) {
		range->size = MIN(last, file_size);
		range->start = file_size - range->size;
		return last >= 0;
	}
	range->start = first;
	range->size = (last < 0 || last >= file_size ? file_size : last + 1) - first;
	return last < 0 || last >= first;
}

/*
 * Returns OK, which sends the whole file, if the ranges are malformed, too many, or together larger
 * than the file.
 */
static enum status parse_ranges(const char *at, off_t file_size, struct ranges *ranges)
{
	off_t left = file_size;

	at = skip_prefix(at, "bytes=");
	if (!at)
		return OK;
	at = skip_commas(at);
	ranges->count = 0;
	do {
		struct range range;

		if (!take_range(&at, file_size, &range) || (*at && *skip(BLANK, at) != ','))
			return OK;
		if (range.size <= 0)
			continue;
		if (ranges->count == MAX_RANGES || range.size > left)
			return OK;
		left -= range.size;
		ranges->each[ranges->count++] = range;
	} while (*(at = skip_commas(at)));
	return ranges->count ? PARTIAL_CONTENT : RANGE_NOT_SATISFIABLE;
}

enum status apply_conditions(const struct request *request, const struct file *file,
			     struct ranges *ranges)
{
	const char *range = only_value(request, RANGE);

	if (fails_precondition(request, file))
		return PRECONDITION_FAILED;
	if (client_has_file(request, file))
		return NOT_MODIFIED;
	if (range && request->method == GET && file->size && may_resume(request, file))
		return parse_ranges(range, file->size, ranges);
	return OK;
}
