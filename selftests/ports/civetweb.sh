#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no timeout=1000
#
# civetweb, with a task for each of its threads, serves curl and holds 10,000 connections.
. "$(dirname "$0")/lib/ports.sh"

mkdir www
head -c 1024 /dev/zero | tr '\0' k >www/page.html
head -c 3000000 /dev/urandom >"www/grand été.bin"
check "it builds" "$KGMP_TOP/selftests/ports/lib/build-port" civetweb civetweb.kgmp kgmp cc
# It polls each connection every 2 s. With --icount, a slow emulator cannot fall behind with that.
guest_options=(--icount --timeout 900)
check "it runs" in_guest "$KGMP_TOP/selftests/ports/fixtures/civetweb-guest"
check "curl gets a large file" cmp large "www/grand été.bin"
check "and a listing" grep "page.html" listing
check "and a 404" grep -x 404 status
check "10,000 connections, all open at once, are each answered" grep "checksum=499500 " crowd
finish
