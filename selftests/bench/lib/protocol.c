// SPDX-License-Identifier: GPL-2.0-only
#include "protocol.h"

#include <err.h>
#include <string.h>

#define ECHO_SIZE 64
#define DIGITS 16
#define KEYS_PER_CONNECTION 100
#define PIPELINE 16
/* The driver's page is this many of this byte. */
#define PAGE_SIZE 1024
#define PAGE_BYTE 'k'

#define SIXTEEN "0000000000000000"
#define BULK "$16\r\n" SIXTEEN "\r\n"
#define BULK_HEAD 5
#define BULK_SIZE (sizeof(BULK) - 1)

static bool has_arrived(const struct exchange *exchange, const char *expected, size_t size)
{
	if (exchange->received > size || memcmp(exchange->reply, expected, exchange->received) != 0)
		errx(1, "a wrong reply on connection %ld", exchange->connection);
	return exchange->received == size;
}

static size_t put_text(char *to, const char *text)
{
	return stpcpy(to, text) - to;
}

/* Over zeros, and without printf: the client's own cost dilutes every ratio. */
static void put_number(char *digits, unsigned long value)
{
	for (int i = 0; value; i++, value /= 16)
		digits[DIGITS - 1 - i] = "0123456789abcdef"[value % 16];
}

static size_t ask_echo(struct exchange *exchange)
{
	memset(exchange->request, '0', ECHO_SIZE);
	put_number(exchange->request, exchange->connection);
	put_number(exchange->request + DIGITS, exchange->turn);
	return ECHO_SIZE;
}

static bool is_echoed(const struct exchange *exchange)
{
	return has_arrived(exchange, exchange->request, ECHO_SIZE);
}

static size_t put_bulk(char *to, long value)
{
	put_text(to, BULK);
	put_number(to + BULK_HEAD, value);
	return BULK_SIZE;
}

/* An even command sets a key, and the next one gets it. */
static size_t put_command(char *to, long connection, long number)
{
	long pair = number / 2;
	bool is_get = number % 2;
	char *end = to;

	end += put_text(end, is_get ? "*2\r\n$3\r\nGET\r\n" : "*3\r\n$3\r\nSET\r\n");
	end += put_bulk(end, connection * KEYS_PER_CONNECTION + pair % KEYS_PER_CONNECTION);
	if (!is_get)
		end += put_bulk(end, pair);
	return end - to;
}

static size_t put_answer(char *to, long number)
{
	return number % 2 ? put_bulk(to, number / 2) : put_text(to, "+OK\r\n");
}

static size_t ask_kv(struct exchange *exchange)
{
	return put_command(exchange->request, exchange->connection, exchange->turn);
}

static bool is_kv_answered(const struct exchange *exchange)
{
	char expected[sizeof(BULK)];

	return has_arrived(exchange, expected, put_answer(expected, exchange->turn));
}

static size_t ask_pipelined(struct exchange *exchange)
{
	size_t size = 0;

	for (long i = 0; i < PIPELINE; i++)
		size += put_command(exchange->request + size, exchange->connection,
				    exchange->turn * PIPELINE + i);
	return size;
}

static bool is_pipeline_answered(const struct exchange *exchange)
{
	char expected[PIPELINE * sizeof(BULK)];
	size_t size = 0;

	for (long i = 0; i < PIPELINE; i++)
		size += put_answer(expected + size, exchange->turn * PIPELINE + i);
	return has_arrived(exchange, expected, size);
}

static size_t ask_http(struct exchange *exchange)
{
	return put_text(exchange->request, "GET /page.html HTTP/1.1\r\nHost: localhost\r\n\r\n");
}

/* It looks from the end, so that a server with more headers costs the client no more. */
static bool is_page_served(const struct exchange *exchange)
{
	static const char status[] = "HTTP/1.1 200", head_end[] = "\r\n\r\n";
	size_t status_size = sizeof(status) - 1, end_size = sizeof(head_end) - 1;
	const char *page;

	if (exchange->received >= status_size && memcmp(exchange->reply, status, status_size) != 0)
		errx(1, "a status other than 200 on connection %ld", exchange->connection);
	if (exchange->received < status_size + PAGE_SIZE)
		return false;
	page = exchange->reply + exchange->received - PAGE_SIZE;
	if (memcmp(page - end_size, head_end, end_size) != 0 && !memrchr(page, '\n', PAGE_SIZE))
		errx(1, "too long a page on connection %ld", exchange->connection);
	if (memcmp(page - end_size, head_end, end_size) != 0)
		return false;
	if (*page != PAGE_BYTE || memcmp(page, page + 1, PAGE_SIZE - 1) != 0)
		errx(1, "a wrong page on connection %ld", exchange->connection);
	return true;
}

const struct protocol *find_protocol(const char *name)
{
	static const struct protocol protocols[] = {
		{ "echo", TCP, ask_echo, is_echoed },
		{ "churn", TCP_FOR_ONE_REQUEST, ask_echo, is_echoed },
		{ "udp", UDP, ask_echo, is_echoed },
		{ "kv", TCP, ask_kv, is_kv_answered },
		{ "pipelined", TCP, ask_pipelined, is_pipeline_answered },
		{ "http", TCP, ask_http, is_page_served },
	};

	for (size_t i = 0; i < sizeof(protocols) / sizeof(*protocols); i++) {
		if (!strcmp(protocols[i].name, name))
			return &protocols[i];
	}
	errx(1, "no protocol '%s'", name);
}
