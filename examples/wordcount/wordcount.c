// SPDX-License-Identifier: MIT
/* The tasks of wordcount. One job halves the text again and again, with a new task for each half. */
#include <kgmp/task.h>

#include "wordcount.h"

/* Makes 4,096 pieces. */
#define HALVINGS 12

struct piece {
	const struct text *text;
	long start, end;
	struct count count;
};

/* Returns the kind of the character that starts at @at, or IGNORED if none starts there. */
static enum kind kind_at(const struct text *text, long at)
{
	static const long smallest[] = { 0, 0x80, 0x800, 0x10000 };
	long code = text->bytes[at];
	int more;

	if (code < 0x80 || !text->is_utf8)
		return text->kinds[code];
	more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
	if (code < 0xc0 || code >= 0xf8 || at + more >= text->size)
		return IGNORED;
	code &= 0x3f >> more;
	for (int i = 1; i <= more; i++) {
		if ((text->bytes[at + i] & 0xc0) != 0x80)
			return IGNORED;
		code = code << 6 | (text->bytes[at + i] & 0x3f);
	}
	return code < smallest[more] || code >= CODE_POINTS ? IGNORED : text->kinds[code];
}

static void count_directly(struct piece *piece)
{
	struct count count = { .bytes = piece->end - piece->start };

	for (long at = piece->start; at < piece->end; at++) {
		enum kind kind = kind_at(piece->text, at);

		count.lines += piece->text->bytes[at] == '\n';
		count.words += kind == LETTER && count.last != LETTER;
		count.first = count.first ?: kind;
		count.last = kind ?: count.last;
	}
	piece->count = count;
}

static void count_in_task(struct piece *piece, int halvings, struct kgmp_waitgroup *group);

static void count_in_halves(struct piece *piece, int halvings)
{
	long middle = piece->start + (piece->end - piece->start) / 2;
	struct piece halves[2] = { { .text = piece->text, .start = piece->start, .end = middle },
				   { .text = piece->text, .start = middle, .end = piece->end } };
	struct kgmp_waitgroup group = {};

	kgmp_wg_add(&group, 2);
	for (int i = 0; i < 2; i++)
		if (kgmp_go(count_in_task, &halves[i], halvings - 1, &group) < 0)
			kgmp_panic("cannot start a task");
	kgmp_wg_wait(&group);
	piece->count = halves[0].count;
	count_append(&piece->count, &halves[1].count);
}

static void count_in_task(struct piece *piece, int halvings, struct kgmp_waitgroup *group)
{
	if (halvings)
		count_in_halves(piece, halvings);
	else
		count_directly(piece);
	kgmp_wg_done(group);
}

/* The job. It is not static, so the host can find it. */
void count_text(struct text *text)
{
	struct piece whole = { .text = text, .end = text->size };

	count_in_halves(&whole, HALVINGS);
	count_append(&text->count, &whole.count);
}
