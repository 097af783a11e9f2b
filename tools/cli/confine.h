/* SPDX-License-Identifier: MIT */
/* Giving up the privileges that loading needed. Failures exit. */
#ifndef KGMP_CLI_CONFINE_H
#define KGMP_CLI_CONFINE_H

#include <kgmp/kgmp.h>

/*
 * Sets up @options so that the load confines this process before any task runs. The process becomes
 * @user, a name or a number, and keeps no capability. If @user is NULL, root stays as it is, and
 * any other user loses the capabilities that loading needs.
 */
void confine_during_load(struct kgmp_options *options, const char *user);

#endif
