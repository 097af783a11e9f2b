// SPDX-License-Identifier: MIT
/* kgmp trace: keeps the scheduler's events while a command runs, and writes them as a timeline. */
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "cli.h"
#include "record.h"
#include "support.h"
#include "timeline.h"

#define FORMAT_VERSION 1

static const char help[] =
	"Usage: kgmp trace [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	"\n"
	"Records what every P does while COMMAND runs, as a timeline in the Trace Event format.\n"
	"Perfetto opens it.\n"
	"\n"
	"  -o, --output FILE   where to write it (default trace.json; - is stdout)\n"
	"  -b, --buffer N      bytes of trace buffer for each CPU (default 8M)\n"
	"  -n, --max-events N  keep the first N events, and count the rest as lost (default 4M)\n"
	"\n"
	"Exits with COMMAND's status. Ctrl-C ends COMMAND and keeps what was recorded.\n";

static struct {
	struct moment *moments;
	size_t count, room, max;
	uint64_t dropped;
	struct moment *latest; /* by CPU: its last event that happened on a P */
} kept = { .max = 4 << 20 };

static struct moment *next_moment(void)
{
	if (kept.count == kept.room) {
		kept.room = kept.room ? 2 * kept.room : 4096;
		kept.moments = or_die(reallocarray(kept.moments, kept.room, sizeof(*kept.moments)));
	}
	return &kept.moments[kept.count++];
}

/*
 * A gap stands for events that @cpu lost. It is put at the time and on the P of that CPU's last
 * event. If there was none, it goes on the shared scheduler's P for that CPU.
 */
static void place_gap(struct moment *gap, int cpu)
{
	const struct moment *latest = &kept.latest[cpu];

	gap->time = latest->time ?: gap->time;
	gap->scheduler = latest->scheduler;
	gap->proc = (int16_t)(latest->time ? latest->proc : cpu);
}

static void keep(const struct event *event)
{
	const uint64_t *field = event->field;
	bool gap = event->kind == EVENT_GAP;
	uint32_t arrival = (uint32_t)kept.count;
	struct moment *moment;

	if (kept.count == kept.max) {
		kept.dropped += !gap;
		return;
	}
	moment = next_moment();
	*moment = (struct moment){
		.time = event->time,
		.task = (int64_t)field[FIELD_TASK],
		.runtime = (uint32_t)field[FIELD_RUNTIME],
		.fn = (uint32_t)field[FIELD_FN],
		.thread = (int32_t)(field[FIELD_THREAD] ?: field[FIELD_CURRENT]),
		.scheduler = (uint32_t)field[FIELD_SCHEDULER],
		.proc = (int16_t)field[FIELD_PROC],
		.detail = (uint16_t)(field[FIELD_REASON] ?: field[FIELD_VICTIM]),
		.kind = event->kind,
		.in_interrupt = field[FIELD_FLAGS] & FLAGS_INTERRUPT,
		.arrival = arrival,
	};
	if (gap)
		place_gap(moment, event->cpu);
	else if (moment->proc >= 0)
		kept.latest[event->cpu] = *moment;
}

static int earliest_first(const void *a, const void *b)
{
	const struct moment *left = a, *right = b;

	return ORDER(left->time, right->time) ?: ORDER(left->arrival, right->arrival);
}

static void write_trace(const struct recording *recording)
{
	json_t *command = json_array(), *about;

	for (char **word = recording->command; *word; word++)
		json_array_append_new(command, json_text(*word));
	about = or_die(json_pack("{si so sI sI}", "version", FORMAT_VERSION, "command", command,
				 "events", (json_int_t)kept.count, "lost_events",
				 (json_int_t)recording->lost + (json_int_t)kept.dropped));
	fputs("{\"traceEvents\":[\n", recording->out);
	timeline_write(recording->out, kept.moments, kept.count);
	fputs("\n],\"displayTimeUnit\":\"ns\",\"otherData\":", recording->out);
	json_dumpf(about, recording->out, JSON_COMPACT);
	fputs("}\n", recording->out);
	json_decref(about);
	output_close(recording->out, recording->path);
}

int command_trace(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "buffer", required_argument, NULL, 'b' },
		{ "max-events", required_argument, NULL, 'n' },
		HELP_OPTION,
		VERSION_OPTION,
		{},
	};
	static const struct syntax syntax = { "kgmp trace", help, "o:b:n:", options };
	struct recording recording = { .kinds = (1U << EVENT_SAMPLE) - 1,
				       .take = keep,
				       .path = "trace.json" };
	int option, status;

	while ((option = next_option(&syntax, argc, argv)) != -1) {
		if (option == 'n')
			kept.max = parse_amount("max-events", optarg, 1UL << 30);
		else
			record_option(&recording, option);
	}
	if (optind == argc)
		die("no command to trace: see 'kgmp trace --help'");
	recording.command = argv + optind;
	kept.latest = or_die(calloc((size_t)get_nprocs_conf(), sizeof(*kept.latest)));
	status = record(&recording);
	if (kept.dropped)
		fprintf(stderr, "kgmp: lost %lu events after the first %zu: raise --max-events\n",
			kept.dropped, kept.max);
	if (kept.count)
		qsort(kept.moments, kept.count, sizeof(*kept.moments), earliest_first);
	write_trace(&recording);
	return status;
}
