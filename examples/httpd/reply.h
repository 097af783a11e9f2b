/* SPDX-License-Identifier: MIT */
/* Responses. Each call returns false if the client is gone. */
#ifndef REPLY_H
#define REPLY_H

#include "connection.h"
#include "request.h"

/* Answers a well-formed request. */
bool reply(struct connection *connection, const struct request *request);
bool reply_error(struct connection *connection, const struct request *request, enum status status);

#endif
