/* SPDX-License-Identifier: MIT */
/* Queries over UDP, a batch at a time. */
#ifndef UDP_H
#define UDP_H

/* A UDP socket with the address and the port of the TCP socket @listener; or -1, with errno. */
int udp_open_beside(int listener);
/* Never returns. Several tasks may serve one socket. */
void udp_serve(int fd);

#endif
