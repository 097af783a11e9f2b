# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Starts httpd: as tasks in a guest, and on the host as a native build under sanitizers.

# shellcheck source=selftests/io/lib/servers.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../io/lib/servers.sh"

httpd=(kgmp run "$KGMP_BUILD/examples/httpd.kgmp")
[[ $KGMP_KERNEL != host ]] || httpd=("$KGMP_BUILD/selftests/web/httpd")

is_up_or_gone() {
	is_listening "$port" || ! kill -0 "$server"
}

# start_httpd OPTION...: serves the directory "root", and sets $port and $server.
start_httpd() {
	# The host has other servers. These ports are below those that the kernel hands out.
	until port=$((20000 + RANDOM % 10000)) && is_not_listening "$port"; do :; done
	"${httpd[@]}" "$@" "127.0.0.1:$port" root &
	server=$!
	eventually is_up_or_gone && kill -0 "$server" || exit
}

# connect REQUEST: sends it on a new connection, whose descriptor is then $fd.
connect() {
	exec {fd}<>"/dev/tcp/127.0.0.1/$port"
	printf '%b' "$1" >&"$fd"
}

# listen_to FD: sets $response to all that comes, without CRs. Fails unless the server closes.
listen_to() {
	local from=$1

	IFS='' read -r -d '' -t 60 -u "$from" response
	(($? == 1)) || { echo "no close after: $response" && return 1; }
	exec {from}>&-
	response=${response//$'\r'/}
}

# has_statuses "STATUS...": those of $response.
has_statuses() {
	local rest=$response found=()

	while [[ $rest =~ HTTP/1\.1\ ([0-9]{3})\ (.*) ]]; do
		found+=("${BASH_REMATCH[1]}")
		rest=${BASH_REMATCH[2]}
	done
	equal "$1" "${found[*]}" || { echo "$response" && false; }
}

# ends_well: the server exits by itself, and no sanitizer has complained.
ends_well() {
	wait "$server"
}
