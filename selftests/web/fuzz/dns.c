// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes its input for a hosts file of examples/dns, and for a query to it. The C library's resolver
 * must be able to read each response.
 */
#include <arpa/nameser.h>
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "dns/hosts.h"
#include "dns/message.h"
#include "dns/zone.h"

static void load(const void *text, size_t size)
{
	FILE *file = fmemopen((void *)text, size, "r");
	bool is_read = hosts_read(file, "hosts");

	assert(is_read);
	fclose(file);
}

/* "many" has more addresses than fit in any datagram. */
static void load_known_names(void)
{
	static const char text[] = "::1 one.test\n192.0.2.1 one.test\n";
	static const uint8_t many[] = "\4many";

	load(text, strlen(text));
	for (uint8_t i = 0; i < 45; i++)
		zone_add((struct name){ many, sizeof(many) }, TYPE_AAAA, (uint8_t[16]){ i }, 16);
}

static void check_response(const uint8_t *query, const uint8_t *response, size_t size)
{
	ns_msg message;
	ns_rr record;
	int err = ns_initparse(response, size, &message);

	assert(!err && !memcmp(query, response, 2) && ns_msg_getflag(message, ns_f_qr));
	for (ns_sect section = ns_s_qd; section < ns_s_max; section++) {
		for (int i = 0; !err && i < ns_msg_count(message, section); i++)
			err = ns_parserr(&message, section, i, &record);
	}
	assert(!err);
	assert(!ns_msg_count(message, ns_s_an) ||
	       (!ns_msg_getflag(message, ns_f_rcode) && !ns_msg_getflag(message, ns_f_tc)));
}

static void ask(const uint8_t *query, size_t size, enum transport transport, uint8_t *response)
{
	size_t response_size = respond(query, size, transport, response);

	assert(!response_size == (size < NS_HFIXEDSZ || query[2] & 0x80));
	if (!response_size)
		return;
	check_response(query, response, response_size);
	/* Its last count is 1 only with EDNS. */
	assert(transport == OVER_TCP || response[11] || response_size <= NS_PACKETSZ);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t datagram[MAX_UDP_MESSAGE], message[MAX_TCP_MESSAGE];
	static bool has_known_names;

	/* These bytes count a query's questions. Where they are larger, the input may be text. */
	if (size > 5 && data[4] + data[5] > '\t') {
		load(data, size);
		zone_clear();
		has_known_names = false;
	}
	if (!has_known_names)
		load_known_names();
	has_known_names = true;
	ask(data, size, OVER_UDP, datagram);
	ask(data, size, OVER_TCP, message);
	return 0;
}
