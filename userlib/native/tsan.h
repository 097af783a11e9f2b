/* SPDX-License-Identifier: MIT */
/* ThreadSanitizer's interface, with the calls that its own header leaves out. */
#ifndef KGMP_NATIVE_TSAN_H
#define KGMP_NATIVE_TSAN_H

#include <sanitizer/tsan_interface.h>

void AnnotateIgnoreSyncBegin(const char *file, int line);
void AnnotateIgnoreSyncEnd(const char *file, int line);
/* Despite their names, these two cover writes as well. */
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);

#endif
