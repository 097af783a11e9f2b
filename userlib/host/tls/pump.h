/* SPDX-License-Identifier: MIT */
/* One relay: it moves bytes between a session and the other end of a task's socket pair. */
#ifndef KGMP_HOST_TLS_PUMP_H
#define KGMP_HOST_TLS_PUMP_H

#include "session.h"

/**
 * struct pump - a relay's work
 * @session: The session. The pump holds a reference, and owns the descriptor of the session's wire.
 * @plain: The relay's end of the socket pair, which carries the plain text.
 * @received_all: Nothing more goes to the task.
 * @sent_all: The close_notify has gone to the peer.
 */
struct pump {
	struct session *session;
	int plain;
	bool received_all;
	bool sent_all;
};

enum pump_state {
	PUMP_WAITING, /* for an event on either socket */
	PUMP_READY, /* its turn is over, but it has more to do */
	PUMP_DONE,
};

enum pump_state pump_run(struct pump *pump);
/* From now on the pump only sends what the task has already written, and delivers nothing. */
void pump_wind_down(struct pump *pump);

#endif
