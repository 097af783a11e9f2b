/* SPDX-License-Identifier: MIT */
/* What a request names: its target and its host. */
#ifndef TARGET_H
#define TARGET_H

#include "request.h"

/* Fills in the request's target and path. False if @target has no form that its method allows. */
bool parse_target(struct request *request, const char *target);

/* Moves past a host and its port, as far as they are valid. */
const char *skip_authority(const char *at);

#endif
