#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=stock quick=no
#
# The kernel's TLS with curl and openssl at the other end.

# shellcheck source=selftests/tls/lib/checks.sh
. "$(dirname "$0")/lib/checks.sh"

check "the kernel has TLS" load_kernel_tls
with_others kernel
check "a KeyUpdate is an error" meets_key_update "Key has expired"

greets() {
	kgmp run "$built/hello_tls.kgmp" &
	eventually is_listening 8443 &&
		exits 0 hello openssl s_client -quiet -verify_return_error -CAfile root.crt \
			-connect 127.0.0.1:8443 </dev/null
}

check "the manual's server" greets

chmod 755 .
chmod 600 server.key
as_nobody=(kgmp run --user nobody "$built/tasks/peer.kgmp" serve)
check "--user cannot open root's key" exits 1 "cannot read server.key: Permission denied" \
	"${as_nobody[@]}" 127.0.0.1:0
start "${as_nobody[@]}" 127.0.0.1:PORT /dev/fd/7 7<server.key
check "but can inherit it" handled "in the kernel" by_s_client

check "ChaCha20, TLS 1.3" handled "304 TLS_CHACHA20_POLY1305_SHA256 in the kernel" \
	by_s_client -ciphersuites TLS_CHACHA20_POLY1305_SHA256
check "ChaCha20, TLS 1.2" handled "CHACHA20_POLY1305_SHA256 in the kernel" \
	by_s_client -tls1_2 -cipher ECDHE-ECDSA-CHACHA20-POLY1305
check "a cipher that the kernel lacks" handled "CBC_SHA in the owner" \
	by_s_client -tls1_2 -cipher ECDHE-ECDSA-AES128-SHA
check "small records" handled "in the owner" by_s_client -maxfraglen 512
finish
