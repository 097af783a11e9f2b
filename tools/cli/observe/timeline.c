// SPDX-License-Identifier: MIT
/*
 * Turns the scheduler's events into what a trace viewer draws: tracks (rows), and on them slices
 * (bars), marks and arrows. A thread has at most one slice open. That is on its P's track, or on
 * the thread's own track while it is in a call without a P. Any event may have been lost, so
 * nothing here counts on having seen the one before.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli.h"
#include "programs.h"
#include "stack.h"
#include "support.h"
#include "timeline.h"

/* An arrow's end must lie inside a slice, so it is put 1 ns after the start of one this long. */
#define MIN_SLICE_NS 2

/*
 * Viewers group tracks by "process", so each section of the timeline is written as a process. The
 * ids made up for sections and tracks are higher than any real pid.
 */
#define FIRST_OWN_ID 10000000
enum section {
	SECTION_PROCS = FIRST_OWN_ID,
	SECTION_CALLS,
	SECTION_OUTSIDE,
};
#define OUTSIDE_TRACK (FIRST_OWN_ID + 10)
#define FIRST_PROC_TRACK (FIRST_OWN_ID + 100)
/* The sections and tracks of private schedulers are numbered from here, as they turn up. */
#define FIRST_PRIVATE_ID (2 * FIRST_OWN_ID)

/* In SECTION_CALLS, a track's id is its thread's. */
struct track {
	uint32_t scheduler; /* of a private P; else 0 */
	int id;
	int section, tid; /* as they are written; 0 until it has been named */
	const struct moment *open; /* what began the slice that is open on it */
	struct track *holding; /* of a thread: the track of the P that it last held */
	struct moment call; /* of a thread: what @open points to */
};

/* What is written of each slice of one task function, as JSON. */
struct label {
	uint32_t runtime, fn;
	char *name, *process, *source;
};

/* The start of an arrow to a task's next run. */
struct arrow {
	uint32_t runtime;
	int64_t task;
	const struct moment *cause;
	struct track *from;
};

struct timeline {
	FILE *out;
	uint64_t origin, now;
	uint64_t arrow_count;
	int next_private_id;
	void *tracks, *labels, *arrows;
};

static char *quote(const char *text)
{
	json_t *string = json_text(text);
	char *quoted = or_die(json_dumps(string, JSON_ENCODE_ANY));

	json_decref(string);
	return quoted;
}

static char *quote_source(const struct program *program, uint32_t fn)
{
	const struct kgmp_task_info unstarted = { .fn = fn };
	struct kgmp_frame frames[8];
	char *source, *quoted;
	int count = 0;

	if (program->image.header)
		count = kgmp_unwind(&program->image, &unstarted, NULL, NULL, frames, 8);
	if (!count ||
	    asprintf(&source, "%s:%u", frames[count - 1].file, frames[count - 1].line) < 0)
		return quote("");
	quoted = quote(source);
	free(source);
	return quoted;
}

static int compare_labels(const void *a, const void *b)
{
	const struct label *left = a, *right = b;

	return ORDER(left->runtime, right->runtime) ?: ORDER(left->fn, right->fn);
}

static const struct label *label_of(struct timeline *timeline, const struct moment *moment)
{
	const struct label key = { .runtime = moment->runtime, .fn = moment->fn };
	struct label *label = tree_intern(&timeline->labels, &key, sizeof(key), compare_labels);

	if (!label->name) {
		const struct program *program = program_of(moment->runtime);

		label->name = quote(program_task_name(program, moment->fn));
		label->process = quote(program->name);
		label->source = quote_source(program, moment->fn);
	}
	return label;
}

static int compare_tracks(const void *a, const void *b)
{
	const struct track *left = a, *right = b;

	return ORDER(left->scheduler, right->scheduler) ?: ORDER(left->id, right->id);
}

static struct track *track_numbered(struct timeline *timeline, uint32_t scheduler, int id)
{
	const struct track key = { .scheduler = scheduler, .id = id };

	return tree_intern(&timeline->tracks, &key, sizeof(key), compare_tracks);
}

/* The track of the P on which @moment happened. */
static struct track *proc_track(struct timeline *timeline, const struct moment *moment)
{
	if (moment->proc < 0)
		return track_numbered(timeline, 0, OUTSIDE_TRACK);
	return track_numbered(timeline, moment->scheduler, FIRST_PROC_TRACK + moment->proc);
}

static void name_section(FILE *out, int section, const char *name)
{
	char *quoted = quote(name);

	fprintf(out, "%s{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":%s}}",
		section == SECTION_PROCS ? "" : ",\n", section, quoted);
	free(quoted);
}

/*
 * Returns the id of a private scheduler's section. That is remembered in a track with the id 0,
 * which is never written.
 */
static int private_section(struct timeline *timeline, uint32_t scheduler)
{
	struct track *keeper = track_numbered(timeline, scheduler, 0);
	char name[64];

	if (!keeper->section) {
		keeper->section = timeline->next_private_id++;
		snprintf(name, sizeof(name), "kgmp: Ps of runtime %u (%s)", scheduler,
			 program_of(scheduler)->name);
		name_section(timeline->out, keeper->section, name);
	}
	return keeper->section;
}

static void name_track(struct timeline *timeline, struct track *track)
{
	int proc = track->id - FIRST_PROC_TRACK;
	char name[48] = "host and interrupts";

	track->section = SECTION_OUTSIDE;
	track->tid = track->id;
	if (track->scheduler) {
		track->section = private_section(timeline, track->scheduler);
		track->tid = timeline->next_private_id++;
		snprintf(name, sizeof(name), "P%d of runtime %u", proc, track->scheduler);
	} else if (proc >= 0) {
		track->section = SECTION_PROCS;
		snprintf(name, sizeof(name), "P%d", proc);
	} else if (track->id != OUTSIDE_TRACK) {
		track->section = SECTION_CALLS;
		snprintf(name, sizeof(name), "M %d", track->id);
	}
	fprintf(timeline->out, ",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"thread_name\",",
		track->section, track->tid);
	fprintf(timeline->out, "\"args\":{\"name\":\"%s\"}}", name);
}

/*
 * The format counts in microseconds. Perfetto multiplies them by 1000 in floating point and rounds
 * down, which can lose a nanosecond. The last digit adds a tenth of one, to prevent that.
 */
static void write_time(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%lu.%03lu1", key, ns / 1000, ns % 1000);
}

/* The caller adds the other members, and the closing brace. */
static void begin_record(struct timeline *timeline, char phase, struct track *track, uint64_t time)
{
	if (!track->section)
		name_track(timeline, track);
	fprintf(timeline->out, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d", phase, track->section,
		track->tid);
	write_time(timeline->out, "ts", time - timeline->origin);
}

static void end_slice(struct timeline *timeline, struct track *track, const char *why)
{
	const struct moment *start = track ? track->open : NULL;
	const struct label *label;

	if (!start)
		return;
	track->open = NULL;
	label = label_of(timeline, start);
	begin_record(timeline, 'X', track, start->time);
	write_time(timeline->out, "dur", MAX(timeline->now - start->time, MIN_SLICE_NS));
	fprintf(timeline->out, ",\"cat\":\"%s\",\"name\":%s,\"args\":{\"task\":%ld,\"runtime\":%u,",
		track->section == SECTION_CALLS ? "call" : "task", label->name, start->task,
		start->runtime);
	fprintf(timeline->out, "\"scheduler\":%u,\"process\":%s,\"source\":%s,\"end\":\"%s\"}}",
		start->scheduler, label->process, label->source, why);
}

/* The track of the slice that @thread has open, if any. */
static struct track *current_track(struct track *thread)
{
	struct track *proc = thread->holding;

	if (thread->open)
		return thread;
	return proc && proc->open && proc->open->thread == thread->id ? proc : NULL;
}

static void begin_slice(struct timeline *timeline, struct track *thread, const struct moment *start)
{
	end_slice(timeline, current_track(thread), "unknown");
	thread->holding = proc_track(timeline, start);
	end_slice(timeline, thread->holding, "unknown");
	thread->holding->open = start;
}

static int compare_arrows(const void *a, const void *b)
{
	const struct arrow *left = a, *right = b;

	return ORDER(left->runtime, right->runtime) ?: ORDER(left->task, right->task);
}

static const char *arrow_name(const struct moment *cause)
{
	return cause->kind == EVENT_SPAWN ? "spawn" : "wake";
}

/*
 * Names the cause of a wake-up that no task made. An M that holds a P but runs no task is running
 * timers or, on a private scheduler, making a host call.
 */
static const char *waker_name(const struct moment *cause)
{
	if (cause->proc < 0)
		return cause->in_interrupt ? "interrupt" : "host";
	if (cause->scheduler &&
	    (cause->detail == KGMP_WAIT_HOST || cause->detail == KGMP_WAIT_MEMORY))
		return "host";
	return "timer";
}

/* If no task made the wake-up, this writes a very short slice for the arrow to start from. */
static void start_arrow(struct timeline *timeline, struct track *thread, const struct moment *cause)
{
	const struct arrow key = { .runtime = cause->runtime, .task = cause->task };
	struct arrow *arrow = tree_intern(&timeline->arrows, &key, sizeof(key), compare_arrows);

	arrow->cause = cause;
	arrow->from = cause->in_interrupt ? NULL : current_track(thread);
	if (arrow->from)
		return;
	arrow->from = proc_track(timeline, cause);
	begin_record(timeline, 'X', arrow->from, cause->time);
	write_time(timeline->out, "dur", MIN_SLICE_NS);
	fprintf(timeline->out, ",\"cat\":\"waker\",\"name\":\"%s\"}", waker_name(cause));
}

static void finish_arrow(struct timeline *timeline, const struct moment *run)
{
	const struct arrow key = { .runtime = run->runtime, .task = run->task };
	struct arrow **found = (struct arrow **)tfind(&key, &timeline->arrows, compare_arrows);
	struct arrow *arrow = found ? *found : NULL;
	char members[80];

	if (!arrow)
		return;
	snprintf(members, sizeof(members), "\"cat\":\"flow\",\"name\":\"%s\",\"id\":%lu",
		 arrow_name(arrow->cause), ++timeline->arrow_count);
	begin_record(timeline, 's', arrow->from, arrow->cause->time + 1);
	fprintf(timeline->out, ",%s}", members);
	begin_record(timeline, 'f', proc_track(timeline, run), run->time + 1);
	fprintf(timeline->out, ",%s,\"bp\":\"e\"}", members);
	tdelete(&key, &timeline->arrows, compare_arrows);
	free(arrow);
}

/* The caller adds the arguments, and two closing braces. */
static void begin_mark(struct timeline *timeline, const struct moment *moment, const char *name)
{
	begin_record(timeline, 'i', proc_track(timeline, moment), moment->time);
	fprintf(timeline->out, ",\"s\":\"t\",\"cat\":\"sched\",\"name\":\"%s\",\"args\":{", name);
}

/* Marks a hand-off or a retake, and moves the task's slice from the P's track to its thread's. */
static void lose_proc(struct timeline *timeline, struct track *thread, const struct moment *moment)
{
	const char *name = moment->kind == EVENT_HANDOFF ? "handoff" : "retake";
	struct track *proc = proc_track(timeline, moment);
	const struct moment *running = proc == current_track(thread) ? proc->open : NULL;

	begin_mark(timeline, moment, name);
	fprintf(timeline->out, "\"thread\":%d}}", moment->thread);
	if (!running)
		return;
	end_slice(timeline, proc, name);
	thread->call = *running;
	thread->call.time = moment->time;
	thread->open = &thread->call;
}

static const char *why_it_stopped(const struct moment *moment)
{
	const struct kgmp_task_info task = { .state = KGMP_TASK_WAITING, .reason = moment->detail };

	switch (moment->kind) {
	case EVENT_PARK:
		return task_activity(&task);
	case EVENT_YIELD:
		return "yield";
	case EVENT_PREEMPT:
		return "preempt";
	default:
		return "exit";
	}
}

static void add_moment(struct timeline *timeline, const struct moment *moment)
{
	struct track *thread = track_numbered(timeline, 0, moment->thread);

	timeline->now = moment->time;
	switch (moment->kind) {
	case EVENT_SPAWN:
	case EVENT_WAKE:
		start_arrow(timeline, thread, moment);
		break;
	case EVENT_RUN:
		begin_slice(timeline, thread, moment);
		finish_arrow(timeline, moment);
		break;
	case EVENT_STEAL:
		begin_mark(timeline, moment, "steal");
		fprintf(timeline->out, "\"task\":%ld,\"runtime\":%u,\"victim\":%u}}", moment->task,
			moment->runtime, moment->detail);
		break;
	case EVENT_HANDOFF:
	case EVENT_RETAKE:
		lose_proc(timeline, thread, moment);
		break;
	case EVENT_REGAIN:
		end_slice(timeline, current_track(thread), "return");
		if (moment->proc >= 0)
			begin_slice(timeline, thread, moment);
		break;
	case EVENT_GAP:
		end_slice(timeline, proc_track(timeline, moment), "unknown");
		begin_mark(timeline, moment, "lost events");
		fputs("}}", timeline->out);
		break;
	default:
		end_slice(timeline, current_track(thread), why_it_stopped(moment));
	}
}

static void end_open_slice(const void *node, VISIT visit, void *timeline)
{
	if (visit == postorder || visit == leaf)
		end_slice(timeline, *(struct track *const *)node, "unknown");
}

static void free_label(void *node)
{
	struct label *label = node;

	free(label->name);
	free(label->process);
	free(label->source);
	free(label);
}

/*
 * Events can have the same time: a gap has that of the event before it, and a clock may be coarse.
 * Slices would then overlap, and arrows would start outside them.
 */
static void space_out(struct moment *moments, size_t count)
{
	for (size_t i = 1; i < count; i++)
		moments[i].time = MAX(moments[i].time, moments[i - 1].time + MIN_SLICE_NS);
}

void timeline_write(FILE *out, struct moment *moments, size_t count)
{
	struct timeline timeline = { .out = out,
				     .origin = count ? moments->time : 0,
				     .next_private_id = FIRST_PRIVATE_ID };

	space_out(moments, count);
	name_section(out, SECTION_PROCS, "kgmp: Ps");
	name_section(out, SECTION_CALLS, "kgmp: blocking calls");
	name_section(out, SECTION_OUTSIDE, "kgmp: outside");
	for (size_t i = 0; i < count; i++)
		add_moment(&timeline, &moments[i]);
	twalk_r(timeline.tracks, end_open_slice, &timeline);
	tdestroy(timeline.tracks, free);
	tdestroy(timeline.labels, free_label);
	tdestroy(timeline.arrows, free);
}
