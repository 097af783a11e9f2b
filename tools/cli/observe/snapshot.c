// SPDX-License-Identifier: MIT
/*
 * Turns the debugfs files into JSON. Columns and counters keep the names that the module gives
 * them, so a new one needs no change here.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "preflight.h"
#include "snapshot.h"
#include "support.h"

#define FORMAT_VERSION 1
#define DEBUGFS "/sys/kernel/debug"
#define BLANKS "\n "
#define NS_PER_S 1e9

static const struct rate {
	const char *table, *key, *counter, *name;
	double unit;
} rates[] = {
	{ "procs", "proc", "busy_ns", "load", NS_PER_S },
	{ "procs", "proc", "runs", "runs_per_s", 1 },
	{ "procs", "proc", "steals", "steals_per_s", 1 },
	{ "procs", "proc", "preempts", "preempts_per_s", 1 },
	{ "procs", "proc", "handoffs", "handoffs_per_s", 1 },
	{ "threads", "pid", "cpu_ns", "load", NS_PER_S },
	{ "runtimes", "runtime", "cpu_ns", "load", NS_PER_S },
	{ "runtimes", "runtime", "spawned", "spawned_per_s", 1 },
	{ "runtimes", "runtime", "runs", "runs_per_s", 1 },
	{},
};

double number_in(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

const char *string_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

__attribute__((noreturn)) static void explain(const char *path, int err)
{
	char why[128];
	const struct log log = { why, sizeof(why) };

	if (preflight_module(&log))
		die("%s", why);
	if (err == ENOENT)
		die("there is no %s: run 'sudo mount -t debugfs none " DEBUGFS "'", path);
	die("cannot read %s: %s%s", path, strerror(err), err == EACCES ? ": run as root" : "");
}

/* The caller frees the text. An older module lacks some files, which then count as empty. */
static char *read_file(const char *directory, const char *name, bool may_be_missing)
{
	char path[64], *text = NULL;
	size_t room = 0;
	FILE *file;

	snprintf(path, sizeof(path), DEBUGFS "/kgmp/%s%s", directory, name);
	file = fopen(path, "re");
	if (!file && errno == ENOENT && may_be_missing)
		return or_die(strdup(""));
	if (!file)
		explain(path, errno);
	if (getdelim(&text, &room, '\0', file) < 0) {
		if (!feof(file))
			explain(path, errno);
		free(text);
		text = or_die(strdup(""));
	}
	fclose(file);
	return text;
}

/* Decodes the octal escapes (\ooo) of @word, in place. */
static char *unescape(char *word)
{
	char *to = word;

	for (const char *from = word; *from; to++) {
		unsigned char byte;
		int length = 0;

		*to = sscanf(from, "\\%3hho%n", &byte, &length) == 1 ? (char)byte : *from;
		from += length ?: 1;
	}
	*to = '\0';
	return word;
}

static json_t *parse_value(const char *key, char *word)
{
	char *end;
	long long number = strtoll(word, &end, 10);

	return *end || !strcmp(key, "name") ? json_text(unescape(word)) : json_integer(number);
}

static json_t *parse_row(const char *heading, char *line)
{
	char *keys = or_die(strdup(heading)), *rest_of_keys, *rest;
	char *word = strtok_r(line, BLANKS, &rest);
	json_t *row = json_object();

	for (const char *key = strtok_r(keys, BLANKS, &rest_of_keys); key;
	     key = strtok_r(NULL, BLANKS, &rest_of_keys)) {
		json_object_set_new(row, key, word ? parse_value(key, word) : json_string(""));
		word = strtok_r(NULL, BLANKS, &rest);
	}
	free(keys);
	return row;
}

/* Adds those words of @line that are a name, "=" and a number. */
static void parse_settings(json_t *numbers, char *line)
{
	char *rest;

	for (char *word = strtok_r(line, BLANKS, &rest); word;
	     word = strtok_r(NULL, BLANKS, &rest)) {
		const char *key = strsep(&word, "=");

		if (word)
			json_object_set_new(numbers, key, parse_value(key, word));
	}
}

static void parse_total(json_t *numbers, char *line)
{
	const char *who = strsep(&line, " "), *key = strsep(&line, " ");

	if (line && !strcmp(who, "total"))
		json_object_set_new(numbers, key, parse_value(key, line));
}

/*
 * Each file becomes a JSON member of the same name: an object if the file has @parse, and otherwise
 * an array of rows.
 */
static const struct file {
	const char *name;
	void (*parse)(json_t *numbers, char *line);
} scheduler_files[] = {
	{ "procs", NULL }, { "threads", NULL }, { "sched", parse_settings }, { "stats", parse_total }, {},
}, runtimes_file = { "runtimes", NULL };

static void add_member(json_t *object, const struct file *file)
{
	json_object_set_new(object, file->name, file->parse ? json_object() : json_array());
}

static void add_line(json_t *object, const struct file *file, const char *heading, char *line)
{
	json_t *member = json_object_get(object, file->name);

	if (file->parse)
		file->parse(member, line);
	else
		json_array_append_new(member, parse_row(heading, line));
}

static void read_shared(json_t *snapshot, const struct file *file)
{
	char *text = read_file("", file->name, false), *rest = text, *line;
	const char *heading = file->parse ? NULL : strtok_r(rest, "\n", &rest);

	add_member(snapshot, file);
	while ((line = strtok_r(rest, "\n", &rest)))
		add_line(snapshot, file, heading, line);
	free(text);
}

/* Each line starts with a runtime's number, which is its scheduler's key in @schedulers. */
static void read_private(json_t *schedulers, const struct file *file)
{
	char *text = read_file("private/", file->name, true), *rest = text, *line;
	const char *heading = NULL;

	while ((line = strtok_r(rest, "\n", &rest))) {
		char *runtime = strtok_r(line, " ", &line);
		json_t *scheduler = json_object_get(schedulers, runtime);

		if (!file->parse && !heading) {
			heading = line;
			continue;
		}
		if (!scheduler) {
			scheduler = or_die(json_pack("{so}", "runtime",
						     parse_value("runtime", runtime)));
			json_object_set_new(schedulers, runtime, scheduler);
		}
		if (!json_object_get(scheduler, file->name))
			add_member(scheduler, file);
		add_line(scheduler, file, heading, line);
	}
	free(text);
}

json_t *find_row(const json_t *rows, const char *key, const json_t *like)
{
	for (size_t i = 0; i < json_array_size(rows); i++)
		if (json_equal(json_object_get(json_array_get(rows, i), key),
			       json_object_get(like, key)))
			return json_array_get(rows, i);
	return NULL;
}

/* Gives each runtime a member "memory", with its limit and an object for each kind. */
static void add_memory(const json_t *runtimes)
{
	char *text = read_file("", "memory", true), *rest = text, *line;
	const char *heading = strtok_r(rest, "\n", &rest);
	json_t *memory = NULL;

	while ((line = strtok_r(rest, "\n", &rest))) {
		json_t *row = parse_row(heading, line), *use = or_die(json_copy(row));

		/* The total comes first, and has the limit. */
		if (!strcmp(string_in(row, "kind"), "total")) {
			json_decref(memory);
			memory = or_die(json_pack("{sO}", "limit", json_object_get(row, "limit")));
			json_object_set(find_row(runtimes, "runtime", row), "memory", memory);
		}
		json_object_del(use, "runtime");
		json_object_del(use, "kind");
		json_object_del(use, "limit");
		json_object_set_new(memory, string_in(row, "kind"), use);
		json_decref(row);
	}
	json_decref(memory);
	free(text);
}

/* Leaves out a scheduler that began or ended between the reads. One may have no M yet. */
static void add_private(json_t *snapshot, json_t *schedulers)
{
	const json_t *runtimes = json_object_get(snapshot, "runtimes");
	json_t *list = json_array();

	for (size_t i = 0; i < json_array_size(runtimes); i++) {
		json_t *runtime = json_array_get(runtimes, i), *scheduler;
		json_int_t id = json_integer_value(json_object_get(runtime, "runtime"));
		char key[24];

		snprintf(key, sizeof(key), "%lld", id);
		scheduler = json_object_get(schedulers, key);
		json_object_set_new(runtime, "scheduler", json_integer(scheduler ? id : 0));
		if (!json_object_get(scheduler, "procs") || !json_object_get(scheduler, "stats"))
			continue;
		if (!json_object_get(scheduler, "threads"))
			json_object_set_new(scheduler, "threads", json_array());
		json_array_append(list, scheduler);
	}
	json_object_set_new(snapshot, "private", list);
}

/*
 * Adds rates to the tables of a snapshot or of a private scheduler. A row that @previous lacks is
 * taken to have started from 0.
 */
static void add_rates(json_t *tables, const json_t *previous, double seconds)
{
	for (const struct rate *rate = rates; rate->table; rate++) {
		const json_t *rows = json_object_get(tables, rate->table);
		const json_t *old_rows = json_object_get(previous, rate->table);

		for (size_t i = 0; i < json_array_size(rows); i++) {
			json_t *row = json_array_get(rows, i);
			double growth = number_in(row, rate->counter) -
					number_in(find_row(old_rows, rate->key, row),
						  rate->counter);

			json_object_set_new(row, rate->name,
					    json_real(growth > 0 ? growth / rate->unit / seconds :
								   0));
		}
	}
}

static void add_all_rates(json_t *snapshot, const json_t *previous)
{
	const json_t *schedulers = json_object_get(snapshot, "private");
	json_int_t interval_ns = json_integer_value(json_object_get(snapshot, "time_ns")) -
				 json_integer_value(json_object_get(previous, "time_ns"));
	double seconds = (double)interval_ns / NS_PER_S;

	json_object_set_new(snapshot, "interval_ns", json_integer(interval_ns));
	add_rates(snapshot, previous, seconds);
	for (size_t i = 0; i < json_array_size(schedulers); i++) {
		json_t *scheduler = json_array_get(schedulers, i);

		add_rates(scheduler,
			  find_row(json_object_get(previous, "private"), "runtime", scheduler),
			  seconds);
	}
}

json_t *snapshot_take(const json_t *previous)
{
	json_t *snapshot = or_die(json_pack("{si}", "version", FORMAT_VERSION));
	json_t *schedulers = or_die(json_object());

	json_object_set_new(snapshot, "time_ns", json_integer(monotonic_ns()));
	read_shared(snapshot, &runtimes_file);
	add_memory(json_object_get(snapshot, "runtimes"));
	for (const struct file *file = scheduler_files; file->name; file++) {
		read_shared(snapshot, file);
		read_private(schedulers, file);
	}
	add_private(snapshot, schedulers);
	json_decref(schedulers);
	if (previous)
		add_all_rates(snapshot, previous);
	return snapshot;
}
