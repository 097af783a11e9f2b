// SPDX-License-Identifier: GPL-2.0-only
/* The UDP echo server, as a native program. */
#include "datagrams.h"

int main(int argc, char **argv)
{
	return echo_datagrams(argc, argv);
}
