// SPDX-License-Identifier: MIT
#include <string.h>

#include "syntax.h"
#include "target.h"

static bool is_escape(const char *at)
{
	return at[0] == '%' && is_in(HEX, at[1]) && is_in(HEX, at[2]);
}

static const char *skip_host(const char *host)
{
	const char *at = host;

	if (*at == '[') {
		at++;
		while (is_in(HOST, *at) || *at == ':')
			at++;
		return *at == ']' && at > host + 1 ? at + 1 : host;
	}
	while (is_escape(at = skip(HOST, at)))
		at += 3;
	return at;
}

const char *skip_authority(const char *at)
{
	const char *end = skip_host(at);

	return end > at && *end == ':' ? skip(DIGIT, end + 1) : end;
}

/* Drops the query and undoes %XX. */
static bool decode_path(const char *at, char *path)
{
	/* An absolute target may have no path. */
	if (*at != '/')
		*path++ = '/';
	for (; *at && *at != '?'; at++) {
		char byte = *at;

		if (byte == '%') {
			byte = is_escape(at) ? hex_value(at[1]) * 16 + hex_value(at[2]) : 0;
			if (!byte)
				return false;
			at += 2;
		}
		*path++ = byte;
	}
	*path = 0;
	return true;
}

/* What follows "http://host", or NULL. The server has one root, whatever the host. */
static const char *skip_origin(struct request *request, const char *target)
{
	const char *host = skip_prefix(target, "https://"), *end;

	request->names_https = host;
	if (!host)
		host = skip_prefix(target, "http://");
	if (!host)
		return NULL;
	end = skip_authority(host);
	return end > host && (!*end || *end == '/' || *end == '?') ? end : NULL;
}

bool parse_target(struct request *request, const char *target)
{
	request->path[0] = 0;
	request->target = target;
	if (request->method == CONNECT)
		return *target && !*skip_authority(target);
	if (request->method == OPTIONS && !strcmp(target, "*"))
		return true;
	if (*target != '/')
		request->target = skip_origin(request, target);
	return request->target && decode_path(request->target, request->path);
}
