/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KGMP_RUNTIME_RECLAIM_H
#define _KGMP_RUNTIME_RECLAIM_H

struct kgmp_runtime;

void kgmp_reclaim_init(struct kgmp_runtime *rt);
void kgmp_reclaim_stop(struct kgmp_runtime *rt);
void kgmp_reclaim_now(struct kgmp_runtime *rt);

#endif
