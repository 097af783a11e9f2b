// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/param.h>

#include "message.h"
#include "zone.h"

#define HEADER_SIZE 12
#define OPT_SIZE 11
#define RECORD_HEAD_SIZE 12
#define MAX_WITHOUT_EDNS 512
#define TTL 60
#define CLASS_IN 1
#define CLASS_ANY 255
/* Marks the two bytes that stand for a name elsewhere in the message. */
#define POINTER 0xc0

enum flag {
	RESPONSE = 0x8000,
	OPCODE = 0x7800,
	AUTHORITATIVE = 0x0400,
	TRUNCATED = 0x0200,
	RECURSION_DESIRED = 0x0100,
	CHECKING_DISABLED = 0x0010,
};

#define DNSSEC_OK 0x8000 /* among the flags of EDNS */

enum rcode {
	NOERROR = 0,
	FORMERR = 1,
	NXDOMAIN = 3,
	NOTIMP = 4,
	REFUSED = 5,
	BADVERS = 16,
};

/* A read past the end gives 0 and marks the message as malformed, so callers check only once. */
struct reader {
	const uint8_t *at;
	size_t left;
	bool is_malformed;
};

struct query {
	unsigned int id, flags;
	struct name name; /* of size 0 unless there is exactly one question */
	unsigned int type, class;
	bool has_edns;
	unsigned int udp_size, edns_version, edns_flags;
};

static bool skip(struct reader *reader, size_t size)
{
	reader->is_malformed |= size > reader->left;
	if (reader->is_malformed)
		return false;
	reader->at += size;
	reader->left -= size;
	return true;
}

static unsigned int take8(struct reader *reader)
{
	return skip(reader, 1) ? reader->at[-1] : 0;
}

static unsigned int take16(struct reader *reader)
{
	return skip(reader, 2) ? reader->at[-2] << 8 | reader->at[-1] : 0;
}

/* Compression pointers are skipped, not followed: only the first name matters, and it has none. */
static struct name take_name(struct reader *reader, bool may_point)
{
	struct name name = { .labels = reader->at };
	unsigned int size;

	while ((size = take8(reader)) && size <= MAX_LABEL)
		skip(reader, size);
	if (size >= POINTER && may_point)
		skip(reader, 1);
	else if (size)
		reader->is_malformed = true;
	name.size = reader->at - name.labels;
	reader->is_malformed |= name.size > MAX_NAME;
	return name;
}

/* The server knows no option of EDNS, but their sizes must add up. */
static bool are_options(struct reader options)
{
	while (options.left && skip(&options, 2))
		skip(&options, take16(&options));
	return !options.is_malformed;
}

static void take_record(struct reader *reader, struct query *query, bool is_additional)
{
	struct name owner = take_name(reader, true);
	unsigned int type = take16(reader), class = take16(reader);
	unsigned int ttl_high = take16(reader), ttl_low = take16(reader);
	size_t size = take16(reader);
	struct reader data = { .at = reader->at, .left = size };

	skip(reader, size);
	if (type != TYPE_OPT)
		return;
	if (reader->is_malformed || query->has_edns || !is_additional || owner.size != 1 ||
	    !are_options(data))
		reader->is_malformed = true;
	query->has_edns = true;
	query->udp_size = class;
	query->edns_version = ttl_high & 0xff;
	query->edns_flags = ttl_low;
}

/* Reads what follows the flags. */
static enum rcode take_query(struct reader *reader, struct query *query)
{
	unsigned int questions = take16(reader), answers = take16(reader);
	unsigned int authorities = take16(reader), additions = take16(reader);

	for (unsigned int i = 0; i < questions && !reader->is_malformed; i++) {
		struct name name = take_name(reader, i > 0);

		query->type = take16(reader);
		query->class = take16(reader);
		if (questions == 1 && !reader->is_malformed)
			query->name = name;
	}
	for (unsigned int i = 0; i < answers + authorities + additions && !reader->is_malformed;
	     i++)
		take_record(reader, query, i >= answers + authorities);

	if (query->flags & OPCODE)
		return NOTIMP;
	if (reader->is_malformed || reader->left)
		return FORMERR;
	if (query->edns_version)
		return BADVERS;
	if (!query->name.size)
		return FORMERR;
	if (query->class != CLASS_IN && query->class != CLASS_ANY)
		return REFUSED;
	return query->type >= TYPE_IXFR && query->type < TYPE_ANY ? NOTIMP : NOERROR;
}

static uint8_t *put16(uint8_t *at, unsigned int value)
{
	at[0] = value >> 8;
	at[1] = value;
	return at + 2;
}

static uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size)
{
	return (uint8_t *)memcpy(at, bytes, size) + size;
}

/* The name keeps the client's case, which some resolvers choose at random and check. */
static uint8_t *put_question(uint8_t *at, const struct query *query)
{
	at = put_bytes(at, query->name.labels, query->name.size);
	return put16(put16(at, query->type), query->class);
}

/* Returns NULL if the answers do not all fit before @limit. */
static uint8_t *put_answers(uint8_t *at, const uint8_t *limit, const struct node *node,
			    unsigned int type, unsigned int *count)
{
	for (const struct record *record = node->records; record; record = record->next) {
		if (type != record->type && type != TYPE_ANY)
			continue;
		if (limit - at < RECORD_HEAD_SIZE + record->size)
			return NULL;
		at = put16(at, POINTER << 8 | HEADER_SIZE);
		at = put16(put16(at, record->type), CLASS_IN);
		at = put16(put16(at, 0), TTL);
		at = put_bytes(put16(at, record->size), record->data, record->size);
		++*count;
	}
	return at;
}

/* The header has room for only the low four bits of @rcode. */
static uint8_t *put_edns(uint8_t *at, const struct query *query, enum rcode rcode)
{
	*at++ = 0;
	at = put16(put16(at, TYPE_OPT), MAX_UDP_MESSAGE);
	at = put16(put16(at, rcode >> 4 << 8), query->edns_flags & DNSSEC_OK);
	return put16(at, 0);
}

static size_t room_for_answers(const struct query *query, enum transport transport)
{
	size_t size = MAX(MAX_WITHOUT_EDNS, MIN(query->udp_size, MAX_UDP_MESSAGE));

	return (transport == OVER_TCP ? MAX_TCP_MESSAGE : size) - (query->has_edns ? OPT_SIZE : 0);
}

static size_t put_response(uint8_t *response, const struct query *query, enum rcode rcode,
			   enum transport transport)
{
	unsigned int flags = query->flags & (OPCODE | RECURSION_DESIRED | CHECKING_DISABLED);
	const struct node *node = NULL;
	uint8_t *end = response + HEADER_SIZE, *header;
	unsigned int answers = 0;

	if (query->name.size)
		end = put_question(end, query);
	if (rcode == NOERROR) {
		flags |= AUTHORITATIVE;
		node = zone_find(query->name);
		rcode = node ? NOERROR : NXDOMAIN;
	}
	if (node) {
		uint8_t *limit = response + room_for_answers(query, transport);
		uint8_t *after = put_answers(end, limit, node, query->type, &answers);

		/* A client could mistake part of the answers for all of them, so it gets none. */
		if (after) {
			end = after;
		} else {
			flags |= TRUNCATED;
			answers = 0;
		}
	}
	if (query->has_edns)
		end = put_edns(end, query, rcode);

	header = put16(put16(response, query->id), RESPONSE | flags | (rcode & 0xf));
	header = put16(put16(header, query->name.size > 0), answers);
	put16(put16(header, 0), query->has_edns);
	return end - response;
}

size_t respond(const uint8_t *message, size_t size, enum transport transport, uint8_t *response)
{
	struct reader reader = { .at = message, .left = size };
	struct query query = {};

	query.id = take16(&reader);
	query.flags = take16(&reader);
	/* A response gets no reply, or two servers could keep each other busy for ever. */
	if (size < HEADER_SIZE || query.flags & RESPONSE)
		return 0;
	return put_response(response, &query, take_query(&reader, &query), transport);
}
