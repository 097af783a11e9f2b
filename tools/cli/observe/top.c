// SPDX-License-Identifier: MIT
/* kgmp top: snapshots at a steady pace, on the screen or as JSON. */
#include <curses.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli.h"
#include "screen.h"
#include "snapshot.h"
#include "support.h"

/* The first screen does not wait for a whole delay. */
#define FIRST_DELAY_MS 200

static const char help[] =
	"Usage: kgmp top [OPTION...]\n"
	"\n"
	"Shows each P's load, queue and steals, the runtimes, and the Ms, live, for the shared\n"
	"scheduler and every private one.\n"
	"\n"
	"  -d, --delay SECONDS  time between samples (default 1)\n"
	"  --json               print one sample, with rates over one delay, and exit\n"
	"\n"
	"Keys: q quits; c and t order the runtimes by CPU and by tasks; arrows scroll;\n"
	"m shows each runtime's memory by kind, in place of the Ms.\n";

static int parse_delay_ms(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.01 && seconds <= 3600))
		die("--delay takes seconds from 0.01 to 3600, not '%s'", text);
	return (int)(seconds * 1000);
}

static json_t *replace_snapshot(json_t *previous)
{
	json_t *snapshot = snapshot_take(previous);

	json_decref(previous);
	return snapshot;
}

static json_t *snapshot_with_rates(int delay_ms)
{
	json_t *first = snapshot_take(NULL);

	poll(NULL, 0, delay_ms);
	return replace_snapshot(first);
}

static void print_json(int delay_ms)
{
	json_t *snapshot = snapshot_with_rates(delay_ms);

	json_dumpf(snapshot, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
	putchar('\n');
	output_close(stdout, "-");
	json_decref(snapshot);
}

static void act_on_key(int key, struct view *view)
{
	switch (key) {
	case 'c':
	case 't':
		view->by_tasks = key == 't';
		break;
	case 'm':
		view->shows_memory = !view->shows_memory;
		break;
	case KEY_UP:
	case KEY_DOWN:
		view->scroll += key == KEY_UP ? -1 : 1;
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		view->scroll += key == KEY_PPAGE ? 1 - LINES : LINES - 1;
		break;
	}
}

static int age_ms(const json_t *snapshot)
{
	return (int)(((double)monotonic_ns() - number_in(snapshot, "time_ns")) / 1e6);
}

/* Whether the terminal is gone. If SIGHUP is ignored, nothing else would tell. */
static bool hung_up(void)
{
	struct pollfd terminal = { .fd = STDIN_FILENO };

	return poll(&terminal, 1, 0) > 0;
}

static void show_live(int delay_ms)
{
	json_t *snapshot = snapshot_with_rates(FIRST_DELAY_MS);
	struct view view = {};
	int key = ERR;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		die("kgmp top needs a terminal: use --json");
	screen_open();
	while (key != 'q' && !hung_up()) {
		int left_ms = delay_ms - age_ms(snapshot);

		if (left_ms <= 0) {
			snapshot = replace_snapshot(snapshot);
			left_ms = delay_ms;
		}
		act_on_key(key, &view);
		screen_draw(snapshot, &view);
		timeout(left_ms);
		key = getch();
	}
	json_decref(snapshot);
}

int command_top(int argc, char **argv)
{
	static const struct option options[] = {
		{ "delay", required_argument, NULL, 'd' },
		{ "json", no_argument, NULL, 'j' },
		HELP_OPTION,
		VERSION_OPTION,
		{},
	};
	static const struct syntax syntax = { "kgmp top", help, "d:", options };
	int option, delay_ms = 1000;
	bool as_json = false;

	while ((option = next_option(&syntax, argc, argv)) != -1) {
		if (option == 'd')
			delay_ms = parse_delay_ms(optarg);
		else
			as_json = true;
	}
	if (optind < argc)
		die("unexpected argument '%s': see 'kgmp top --help'", argv[optind]);
	if (as_json)
		print_json(delay_ms);
	else
		show_live(delay_ms);
	return EXIT_SUCCESS;
}
