// SPDX-License-Identifier: MIT
/* kgmp top's screen. It is drawn whole on a curses pad, of which the terminal shows a part. */
#include <curses.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli.h"
#include "screen.h"
#include "snapshot.h"
#include "support.h"

/* Room for the longest line, which is a runtime's with every byte of its name escaped. */
#define PAD_WIDTH 160
#define FIXED_LINES 10
#define BAR_WIDTH 20

enum color {
	PAIR_HEADING = 1,
	PAIR_BUSY,
	PAIR_BLOCKED,
};

struct figure {
	char text[16];
};

static WINDOW *pad;

static void close_screen(void)
{
	endwin();
}

void screen_open(void)
{
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin))
		die("cannot drive this terminal: set TERM, or use --json");
	atexit(close_screen);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	start_color();
	use_default_colors();
	init_pair(PAIR_HEADING, COLOR_CYAN, -1);
	init_pair(PAIR_BUSY, COLOR_GREEN, -1);
	init_pair(PAIR_BLOCKED, COLOR_YELLOW, -1);
	pad = or_die(newpad(FIXED_LINES, PAD_WIDTH));
}

/* Formats @value in at most six characters. @base is 1000, or 1024 for bytes. */
static struct figure scaled(double value, double base)
{
	const char *unit = "KMGTPE";
	struct figure figure;

	if (value < 10 * base) {
		snprintf(figure.text, sizeof(figure.text), "%.0f", value);
		return figure;
	}
	for (value /= base; value >= 1000 && unit[1]; value /= base)
		unit++;
	snprintf(figure.text, sizeof(figure.text), "%.1f%c", value, *unit);
	return figure;
}

static void draw_count(const json_t *row, const char *key, int width)
{
	wprintw(pad, " %*s", width, scaled(number_in(row, key), 1000).text);
}

static void draw_heading(const char *text)
{
	waddch(pad, '\n');
	wattrset(pad, COLOR_PAIR(PAIR_HEADING) | A_REVERSE);
	wprintw(pad, "%-*s", MIN(COLS, PAD_WIDTH - 1), text);
	wattrset(pad, A_NORMAL);
	waddch(pad, '\n');
}

/*
 * Number 0 is the shared scheduler, whose members are in the snapshot itself. Higher numbers are
 * the private schedulers.
 */
static const json_t *scheduler_at(const json_t *snapshot, size_t number)
{
	return number ? json_array_get(json_object_get(snapshot, "private"), number - 1) : snapshot;
}

static double sum_of(const json_t *snapshot, const char *member, const char *key)
{
	const json_t *scheduler;
	double sum = 0;

	for (size_t i = 0; (scheduler = scheduler_at(snapshot, i)); i++)
		sum += number_in(json_object_get(scheduler, member), key);
	return sum;
}

static void draw_summary(const json_t *snapshot)
{
	wattrset(pad, A_BOLD);
	waddstr(pad, "kgmp top");
	wattrset(pad, A_NORMAL);
	wprintw(pad,
		"   tasks %.0f   Ps %.0f (%.0f idle)   Ms %.0f (%.0f idle)   global queue %.0f\n",
		sum_of(snapshot, "stats", "alive"), sum_of(snapshot, "sched", "gomaxprocs"),
		sum_of(snapshot, "sched", "idleprocs"), sum_of(snapshot, "sched", "threads"),
		sum_of(snapshot, "sched", "idlethreads"), sum_of(snapshot, "sched", "runqueue"));
}

static void draw_load(double load)
{
	int filled = (int)(load * BAR_WIDTH + 0.5);

	waddch(pad, '[');
	for (int i = 0; i < BAR_WIDTH; i++)
		waddch(pad, i < filled ? '|' | COLOR_PAIR(PAIR_BUSY) : ' ');
	wprintw(pad, "] %3.0f%%", 100 * load);
}

/* The line above the Ps of a private scheduler. */
static void draw_owner(const json_t *runtime)
{
	char *name = text_escaped(string_in(runtime, "name"));

	wattrset(pad, COLOR_PAIR(PAIR_HEADING));
	wprintw(pad, "private to runtime %.0f (%s)\n", number_in(runtime, "runtime"), name);
	wattrset(pad, A_NORMAL);
	free(name);
}

static void draw_procs(const json_t *procs)
{
	for (size_t i = 0; i < json_array_size(procs); i++) {
		const json_t *proc = json_array_get(procs, i);

		if (!strcmp(string_in(proc, "state"), "off"))
			continue;
		wprintw(pad, "P%-3.0f ", number_in(proc, "proc"));
		draw_load(MIN(number_in(proc, "load"), 1));
		draw_count(proc, "queue", 6);
		draw_count(proc, "runs_per_s", 8);
		draw_count(proc, "steals_per_s", 9);
		draw_count(proc, "preempts_per_s", 10);
		draw_count(proc, "handoffs_per_s", 10);
		waddch(pad, '\n');
	}
}

static int largest_first(const void *a, const void *b, void *key)
{
	const json_t *left = *(const json_t *const *)a, *right = *(const json_t *const *)b;

	return ORDER(number_in(right, key), number_in(left, key)) ?:
		       ORDER(number_in(right, "cpu_ns"), number_in(left, "cpu_ns"));
}

static void draw_sorted(const json_t *rows, const char *key, void (*draw)(const json_t *row))
{
	size_t count = json_array_size(rows);
	const json_t **sorted = (const json_t **)or_die(calloc(count + 1, sizeof(*sorted)));

	for (size_t i = 0; i < count; i++)
		sorted[i] = json_array_get(rows, i);
	qsort_r((void *)sorted, count, sizeof(*sorted), largest_first, (void *)key);
	for (size_t i = 0; i < count; i++)
		draw(sorted[i]);
	free((void *)sorted);
}

static void draw_cpu(const json_t *row)
{
	wprintw(pad, " %5.0f%% %8.1fs", 100 * number_in(row, "load"),
		number_in(row, "cpu_ns") / 1e9);
}

static void draw_bytes(const json_t *row, const char *key)
{
	wprintw(pad, " %7s", scaled(number_in(row, key), 1024).text);
}

static void draw_runtime(const json_t *runtime)
{
	const json_t *total = json_object_get(json_object_get(runtime, "memory"), "total");
	char *name = text_escaped(string_in(runtime, "name"));

	wprintw(pad, "%-7.0f %7.0f", number_in(runtime, "runtime"), number_in(runtime, "pid"));
	draw_count(runtime, "tasks", 6);
	draw_cpu(runtime);
	draw_count(runtime, "spawned_per_s", 8);
	draw_count(runtime, "runs_per_s", 7);
	if (total)
		draw_bytes(total, "held");
	else
		draw_bytes(runtime, "arena_bytes");
	wprintw(pad, "  %s\n", name);
	free(name);
}

/* A line for the total, and one for each kind that the runtime has ever held. */
static void draw_memory(const json_t *runtime)
{
	json_t *memory = json_object_get(runtime, "memory"), *use;
	const char *kind;

	json_object_foreach(memory, kind, use) {
		bool is_total = !strcmp(kind, "total");

		if (!number_in(use, "peak"))
			continue;
		if (is_total)
			wprintw(pad, "%-7.0f %-11s", number_in(runtime, "runtime"), kind);
		else
			wprintw(pad, "%7s %-11s", "", kind);
		draw_bytes(use, "used");
		draw_bytes(use, "held");
		draw_bytes(use, "peak");
		if (is_total && number_in(memory, "limit"))
			draw_bytes(memory, "limit");
		waddch(pad, '\n');
	}
}

static void draw_thread(const json_t *thread)
{
	const char *state = string_in(thread, "state");

	wprintw(pad, "M%-6.0f %7.0f ", number_in(thread, "m"), number_in(thread, "pid"));
	if (number_in(thread, "proc") < 0)
		wprintw(pad, "%6s", "-");
	else
		wprintw(pad, "%6.0f", number_in(thread, "proc"));
	draw_cpu(thread);
	if (strcmp(state, "idle") != 0)
		wattrset(pad, COLOR_PAIR(strcmp(state, "blocked") ? PAIR_BUSY : PAIR_BLOCKED));
	wprintw(pad, "  %-8s", state);
	wattrset(pad, A_NORMAL);
	if (json_object_get(thread, "runtime"))
		wprintw(pad, "  runtime %.0f\n", number_in(thread, "runtime"));
	else
		waddstr(pad, "  shared\n");
}

static void show_pad(struct view *view)
{
	int height = MAX(LINES - 1, 1);

	view->scroll = MAX(MIN(view->scroll, getcury(pad) - height), 0);
	erase();
	mvprintw(LINES - 1, 0,
		 "q quit   arrows scroll   m memory   runtimes by: c CPU%s, t tasks%s",
		 view->by_tasks ? "" : " (now)", view->by_tasks ? " (now)" : "");
	wnoutrefresh(stdscr);
	pnoutrefresh(pad, view->scroll, 0, 0, 0, height - 1, MIN(COLS, PAD_WIDTH) - 1);
	doupdate();
}

/* The Ms of every scheduler, each with that scheduler's "runtime" if it is private. */
static json_t *all_threads(const json_t *snapshot)
{
	json_t *all = or_die(json_array());
	const json_t *scheduler;

	for (size_t i = 0; (scheduler = scheduler_at(snapshot, i)); i++) {
		const json_t *threads = json_object_get(scheduler, "threads");

		for (size_t j = 0; j < json_array_size(threads); j++) {
			json_t *thread = json_copy(json_array_get(threads, j));

			json_object_set(thread, "runtime", json_object_get(scheduler, "runtime"));
			json_array_append_new(all, thread);
		}
	}
	return all;
}

void screen_draw(const json_t *snapshot, struct view *view)
{
	const json_t *runtimes = json_object_get(snapshot, "runtimes"), *scheduler;
	json_t *threads = all_threads(snapshot);
	size_t rows = json_array_size(runtimes) + json_array_size(threads);
	const char *order = view->by_tasks ? "tasks" : "load";

	for (size_t i = 0; view->shows_memory && i < json_array_size(runtimes); i++)
		rows += json_object_size(json_object_get(json_array_get(runtimes, i), "memory"));
	for (size_t i = 0; (scheduler = scheduler_at(snapshot, i)); i++)
		rows += 1 + json_array_size(json_object_get(scheduler, "procs"));
	wresize(pad, (int)MIN(FIXED_LINES + rows, SHRT_MAX), PAD_WIDTH);
	werase(pad);
	draw_summary(snapshot);
	draw_heading(
		"P    LOAD                         QUEUE   RUNS/s  STEALS/s  PREEMPT/s  HANDOFF/s");
	for (size_t i = 0; (scheduler = scheduler_at(snapshot, i)); i++) {
		if (scheduler != snapshot)
			draw_owner(find_row(runtimes, "runtime", scheduler));
		draw_procs(json_object_get(scheduler, "procs"));
	}
	draw_heading("RUNTIME     PID  TASKS    CPU      TIME  SPAWN/s  RUNS/s  MEMORY  NAME");
	draw_sorted(runtimes, order, draw_runtime);
	if (view->shows_memory) {
		draw_heading("RUNTIME KIND           USED    HELD    PEAK   LIMIT");
		draw_sorted(runtimes, order, draw_memory);
	} else {
		draw_heading("M           PID      P    CPU      TIME  STATE     SCHEDULER");
		draw_sorted(threads, "load", draw_thread);
	}
	json_decref(threads);
	show_pad(view);
}
