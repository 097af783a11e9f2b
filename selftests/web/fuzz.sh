#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host
#
# Usage: fuzz.sh [INPUTS [SEED]]
#
# Runs libFuzzer on the parsers of httpd and dns. It prints an input that fails, in Base64.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

inputs=${1:-20000} seed=${2:-1}
[[ $1 || ! $KGMP_TEST_ALL ]] || inputs=100000
cd "$scratch" || exit

# fuzz EXAMPLE FIRST_INPUT...
fuzz() {
	local input number=0

	mkdir "$1"
	for input in "${@:2}"; do
		printf '%b' "$input" >"$1/$number"
		number=$((number + 1))
	done
	"$KGMP_BUILD/selftests/web/fuzz-$1" -seed="$seed" -runs="$inputs" -max_len=12000 -timeout=60 \
		-close_fd_mask=2 -reload=0 "$1" 2>log || { tail -n 60 log && return 1; }
	contains "$(<log)" "Done $inputs runs"
}

get='GET /a%20b?c HTTP/1.1\r\nHost: a\r\n' post='POST / HTTP/1.1\r\nHost: [::1]:80\r\n'
chunked="${post}Transfer-Encoding: chunked\r\n\r\n"
check "httpd" fuzz httpd \
	"$get\r\nHEAD https://a%41:1?b HTTP/1.0\nConnection: keep-alive, x\n\n" \
	'\r\nOPTIONS * HTTP/1.1\r\nHost:\r\n\r\nCONNECT a:1 HTTP/1.0\r\n\r\n' \
	"${post}Content-Length: 5\r\nExpect: 100-continue\r\n\r\nhello${get}Connection: close\r\n\r\n" \
	"${post}Content-Length: 9223372036854775799\r\nTransfer-Encoding: gzip, chunked\r\n\r\n" \
	"${chunked}2;a=\"\\\\\"\" ; b=c\r\nhi\r\n0\r\nA: b\r\n\r\n${chunked}7fffffffffffffff\r\n" \
	"${get}Range: bytes=0-9, -5,990-9223372036854775807,5-\r\nIf-Range: \"t\"\r\n\r\n" \
	"${get}Range: bytes=$(printf '%d-20,' {4..19})\r\nIf-Range: Sun Nov  6 08:49:37 1994\r\n\r\n" \
	"${get}If-Match: W/\"t\", \"t\"\r\nIf-None-Match: *\r\n\r\n" \
	"${get}If-Unmodified-Since: Sunday, 06-Nov-94 08:49:37 GMT\r\n\r\n" \
	"${get}If-Modified-Since: Sun, 06 Nov 1994 08:49:37 GMT\r\n\r\n" \
	"GET /$(printf '%08160d' 0) HTTP/1.1\r\nHost: a\r\n\r\n" "${chunked}$(printf '%02046d' 0)\r\n\r\n"

header='id\x01\0\0\x01\0\0\0\0\0' edns='\0\0\x29\x10\0\0\0\x80\0\0\x06\0\x0a\0\x02hi'
label=$(printf '%063d' 0)
check "dns" fuzz dns \
	"$header\0\x03ONE\x04test\0\0\xff\0\x01" "$header\x01\x04many\0\0\x1c\0\x01$edns" \
	"$header\x02\x011\x012\x010\x03192\x07in-addr\x04arpa\0\0\x0c\0\x01\xc0\x0c\0\x01\0\x01\0\0\0\0\0\0$edns" \
	"$header\0\x3f$label\x3f$label\x3f$label\x3d${label:2}\0\0\x01\0\x01" \
	'\xef\xbb\xbf10.0.0.1\ta.b. C # d\r\nfe80::1%lo0 a.b\r0.0.0.0 e\n' \
	"::2 $label.$label.$label.${label:2}" '\xff\xfe:\0:\0001\0 \0a\0\r\0\n\0' '\xfe\xff\0:\0:\0 \0a\x20\xac'
finish
