/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A socket whose TLS handshake is over: see <kgmp/tls_abi.h>. The kernel's TLS or the owner's relay
 * does the cryptography. What is left for the module is how each direction ends.
 */
#ifndef _KGMP_IO_TLS_H
#define _KGMP_IO_TLS_H

#include "io/file.h"

struct msghdr;

int kgmp_tls_attach(struct kgmp_file *file, u32 mode);
/* @new has just been made from @origin. */
void kgmp_tls_inherit(struct kgmp_file *new, const struct kgmp_file *origin);

/* The rest are for a file that has TLS. */
int kgmp_tls_receive(struct kgmp_file *file, struct msghdr *msg, unsigned int flags);
/* Call this before the socket's own shutdown. */
void kgmp_tls_shutdown(struct kgmp_file *file, int how);
/* In place of the __fput_sync() that closes it. */
void kgmp_tls_fput(struct kgmp_file *file);

static inline struct kgmp_tls *kgmp_tls_of(const struct kgmp_file *file)
{
	/* Pairs with the cmpxchg() in kgmp_tls_attach(), by its address dependency. */
	return READ_ONCE(file->tls);
}

#endif
