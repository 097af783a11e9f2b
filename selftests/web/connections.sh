#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host,stock
#
# How httpd treats slow clients, closes connections and drains.

# shellcheck source=selftests/web/lib/web.sh
. "$(dirname "$0")/lib/web.sh"

# More than the buffers of both sockets hold.
size=20000000
mkdir root
echo home >root/index.html
truncate -s $size root/big
host='HTTP/1.1\r\nHost: a\r\n'

# ends_with FD "STATUS...": the server closes the connection after these responses.
ends_with() {
	listen_to "$1" && has_statuses "$2"
}

# body_size FD
body_size() {
	local line

	while read -r -u "$1" line && [[ $line != $'\r' ]]; do :; done
	wc -c <&"$1"
}

trickle() {
	while printf 'A: b\r\n' >&"$1"; do
		sleep 0.2
	done 2>/dev/null
}

has_closed_all() {
	[[ ! $(ss -Htn state established "sport = :$port") ]]
}

was_cut_off() {
	eventually has_closed_all && (($(body_size "$1") < size))
}

start_httpd --timeout 1
connect '' && silent=$fd
connect "GET / $host\r\n\r\n" && idle=$fd
connect "GET / $host" && trickling=$fd
trickle "$trickling" &
trickler=$!
connect "POST / ${host}Content-Length: 5\r\n\r\nhe" && in_body=$fd
connect "GET /big $host\r\n" && not_reading=$fd
check "a silent client is dropped" ends_with "$silent" ""
check "an idle one gets no 408" ends_with "$idle" 200
check "a head that trickles times out" ends_with "$trickling" 408
kill "$trickler"
check "a body that stops times out" ends_with "$in_body" 408
check "a client that does not read is dropped" was_cut_off "$not_reading"
kill "$server"
check "it ends well" ends_well

survives_unread_input() {
	connect "GET /big ${host}Connection: close\r\n\r\n"
	printf '%050000d' 0 >&"$fd"
	equal "$size" "$(body_size "$fd")" && exec {fd}>&-
}

refuses_tls_at_once() {
	connect '\x16\x03\x01\x02' && ends_with "$fd" 400
}

sees_a_cut_body() {
	response=$(printf '%b' "POST / ${host}Content-Length: 5\r\n\r\nhe" | exchange "$port")
	has_statuses 400
}

start_httpd
connect "GET / $host\r\n" && idle=$fd
connect "GET / $host\r\n" && resting=$fd
connect "GET / HT" && in_head=$fd
connect "GET /big $host\r\n" && downloading=$fd
check "unread input does not reset the response away" survives_unread_input
check "a TLS hello" refuses_tls_at_once
check "a body that is cut short" sees_a_cut_body
# By then the connections have begun their long waits.
sleep 1.2
printf '%b' "GET / ${host}Connection: close\r\n\r\n" >&"$resting"
check "a connection is kept over a pause" ends_with "$resting" "200 200"

kill "$server"
check "after SIGTERM it accepts no more" eventually is_not_listening "$port"
check "closes what is idle" ends_with "$idle" 200
printf '%b' "TP/1.1\r\nHost: a\r\n\r\nGET / $host\r\n" >&"$in_head"
check "answers a request that had begun" ends_with "$in_head" 200
check "and says that it closes" contains "$response" $'Connection: close\n\nhome'
check "finishes a download" equal "$size" "$(body_size "$downloading")"
check "and exits" ends_well

is_ended_by_two_signals() {
	connect "GET / $host\r\nGET / HT" && read -r -u "$fd" && kill "$server" &&
		eventually is_not_listening "$port" && kill "$server"
	wait "$server"
	equal 143 $?
}

start_httpd
check "a second SIGTERM ends it at once" is_ended_by_two_signals
check "a bad timeout" exits 1 "positive number of seconds, not '1m'" "${httpd[@]}" --timeout 1m :0
finish
