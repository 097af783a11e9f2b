// SPDX-License-Identifier: MIT
/*
 * kgmp profile: time by stack. The module samples each busy P every millisecond, and sends the
 * task's stack in pieces, followed by the sample itself.
 */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sysinfo.h>

#include "cli.h"
#include "programs.h"
#include "record.h"
#include "support.h"

#define MAX_FRAMES 1024
#define MAX_PIECES 64
#define MAX_STACK_BYTES (32 << 10)
#define NS_PER_MS 1000000

static const char help[] =
	"Usage: kgmp profile [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	"\n"
	"Samples COMMAND's tasks, and prints the milliseconds that each stack spent on a P,\n"
	"folded for a flame graph. If that goes to stdout, COMMAND's output goes to stderr.\n"
	"\n"
	"  -o, --output FILE   where to write it (default -, which is stdout)\n"
	"  -a, --all           sample every runtime, with its process's name as the first frame\n"
	"  -b, --buffer N      bytes of trace buffer for each CPU (default 8M)\n"
	"\n"
	"Exits with COMMAND's status. Ctrl-C ends COMMAND and keeps what was recorded.\n";

/* The pieces of stack that have come from one CPU, for the sample that it will send next. */
struct stack_copy {
	struct piece {
		uint64_t address, size, offset;
	} pieces[MAX_PIECES];
	int count;
	size_t used;
	char bytes[MAX_STACK_BYTES];
};

struct total {
	char *folded;
	uint64_t ns;
};

static struct stack_copy *copies; /* by CPU */
static void *totals;
static bool all_runtimes;
static uint64_t others_ns;

static void add_piece(struct stack_copy *copy, const struct event *event)
{
	size_t size = event->field[FIELD_SIZE];

	if (copy->count == MAX_PIECES || size > sizeof(copy->bytes) - copy->used)
		return;
	copy->pieces[copy->count++] = (struct piece){ event->field[FIELD_ADDRESS], size,
						      copy->used };
	memcpy(copy->bytes + copy->used, event->array, size);
	copy->used += size;
}

/*
 * Reads from a stack_copy. The pieces of a stack segment come in order of address, so one pass also
 * serves a read that spans two of them.
 */
static int read_copy(void *context, uint64_t address, void *buffer, size_t size)
{
	const struct stack_copy *copy = context;
	size_t done = 0;

	for (int i = 0; i < copy->count && done < size; i++) {
		const struct piece *piece = &copy->pieces[i];
		uint64_t skip = address + done - piece->address;
		size_t part;

		if (skip >= piece->size)
			continue;
		part = MIN(size - done, piece->size - skip);
		memcpy((char *)buffer + done, copy->bytes + piece->offset + skip, part);
		done += part;
	}
	return done == size ? 0 : -EFAULT;
}

static void fold_name(FILE *out, const char *name)
{
	char *escaped = text_escaped(name);

	for (char *separator = escaped; (separator = strchr(separator, ';'));)
		*separator = ':';
	fprintf(out, "%s%s", ftell(out) ? ";" : "", escaped);
	free(escaped);
}

/* A stack that was cut short still starts at its task's function, followed by "...". */
static void fold_frames(FILE *out, const struct program *program, const struct event *sample)
{
	static struct kgmp_frame frames[MAX_FRAMES];
	const struct kgmp_task_info task = {
		.sp = sample->field[FIELD_SP],
		.pc = (uint32_t)sample->field[FIELD_PC],
		.fn = (uint32_t)sample->field[FIELD_FN],
	};
	const char *root = program_task_name(program, task.fn);
	const struct kgmp_image *image = &program->image;
	int depth = 0;

	if (image->header)
		depth = kgmp_unwind(image, &task, read_copy, &copies[sample->cpu], frames,
				    MAX_FRAMES);
	fold_name(out, root);
	if (depth && kgmp_image_function_at(image, frames[depth - 1].pc) !=
			     kgmp_image_function_numbered(image, task.fn))
		fold_name(out, "...");
	else if (depth)
		depth--;
	/* The library function that calls main() is shown as "main" too. Keep one of the two. */
	if (depth && root != kgmp_image_function_name(image, task.fn) &&
	    !strcmp(frames[depth - 1].function, root))
		depth--;
	while (depth)
		fold_name(out, frames[--depth].function);
}

static int compare_totals(const void *a, const void *b)
{
	return strcmp(((const struct total *)a)->folded, ((const struct total *)b)->folded);
}

static void add_sample(const struct event *sample)
{
	const struct program *program = program_of((uint32_t)sample->field[FIELD_RUNTIME]);
	struct total key = {}, *total;
	size_t size;
	FILE *out;

	if (!all_runtimes && !program->of_command) {
		others_ns += sample->field[FIELD_NS];
		return;
	}
	out = or_die(open_memstream(&key.folded, &size));
	if (all_runtimes)
		fold_name(out, *program->name ? program->name : "unknown");
	fold_frames(out, program, sample);
	if (fclose(out))
		die("%m");
	total = tree_intern(&totals, &key, sizeof(key), compare_totals);
	total->ns += sample->field[FIELD_NS];
	if (total->folded != key.folded)
		free(key.folded);
}

static void take(const struct event *event)
{
	struct stack_copy *copy = &copies[event->cpu];

	if (event->kind == EVENT_SAMPLE_STACK) {
		add_piece(copy, event);
		return;
	}
	if (event->kind == EVENT_SAMPLE)
		add_sample(event);
	copy->count = 0;
	copy->used = 0;
}

static void print_total(const void *node, VISIT visit, void *out)
{
	const struct total *total = *(const struct total *const *)node;

	if (visit == postorder || visit == leaf)
		fprintf(out, "%s %lu\n", total->folded, total->ns / NS_PER_MS);
}

int command_profile(int argc, char **argv)
{
	static const struct option options[] = {
		{ "all", no_argument, NULL, 'a' },
		{ "output", required_argument, NULL, 'o' },
		{ "buffer", required_argument, NULL, 'b' },
		HELP_OPTION,
		VERSION_OPTION,
		{},
	};
	static const struct syntax syntax = { "kgmp profile", help, "ao:b:", options };
	struct recording recording = { .kinds = 1U << EVENT_SAMPLE | 1U << EVENT_SAMPLE_STACK,
				       .take = take,
				       .path = "-" };
	int option, status;

	while ((option = next_option(&syntax, argc, argv)) != -1) {
		if (option == 'a')
			all_runtimes = true;
		else
			record_option(&recording, option);
	}
	if (optind == argc)
		die("no command to profile: see 'kgmp profile --help'");
	recording.command = argv + optind;
	copies = or_die(calloc((size_t)get_nprocs_conf(), sizeof(*copies)));
	status = record(&recording);
	if (!totals)
		fprintf(stderr, "kgmp: no samples of the command's tasks%s\n",
			others_ns ? "; --all adds those of other runtimes" : "");
	twalk_r(totals, print_total, recording.out);
	output_close(recording.out, recording.path);
	return status;
}
