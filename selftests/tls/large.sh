#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock schedulers=private quick=no
#
# 100 MB through the kernel's TLS, each way. ChaCha20 is the quickest cipher under emulation.

# shellcheck source=selftests/tls/lib/checks.sh
. "$(dirname "$0")/lib/checks.sh"

suite_1_3=TLS_CHACHA20_POLY1305_SHA256
suite_1_2=ECDHE-ECDSA-CHACHA20-POLY1305

check "the kernel has TLS" load_kernel_tls
# No record holds a whole number of these blocks, so one that is lost or repeated shows.
head -c 1000003 /dev/urandom >block
for _ in {1..100}; do echo block; done | xargs cat >file

start program peer serve 127.0.0.1:PORT
check "curl, TLS 1.3" handled "304 $suite_1_3 in the kernel" by_curl --tls13-ciphers $suite_1_3
check "s_client, TLS 1.2" handled "in the kernel" by_s_client -tls1_2 -cipher $suite_1_2
start s_server -WWW -ciphersuites $suite_1_3
check "a task, TLS 1.3" fetched_by_task "304 $suite_1_3 in the kernel"
finish
