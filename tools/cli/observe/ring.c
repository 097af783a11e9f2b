// SPDX-License-Identifier: MIT
/* A tracefs instance: setting it up, decoding its pages, and leaving nothing behind. */
#include <errno.h>
#include <kbuffer.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <tracefs.h>
#include <unistd.h>

#include "cli.h"
#include "ring.h"
#include "support.h"

#define SYSTEM "kgmp"
#define INSTANCE_PREFIX "kgmp-"

static const char *const event_names[EVENT_GAP] = {
	[EVENT_ATTACH] = "kgmp_attach",	  [EVENT_SPAWN] = "kgmp_spawn",
	[EVENT_WAKE] = "kgmp_wake",	  [EVENT_RUN] = "kgmp_run",
	[EVENT_PARK] = "kgmp_park",	  [EVENT_YIELD] = "kgmp_yield",
	[EVENT_PREEMPT] = "kgmp_preempt", [EVENT_EXIT] = "kgmp_exit",
	[EVENT_STEAL] = "kgmp_steal",	  [EVENT_HANDOFF] = "kgmp_handoff",
	[EVENT_RETAKE] = "kgmp_retake",	  [EVENT_REGAIN] = "kgmp_regain",
	[EVENT_SAMPLE] = "kgmp_sample",	  [EVENT_SAMPLE_STACK] = "kgmp_sample_stack",
};

static const char *const field_names[FIELD_COUNT] = {
	[FIELD_FLAGS] = "common_flags",
	[FIELD_CURRENT] = "common_pid",
	[FIELD_SCHEDULER] = "scheduler",
	[FIELD_PROC] = "proc",
	[FIELD_RUNTIME] = "runtime",
	[FIELD_TASK] = "task",
	[FIELD_FN] = "fn",
	[FIELD_REASON] = "reason",
	[FIELD_VICTIM] = "victim",
	[FIELD_THREAD] = "thread",
	[FIELD_PC] = "pc",
	[FIELD_SP] = "sp",
	[FIELD_NS] = "ns",
	[FIELD_ADDRESS] = "address",
	[FIELD_SIZE] = "size",
	[FIELD_BYTES] = "bytes",
	[FIELD_NAME] = "name",
};

static struct format {
	int id;
	struct tep_format_field *fields[FIELD_COUNT];
} formats[EVENT_GAP];

static struct tracefs_instance *instance;
static struct tep_handle *parser;
static struct kbuffer *page_reader;
static struct tracefs_cpu **cpus; /* NULL for one without a buffer */
static int cpu_count;
static size_t buffer_size;

static void remove_instance(void)
{
	if (!instance)
		return;
	for (int cpu = 0; cpu < cpu_count; cpu++)
		tracefs_cpu_close(cpus[cpu]);
	tracefs_instance_destroy(instance);
	tracefs_instance_free(instance);
	instance = NULL;
}

/*
 * Removes the trace buffers of recorders that were killed. Their events are still on, which slows
 * tasks and keeps the module from being unloaded.
 */
static void remove_orphans(void)
{
	char **names = tracefs_instances("^" INSTANCE_PREFIX "[0-9][0-9]*$");

	for (char **name = names; name && *name; name++) {
		pid_t pid = (pid_t)strtol(*name + strlen(INSTANCE_PREFIX), NULL, 10);
		struct tracefs_instance *orphan;

		if (pid != getpid() && (!kill(pid, 0) || errno != ESRCH))
			continue;
		orphan = tracefs_instance_create(*name);
		if (orphan)
			tracefs_instance_destroy(orphan);
		tracefs_instance_free(orphan);
	}
	tracefs_list_free(names);
}

static void create_instance(size_t size)
{
	char name[32];

	remove_orphans();
	snprintf(name, sizeof(name), INSTANCE_PREFIX "%d", getpid());
	instance = tracefs_instance_create(name);
	if (!instance)
		die("cannot make a trace buffer (%m): run as root, with tracefs mounted");
	atexit(remove_instance);
	if (tracefs_trace_off(instance) ||
	    tracefs_instance_file_write(instance, "trace_clock", "mono") < 0)
		die("cannot set up the trace buffer: %m");
	if (tracefs_instance_set_buffer_size(instance, size >> 10 ?: 1, -1))
		die("cannot have %zu bytes of trace buffer for each CPU: lower --buffer", size);
	buffer_size = size;
}

static void enable(enum event_kind kind)
{
	const char *name = event_names[kind];
	struct tep_event *event = NULL;
	int size;
	char *text = tracefs_event_file_read(instance, SYSTEM, name, "format", &size);

	if (!text)
		die("the module has no tracepoint %s: it needs CONFIG_EVENT_TRACING", name);
	tep_parse_format(parser, &event, text, (unsigned long)size, SYSTEM);
	free(text);
	if (!event || tracefs_event_file_write(instance, SYSTEM, name, "enable", "1") < 0)
		die("cannot record the tracepoint %s: %m", name);
	formats[kind].id = event->id;
	for (int field = 0; field < FIELD_COUNT; field++)
		formats[kind].fields[field] = tep_find_any_field(event, field_names[field]);
}

void ring_start(unsigned int kinds, size_t size)
{
	parser = or_die(tep_alloc());
	page_reader = or_die(kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE));
	create_instance(size);
	for (int kind = 0; kind < EVENT_GAP; kind++)
		if (kinds & 1U << kind)
			enable(kind);
	cpus = (struct tracefs_cpu **)or_die(calloc((size_t)get_nprocs_conf(), sizeof(*cpus)));
	for (; cpu_count < get_nprocs_conf(); cpu_count++) {
		cpus[cpu_count] = tracefs_cpu_open(instance, cpu_count, true);
		if (!cpus[cpu_count] && errno != ENODEV && errno != ENOENT)
			die("cannot open the trace buffer of CPU %d: %m", cpu_count);
	}
	if (tracefs_trace_on(instance))
		die("cannot start tracing: %m");
}

static bool decode(char *data, struct event *event)
{
	struct tep_record record = { .data = data };
	int id = tep_data_type(parser, &record);
	const struct format *format = formats;

	while (format->id != id)
		if (++format == formats + EVENT_GAP)
			return false;
	event->kind = (enum event_kind)(format - formats);
	for (int field = 0; field < FIELD_COUNT; field++) {
		unsigned long long value = 0;

		tep_read_number_field(format->fields[field], data, &value);
		event->field[field] = value;
	}
	/* The field of a variable-length array holds the array's offset in its low 16 bits. */
	if (format->fields[FIELD_BYTES])
		event->array = data + (uint16_t)event->field[FIELD_BYTES];
	if (format->fields[FIELD_NAME])
		event->array = data + format->fields[FIELD_NAME]->offset;
	return true;
}

static void read_page(int cpu, void *page, event_fn *take)
{
	unsigned long long time;
	void *data;

	kbuffer_load_subbuffer(page_reader, page);
	data = kbuffer_read_event(page_reader, &time);
	if (data && kbuffer_missed_events(page_reader))
		take(&(struct event){ .kind = EVENT_GAP, .cpu = cpu, .time = time });
	for (; data; data = kbuffer_next_event(page_reader, &time)) {
		struct event event = { .cpu = cpu, .time = time };

		if (decode(data, &event))
			take(&event);
	}
}

/* Gives up after @max bytes, since tasks can write faster than this reads. */
static void read_cpu(int cpu, size_t max, event_fn *take)
{
	size_t page_size = (size_t)tracefs_cpu_read_size(cpus[cpu]);
	void *page = or_die(malloc(page_size));

	for (size_t done = 0; done < max && tracefs_cpu_read(cpus[cpu], page, true) > 0;
	     done += page_size)
		read_page(cpu, page, take);
	free(page);
}

void ring_read(event_fn *take)
{
	for (int cpu = 0; cpu < cpu_count; cpu++)
		if (cpus[cpu])
			read_cpu(cpu, buffer_size, take);
}

static uint64_t count_lost(int cpu)
{
	static const char *const labels[] = { "\noverrun:", "\ncommit overrun:",
					      "\ndropped events:", NULL };
	char path[64], *stats;
	uint64_t lost = 0;

	snprintf(path, sizeof(path), "per_cpu/cpu%d/stats", cpu);
	stats = tracefs_instance_file_read(instance, path, NULL);
	if (!stats)
		die("cannot read the trace buffer's %s: %m", path);
	for (const char *const *label = labels; *label; label++) {
		const char *line = strstr(stats, *label);

		if (line)
			lost += strtoull(line + strlen(*label), NULL, 10);
	}
	free(stats);
	return lost;
}

uint64_t ring_finish(event_fn *take)
{
	uint64_t lost = 0;

	if (tracefs_trace_off(instance))
		die("cannot stop tracing: %m");
	for (int cpu = 0; cpu < cpu_count; cpu++) {
		if (!cpus[cpu])
			continue;
		read_cpu(cpu, SIZE_MAX, take);
		lost += count_lost(cpu);
	}
	remove_instance();
	return lost;
}
