/* SPDX-License-Identifier: MIT */
/* Giving up the privileges that loading needed. Failures exit. */
#ifndef KGMP_CLI_CONFINE_H
#define KGMP_CLI_CONFINE_H

#include <kgmp/kgmp.h>

/*
 * Makes a load with @options confine this process before any task runs. It becomes @user, a name
 * or a number, and keeps no capability. If @user is NULL, root stays as it is, and anyone else
 * loses the capabilities that are for loading.
 */
void confine_during_load(struct kgmp_options *options, const char *user);

#endif
