#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The dns example, with dig. One run of dig asks many questions, since starting it is slow.

# shellcheck source=selftests/io/lib/servers.sh
. "$(dirname "$0")/../io/lib/servers.sh"

hosts="hôtes du bureau.txt"
{
	printf '\xef\xbb\xbf192.0.2.1\tWeb.example  www.example. # café\r\n\r\n'
	printf '%s\r\n' '  # 192.0.2.9 gone' '2001:db8::1 web.example' '192.0.2.2 web.example' \
		'192.0.2.1 web.example second.example' 'nonsense here' '192.0.2.3 a..b café.example kept' \
		'fe80::1%lo0 link' '0.0.0.0 blocked' 2001:db8::1:{1..30}' thirty' 2001:db8::2:{1..60}' sixty'
	printf '192.0.2.4 last.deep.example'
} >"$hosts"
printf '10.0.0.1 wide # café\r\n' | iconv -f UTF-8 -t UTF-16 >wide

is_bound() {
	[[ $(ss -Hlun "sport = :$1") ]]
}

kgmp run "$KGMP_BUILD/examples/dns.kgmp" :5300 "$hosts" 2>warnings &
both=$!
kgmp run "$KGMP_BUILD/examples/dns.kgmp" 0.0.0.0:5301 wide &
ip address add 2001:db8::53/128 dev lo nodad
eventually is_bound 5300 && eventually is_bound 5301 || exit

# Each response becomes one line: its status, flags, EDNS, and the owner and data of each answer.
summarize() {
	awk '/status:/ { printf "%s%s", newline, $6; newline = "\n" }
		/^;; flags:/ { split($0, part, /[:;]/); printf "%s", part[4] }
		/^; EDNS:/ { printf ", edns%s", / do;/ ? " do" : "" }
		/^[^;]/ { printf ", %s %s", $1, $5 }
		/ANSWER: [0-9][0-9]/ { split($0, part, /ANSWER: /); printf ", %d answers", part[2] }
		/^;; (Warning|WARNING: [^r]|.*(error|mismatch|unexpected))/ { printf " %s", $0 }'
}

# Each is a name, the arguments of dig, and the summary.
cases=(
	"A" "web.example" "NOERROR, qr aa rd, edns, web.example. 192.0.2.1, web.example. 192.0.2.2"
	"AAAA over IPv6" "@::1 web.example AAAA" "NOERROR, qr aa rd, edns, web.example. 2001:db8::1"
	"an alias, in the client's case" "wWw.EXAMPLE" "NOERROR, qr aa rd, edns, wWw.EXAMPLE. 192.0.2.1"
	"ANY" "link ANY +notcp" "NOERROR, qr aa rd, edns, link. fe80::1"
	"PTR is the first name" "-x 192.0.2.1" "NOERROR, qr aa rd, edns, 1.2.0.192.in-addr.arpa. Web.example."
	"PTR of IPv6" "-x 2001:db8::1"
	"NOERROR, qr aa rd, edns, 1$(printf '.0%.0s' {1..23}).8.b.d.0.1.0.0.2.ip6.arpa. web.example."
	"no PTR for blocked names" "-x 0.0.0.0" "NXDOMAIN, qr aa rd, edns"
	"a name beside bad ones" "kept" "NOERROR, qr aa rd, edns, kept. 192.0.2.3"
	"a last line without its end" "last.deep.example" "NOERROR, qr aa rd, edns, last.deep.example. 192.0.2.4"
	"no such name" "gone" "NXDOMAIN, qr aa rd, edns"
	"no such type" "www.example AAAA" "NOERROR, qr aa rd, edns"
	"a name with only names below it" "deep.example" "NOERROR, qr aa rd, edns"
	"no EDNS, no recursion" "blocked +noedns +norecurse" "NOERROR, qr aa, blocked. 0.0.0.0"
	"unknown options and flags" "gone +dnssec +cdflag +ednsopt=100:00 +ednsflags=64 +zflag"
	"NXDOMAIN, qr aa rd cd, edns do"
	"a later EDNS" "kept +edns=1 +noednsnegotiation" "BADVERS, qr rd, edns"
	"truncated at 512 bytes" "thirty AAAA +noedns +ignore" "NOERROR, qr aa tc rd"
	"whole with EDNS" "thirty AAAA +ignore +noanswer" "NOERROR, qr aa rd, 30 answers, edns"
	"truncated at the client's size" "thirty AAAA +bufsize=874 +ignore" "NOERROR, qr aa tc rd, edns"
	"whole at just that size" "thirty AAAA +bufsize=875 +ignore +noanswer" "NOERROR, qr aa rd, 30 answers, edns"
	"truncated at the server's size" "sixty AAAA +bufsize=4096 +ignore" "NOERROR, qr aa tc rd, edns"
	"then whole over TCP" "@::1 sixty AAAA +noanswer" "NOERROR, qr aa rd, 60 answers, edns"
	"another opcode" "kept +opcode=status" "NOTIMP, qr rd, edns"
	"another class" "version.bind TXT CH" "REFUSED, qr rd, edns"
	"no question" "kept +header-only" "FORMERR, qr rd, edns"
	"from the IPv4 address that was asked" "@127.0.0.9 -b 127.0.0.1 kept" "NOERROR, qr aa rd, edns, kept. 192.0.2.3"
	"the same on a socket for IPv4, and UTF-16" "@127.0.0.9 -p 5301 -b 127.0.0.1 wide"
	"NOERROR, qr aa rd, edns, wide. 10.0.0.1"
)
for ((i = 0; i < ${#cases[@]}; i += 3)); do
	query=${cases[i + 1]}
	[[ $query == @* ]] || query="@127.0.0.1 $query"
	[[ $query == *" -p "* ]] || query+=" -p 5300"
	echo "$query +timeout=30 +tries=1"
done >queries
mapfile -t summaries < <(dig -r -f queries 2>&1 | summarize)
for ((i = 0; i < ${#cases[@]}; i += 3)); do
	check "${cases[i]}" equal "${cases[i + 2]}" "${summaries[i / 3]}"
done

# After a -b, dig keeps to that address's family.
check "from the IPv6 address that was asked" equal 192.0.2.3 \
	"$(dig -r +short +timeout=30 +tries=1 -p 5300 @2001:db8::53 -b ::1 kept)"

check "what was skipped is named by its line" equal "$hosts:7 $hosts:8 $hosts:8" \
	"$(sed 's/^[^ ]* //; s/: skipping.*//' warnings | paste -sd ' ')"

# datagram BYTES: bash would write a line at a time, so no byte may be a newline.
datagram() {
	printf '%b' "$1" >&"$fd"
}

# receive COUNT: prints that many datagrams in hexadecimal, each as its first four bytes.
receive() {
	timeout 60 dd bs=4 count="$1" status=none <&"$fd" | od -An -v -tx1 -w4 | tr -d ' ' | sort | xargs
}

counts='\0\x01\0\0\0\0\0\0' question='\x04kept\0\0\x01\0\x01'
exec {fd}<>/dev/udp/127.0.0.1/5300
datagram "\0\x01\x80\0$counts$question"
datagram '\0\x02\0\0\0\x01'
datagram "\0\x03\0\0$counts\xc0\x0c\0\x01\0\x01"
datagram "\0\x04\0\0$counts\x04ke"
datagram "\0\x05\0\0$counts${question}more"
datagram "\0\x06\0\0\0\x02\0\0\0\0\0\0$question$question"
edns='\0\0\x29\x02\0\0\0\0\0\0\0'
datagram "\0\x07\0\0\0\x01\0\0\0\0\0\x02$question$edns$edns"
check "FORMERR, but no answer to an answer or a scrap" \
	equal "00038001 00048001 00058001 00068001 00078001" "$(receive 5)"

# A private scheduler stands still meanwhile, and so finds several batches waiting.
kill -STOP "$both"
for id in {100..199}; do
	printf -v id '\\x%x' "$id"
	datagram "\0$id\0\0$counts$question"
done
kill -CONT "$both"
check "a burst" equal "$(printf '00%x8400\n' {100..199} | xargs)" "$(receive 100)"
check "a missing file" exits 1 "cannot read none: No such file" \
	kgmp run "$KGMP_BUILD/examples/dns.kgmp" :5302 none
ip address delete 2001:db8::53/128 dev lo
finish
