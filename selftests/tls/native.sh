#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# TLS in a native build, under AddressSanitizer.

# shellcheck source=selftests/tls/lib/checks.sh
. "$(dirname "$0")/lib/checks.sh"

needs_no_openssl() {
	! ldd "$@" | grep -E 'libssl|libcrypto'
}

check "nothing is linked with OpenSSL" needs_no_openssl "$KGMP_BUILD"/{kgmp,libkgmp.so} \
	"$built/tasks/peer.native"
check "between tasks" between_tasks owner 50
with_others owner
check "a relay ends with its connection" lets_go_of_connections
check "a KeyUpdate is followed" meets_key_update "under the new key"

head -c 100M /dev/urandom >file
start program peer serve 127.0.0.1:PORT
check "100 MB to curl, TLS 1.2" whole by_curl --tls-max 1.2
check "100 MB to s_client, TLS 1.3" whole by_s_client -tls1_3
start s_server -WWW
check "100 MB from s_server" whole by_task

mkdir broken
touch broken/libssl.so.3
LD_LIBRARY_PATH=broken check "a missing OpenSSL is named" exits 1 "TLS needs OpenSSL 3" \
	run peer serve 127.0.0.1:0
finish
