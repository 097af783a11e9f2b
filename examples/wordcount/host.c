// SPDX-License-Identifier: MIT
/*
 * wordcount FILE: counts lines, words and bytes with thousands of tasks, then shows how the
 * scheduler spread them. The counts are those of wc from GNU coreutils 9.1 in the same locale,
 * which may be C or UTF-8.
 */
#include <err.h>
#include <kgmp/kgmp.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <wchar.h>
#include <wctype.h>

#include "image.h"
#include "wordcount.h"

/* Each block of input is one job. A file is one block up to this size; a pipe's are smaller. */
#define LARGEST_BLOCK (1L << 30)
#define PIPE_BLOCK (16L << 20)
/* A block may run over, to the end of its last character. */
#define OVERRUN 3

static void *shared(struct kgmp *rt, size_t size)
{
	void *memory = kgmp_malloc(rt, size);

	if (!memory)
		err(1, "cannot allocate %zu bytes", size);
	return memory;
}

static enum kind kind_of(wint_t c)
{
	if (c < 0x80 && iswspace(c))
		return SPACE;
	if (!iswprint(c))
		return IGNORED;
	/* wc also splits words at the no-break spaces. */
	return iswspace(c) || wcschr(L"\u00a0\u2007\u202f\u2060", (wchar_t)c) ? SPACE : LETTER;
}

/* Tasks have no locales, so the host lends them its own as a table. */
static void describe_locale(struct kgmp *rt, struct text *text)
{
	int is_utf8 = !strcmp(nl_langinfo(CODESET), "UTF-8");
	int count = is_utf8 ? CODE_POINTS : BYTE_VALUES;
	unsigned char *kinds = shared(rt, count);

	for (int c = 0; c < count; c++)
		kinds[c] = kind_of(is_utf8 ? (wint_t)c : btowc(c));
	text->is_utf8 = is_utf8;
	text->kinds = kinds;
}

static long read_block(FILE *file, unsigned char *bytes, long block)
{
	long size = fread(bytes, 1, block, file);
	int c;

	while (size >= block && size < block + OVERRUN && (c = getc(file)) != EOF) {
		if ((c & 0xc0) != 0x80) {
			ungetc(c, file);
			break;
		}
		bytes[size++] = c;
	}
	return size;
}

static void run_job(struct kgmp *rt, struct text *text)
{
	struct kgmp_job job = { .fn = kgmp_function(rt, "count_text"), .args = { (long)text } };
	struct kgmp_result result;
	int count = kgmp_submit(rt, &job, 1);

	if (count == 1)
		count = kgmp_wait(rt, &result, 1, KGMP_FOREVER);
	if (count != 1)
		errx(1, "cannot run the job: %s", strerror(-count));
	if (result.status) {
		kgmp_report(rt, stderr);
		errx(2, "the job failed: %s", strerror(-result.status));
	}
}

static void count_file(struct kgmp *rt, struct text *text, const char *path)
{
	FILE *file = fopen(path, "r");
	unsigned char *bytes;
	struct stat st;
	long block;

	if (!file || fstat(fileno(file), &st))
		err(1, "%s", path);
	block = st.st_size ? MIN(st.st_size, LARGEST_BLOCK) : PIPE_BLOCK;
	bytes = shared(rt, block + OVERRUN);
	text->bytes = bytes;
	do {
		text->size = read_block(file, bytes, block);
		if (ferror(file))
			err(1, "%s", path);
		run_job(rt, text);
	} while (!feof(file));
	fclose(file);
}

static void print_spread(struct kgmp *rt)
{
	struct kgmp_stats all, one;

	if (kgmp_stats(rt, &all, sizeof(all)))
		errx(1, "cannot read the counters");
	printf("%lu tasks on %u Ps\n", all.spawned, all.maxprocs);
	for (unsigned int p = 0; p < all.nr_procs; p++)
		if (!kgmp_proc_stats(rt, p, &one, sizeof(one)) && (one.runs || p < all.maxprocs))
			printf("P%u ran %lu, stole %lu\n", p, one.exited, one.stolen);
}

int main(int argc, char **argv)
{
	char log[KGMP_LOG_SIZE];
	struct kgmp_options options = { sizeof(options), .log = log, .log_size = sizeof(log) };
	struct text *text;
	struct kgmp *rt;

	if (argc != 2)
		errx(1, "usage: wordcount FILE");
	setlocale(LC_CTYPE, "");
	if (kgmp_load(&rt, wordcount_image, sizeof(wordcount_image), &options))
		errx(1, "%s", log);

	text = shared(rt, sizeof(*text));
	*text = (struct text){};
	describe_locale(rt, text);
	count_file(rt, text, argv[1]);
	printf("%ld lines, %ld words, %ld bytes\n", text->count.lines, text->count.words,
	       text->count.bytes);
	print_spread(rt);
	kgmp_unload(rt);
	return 0;
}
