/* SPDX-License-Identifier: MIT */
/* One relay: it moves bytes between a session and the other end of a task's socket pair. */
#ifndef KGMP_HOST_TLS_PUMP_H
#define KGMP_HOST_TLS_PUMP_H

#include "session.h"

/**
 * struct pump - a relay's work
 * @session: A reference. The pump owns its wire's descriptor.
 * @plain: The relay's end of the pair.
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
	PUMP_READY, /* its turn is over, but not its work */
	PUMP_DONE,
};

enum pump_state pump_run(struct pump *pump);
/* Takes no more from the task than it has written already, and gives it no more. */
void pump_wind_down(struct pump *pump);

#endif
