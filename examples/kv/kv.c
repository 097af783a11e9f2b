// SPDX-License-Identifier: MIT
/*
 * A key-value server for Redis clients: PING, GET, SET, DEL and INCR, with pipelining.
 *
 *	kgmp build -o kv.kgmp kv.c resp.c store.c
 *	kgmp run kv.kgmp 127.0.0.1:6379
 */
#include <err.h>
#include <errno.h>
#include <kgmp/task.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "store.h"

#define READ_SIZE 2048
#define NO_MEMORY "-ERR out of memory"

struct command {
	const char *name;
	long min_words, max_words;
	void (*run)(const struct request *request, struct buffer *output);
};

static void run_ping(const struct request *request, struct buffer *output)
{
	if (request->count == 2)
		reply_text(output, request->words[1]);
	else
		reply_line(output, "+PONG");
}

static void run_get(const struct request *request, struct buffer *output)
{
	struct text value;
	struct slot slot;

	store_open(&slot, request->words[1]);
	if (slot_get(&slot, &value))
		reply_text(output, value);
	else
		reply_line(output, "$-1");
	store_close(&slot);
}

static void run_set(const struct request *request, struct buffer *output)
{
	struct slot slot;

	store_open(&slot, request->words[1]);
	reply_line(output, slot_set(&slot, request->words[2]) ? "+OK" : NO_MEMORY);
	store_close(&slot);
}

static void run_del(const struct request *request, struct buffer *output)
{
	struct slot slot;
	long deleted = 0;

	for (long i = 1; i < request->count; i++) {
		store_open(&slot, request->words[i]);
		deleted += slot_delete(&slot);
		store_close(&slot);
	}
	reply_number(output, ':', deleted);
}

static void run_incr(const struct request *request, struct buffer *output)
{
	char digits[NUMBER_SIZE];
	struct text value;
	struct slot slot;
	long number = 0;

	store_open(&slot, request->words[1]);
	if (slot_get(&slot, &value) && !parse_number(value, &number))
		reply_line(output, "-ERR value is not an integer or out of range");
	else if (number == LONG_MAX)
		reply_line(output, "-ERR increment would overflow");
	else if (slot_set(&slot, format_number(digits, number + 1)))
		reply_number(output, ':', number + 1);
	else
		reply_line(output, NO_MEMORY);
	store_close(&slot);
}

static const struct command commands[] = {
	{ .name = "get", .min_words = 2, .max_words = 2, .run = run_get },
	{ .name = "set", .min_words = 3, .max_words = 3, .run = run_set },
	{ .name = "incr", .min_words = 2, .max_words = 2, .run = run_incr },
	{ .name = "del", .min_words = 2, .max_words = LONG_MAX, .run = run_del },
	{ .name = "ping", .min_words = 1, .max_words = 2, .run = run_ping },
	{ .name = NULL },
};

static bool is_named(const struct command *command, struct text word)
{
	size_t i = 0;

	while (i < word.size && (word.bytes[i] | ('a' - 'A')) == command->name[i])
		i++;
	return i == word.size && !command->name[i];
}

static void run(const struct request *request, struct buffer *output)
{
	const struct command *command = commands;

	while (command->name && !is_named(command, request->words[0]))
		command++;
	if (!command->name)
		reply_line(output, "-ERR unknown command");
	else if (request->count < command->min_words || request->count > command->max_words)
		reply_line(output, "-ERR wrong number of arguments");
	else
		command->run(request, output);
}

/* Stops early if more requests come, since a client may send them all before it reads a reply. */
static bool send_replies(int fd, struct buffer *output)
{
	struct pollfd socket = { .fd = fd, .events = POLLIN | POLLOUT };

	while (output->start < output->end && !(socket.revents & POLLIN)) {
		long sent = send(fd, output->bytes + output->start, output->end - output->start,
				 MSG_DONTWAIT | MSG_NOSIGNAL);

		if (sent >= 0)
			output->start += sent;
		else if (errno != EAGAIN || poll(&socket, 1, -1) < 0)
			return false;
	}
	return true;
}

static void serve(int fd)
{
	struct buffer input = { 0 }, output = { 0 };
	struct request request = { 0 };
	enum parse_result result = INCOMPLETE;

	while (result == INCOMPLETE && !output.failed && send_replies(fd, &output) &&
	       buffer_reserve(&input, READ_SIZE)) {
		long count = read(fd, input.bytes + input.end, input.capacity - input.end);

		if (count <= 0)
			break;
		input.end += count;
		while ((result = parse_request(&input, &request)) == PARSED) {
			if (request.count)
				run(&request, &output);
		}
	}
	if (result == MALFORMED)
		reply_line(&output, "-ERR protocol error");
	if (output.start < output.end && !output.failed)
		send(fd, output.bytes + output.start, output.end - output.start, MSG_NOSIGNAL);
	close(fd);
	free(request.words);
	free(output.bytes);
	free(input.bytes);
}

int main(int argc, char **argv)
{
	int listener;

	if (argc != 2)
		errx(1, "usage: kv ADDRESS");
	listener = kgmp_listen(argv[1]);
	if (listener < 0)
		errx(1, "cannot listen on %s: %s", argv[1], strerror(-listener));

	store_init();
	for (;;) {
		int fd = accept(listener, NULL, NULL);

		if (fd < 0)
			kgmp_sleep(10 * KGMP_MILLISECOND);
		else if (kgmp_go(serve, fd) < 0)
			close(fd);
	}
}
