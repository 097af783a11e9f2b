/* SPDX-License-Identifier: MIT */
/* What a machine and a process need before they can load anything. */
#ifndef KGMP_HOST_PREFLIGHT_H
#define KGMP_HOST_PREFLIGHT_H

#include "log.h"

#if defined(__aarch64__)
#define IS_ARM64 1
#elif defined(__x86_64__)
#define IS_ARM64 0
#else
#error "kgmp runs only on x86-64 and arm64"
#endif

/* Each returns 0, or returns a negative errno and logs how to fix the problem. */
int preflight_kernel(const struct log *log);
int preflight_processor(const struct log *log);
int preflight_module(const struct log *log);
int preflight_capabilities(const struct log *log);
/* The same, but on success it returns a descriptor for the device. */
int preflight_device(const struct log *log);

#endif
