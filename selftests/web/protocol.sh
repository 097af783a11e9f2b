#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: kernels=host,stock schedulers=shared
#
# What httpd answers, by RFC 9110 and 9112.

# shellcheck source=selftests/web/lib/web.sh
. "$(dirname "$0")/lib/web.sh"

mkdir -p "root/a dir"
echo home >root/index.html
echo accents >"root/café menu.txt"
printf 0123456789 >root/digits.txt
seq 100000 199999 >root/large.txt
: >root/empty
touch -d '1994-11-06 08:49:37 UTC' root/digits.txt
touch -d tomorrow root/future
start_httpd --timeout 120

host='HTTP/1.1\r\nHost: a\r\n'
get="GET / $host" post="POST / $host" digits="GET /digits.txt $host"
chunked="${post}Transfer-Encoding: chunked\r\n\r\n"
# It follows each request, and gets its 404 only if the connection goes on.
last="GET /missing ${host}Connection: close\r\n\r\n"
inner="$get\r\n" inner_size=27

# gets "STATUS..." REQUESTS PART...: the responses have these statuses, and hold each PART.
gets() {
	local part

	connect "$2$last" && listen_to "$fd" && has_statuses "$1" || return
	for part in "${@:3}"; do
		printf -v part '%b' "$part"
		contains "$response" "$part" || return
	done
}

# all_get "STATUS..." FORMAT TEXT...: each TEXT takes the place of the @ in FORMAT.
all_get() {
	local text

	for text in "${@:3}"; do
		gets "$1" "${2/@/"$text"}" || { echo "for: $text" && return 1; }
	done
}

field() {
	[[ $response =~ $'\n'$1:\ ([^$'\n']*) ]] && echo "${BASH_REMATCH[1]}"
}

check "ambiguous lengths" all_get 400 "$post@\r\n\r\n0\r\n\r\n" \
	'Content-Length : 5' 'Content-Length\t: 5' ' Content-Length: 5' 'Content-Length:\r\n 5' \
	'Content-Length: 5\r\nContent-Length: 0' 'Content-Length: 5\r\ncontent-length: 5' \
	'Content-Length: '{,+5,-5,0x5,5.0,'5, 5','5 5','\v5',18446744073709551621} \
	'A: b\rContent-Length: 5' 'A: b\nContent-Length: 5' 'A: b\0\r\nContent-Length: 5' \
	'Content-Length\xa0: 5' 'Content-Length 5' ': 5'
check "ambiguous codings" all_get 400 "$post@\r\n\r\n0\r\n\r\n" \
	'Transfer-Encoding: chunked\r\nContent-Length: 5' 'Content-Length: 0\r\nTransfer-Encoding: chunked' \
	'Transfer-Encoding:\r\nContent-Length: 5' 'Transfer-Encoding : chunked' 'Transfer-Encoding:\r\n\tchunked' \
	'Transfer-Encoding: '{,identity,xchunked,'"chunked"','chunked;a=b',',chunked','chunked, '{,gzip,chunked}} \
	'Transfer-Encoding: '{gzip,chunked}'\r\nTransfer-Encoding: chunked'
check "chunks in HTTP/1.0" gets 400 \
	'POST / HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n'
check "ambiguous chunks" all_get 400 "$chunked@" \
	{,' 1','1 ',+1,0x1,g,10000000000000001,'1;','1;a=','1;a="','1;a\nb','1\rx'}'\r\na\r\n0\r\n\r\n' \
	'1\na\r\n0\r\n\r\n' '1\r\na'{,'\n','\r',XX,'b\r\n'}'0\r\n\r\n' '0\r\n\n' '0\r\nA : b\r\n\r\n' '0\r\n' \
	"1;$(printf '%03000d' 0)\r\na\r\n0\r\n\r\n"
check "malformed request lines" all_get 400 '@\r\nHost: a\r\n\r\n' \
	hello 'GET /' {' GET /','GET  /','GET\t/','GET / ','GET /a b','GET /\x7f','GET /#a'}' HTTP/1.1' \
	'GET / '{http/1.1,HTTP/1,HTTP/1.10,HTTP/1.x,'HTTP/1.1 ','HTTP/1.1\nA: b'}
check "malformed targets" all_get 400 "GET @ $host\r\n" \
	'' a '*' a:80 /%zz /%2 /%00 ftp://a/ http:/a http:/// http://:80/ http://user@a/ http://a:b/
check "bad hosts" all_get 400 'GET / HTTP/1.1\r\n@\r\n' '' 'Host: a\r\nHost: a\r\n' \
	'Host: '{'a b',a/b,a@b,a:b,'[::1',::1,a%z}'\r\n'
check "good hosts" all_get "200 404" 'GET / HTTP/1.1\r\n@\r\n\r\n' \
	'hOsT:'{,a,'\t a.b:80 ',10.0.0.1,'[::1]:80',a%41}
check "a refusal says that it closes" gets 400 'hello\r\n' '\nConnection: close\n' '\nDate: '
check "other versions" gets "200 505" 'GET / HTTP/1.2\r\nHost: a\r\n\r\nPRI * HTTP/2.0\r\n\r\n'
check "an unknown coding" gets 501 "${post}Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"
check "a long target" gets 414 "GET /$(printf '%09000d' 0) $host\r\n"
check "a long field" gets 431 "${get}A: $(printf '%09000d' 0)\r\n\r\n"

check "a body is no request" all_get "405 404" @ \
	"${post}content-length: 0$inner_size \r\n\r\n$inner\r\n" "${post}Content-Length: 0\r\n\r\n" \
	"${chunked}1B ; a = \"\\\\\";\" ;b=c;d\r\n$inner\r\n1\r\n\n\r\n000\r\nContent-Length: 5\r\n\r\n" \
	"${post}Content-Length: 100027\r\n\r\n$(printf '%0100000d' 0)$inner"
check "nor is the body of a GET" gets "200 404" "${get}Content-Length: $inner_size\r\n\r\n$inner"
check "nor what follows CONNECT" gets 405 "CONNECT a:443 $host\r\n"
check "a huge body is not waited for" all_get 405 @ "${post}Content-Length: 5000000000\r\n\r\n" \
	"${chunked}fffffff\r\n"
check "nor is one that waits to be asked for" gets 405 \
	"${post}Expect: 100-Continue\r\nContent-Length: 500\r\n\r\n"
check "other expectations" gets "417 200 404" "${get}Expect: more\r\n\r\n${get}Expect: 100-continue\r\n\r\n"
check "methods" gets "405 405 501 501 404" "DELETE / $host\r\nOPTIONS * $host\r\nget / $host\r\nBREW / $host\r\n" \
	'\nAllow: GET, HEAD\n'
check "HTTP/1.0 closes unless asked" gets "200 200" \
	'GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\nGET / HTTP/1.0\n\n' 'Connection: keep-alive\n\nhome\n'
check "close in a list" gets 200 "${get}Connection: a\r\nConnection: keep-alive ,CLOSE\r\n\r\n"
check "HEAD gets no body" gets "200 200 404 404" \
	"HEAD / $host\r\nHEAD /large.txt $host\r\nHEAD /none $host\r\n" \
	'Length: 5\n\nHTTP' 'Length: 700000\n\nHTTP' 'Length: 14\n\nHTTP'
check "absolute targets" all_get "200 404" "GET @ $host\r\n" http://b 'HTTP://[::1]:80?q' http://b/digits.txt
check "an https target without TLS" gets "421 404" "GET https://a/ $host\r\n"
check "spaces and accents" all_get "200 404" "GET /@%20menu.txt $host\r\n" caf%C3%a9 café
check "a directory gets its slash" gets "301 404" "GET //a%20dir?q=/ $host\r\n" '\nLocation: ./a%20dir/?q=/\n'

is_dated() {
	local before=$EPOCHSECONDS date

	gets "200 404" "GET /future $host\r\n" && date=$(date -d "$(field Date)" +%s) || return
	((before <= date && date <= EPOCHSECONDS)) && equal "$(field Date)" "$(field Last-Modified)" &&
		equal "$(LC_ALL=C date -ud "@$date" '+%a, %d %b %Y %T GMT')" "$(field Date)"
}

modified='Sun, 06 Nov 1994 08:49:37 GMT' earlier='Sun, 06 Nov 1994 08:49:36 GMT'
check "Date is now, and no file is newer" is_dated
check "validators" gets "200 404" "$digits\r\n" "\nLast-Modified: $modified\n" '\nAccept-Ranges: bytes\n'
tag=$(field ETag)
check "not modified" all_get "304 404" "$digits@\r\n\r\n" \
	'If-Modified-Since: '{"$modified",'Sunday, 06-Nov-94 08:49:37 GMT','Sun Nov  6 08:49:37 1994'} \
	'If-Modified-Since: Wednesday, 01-Jan-70 00:00:00 GMT' \
	'If-None-Match: '{'*',"$tag","W/$tag","\"a,b\", $tag","\"a\"\r\nIf-None-Match: $tag"} \
	"If-None-Match: $tag\r\nIf-Modified-Since: $earlier\r\nRange: bytes=0-1"
check "a 304 has the tag and no body" gets "304 404" "${digits}If-None-Match: *\r\n\r\n" "ETag: $tag\n\nHTTP"
check "conditions that hold or are ignored" all_get "200 404" "$digits@\r\n\r\n" \
	'If-Modified-Since: '{"$earlier",soon,"$modified, $modified",'Thu, 31 Feb 2000 00:00:00 GMT'} \
	"If-None-Match: \"a\"\r\nIf-Modified-Since: $modified" 'If-Match: '{'*',"$tag"} \
	'If-Unmodified-Since: '{"$modified",soon} "If-Match: $tag\r\nIf-Unmodified-Since: $earlier"
check "conditions that fail" all_get "412 404" "$digits@\r\n\r\n" \
	'If-Match: '{'"a"',"W/$tag",'"a"\r\nIf-None-Match: *'} "If-Unmodified-Since: $earlier"

# gets_range RANGE FIRST-LAST BODY
gets_range() {
	gets "206 404" "${digits}Range: bytes=$1\r\n\r\n" \
		"Content-Range: bytes $2/10\nContent-Length: ${#3}\n\n${3}HTTP"
}

gets_two_ranges() {
	local boundary body

	gets "206 404" "GET /large.txt ${host}Range: bytes=7-12, -7\r\n\r\n" || return
	boundary=$(field Content-Type)
	boundary=${boundary#multipart/byteranges; boundary=}
	printf -v body "\r\n--$boundary\r\nContent-Type: text/plain\r\nContent-Range: bytes %s/700000\r\n\r\n%s" \
		7-12 100001 699993-699999 $'199999\n'
	body+=$'\r\n'--$boundary--$'\r\n'
	contains "$response" "Content-Length: ${#body}"$'\n\n'"${body//$'\r'/}HTTP"
}

check "a range" gets_range 2-4 2-4 234
check "an open range" gets_range 7- 7-9 789
check "a suffix" gets_range -2 8-9 89
check "a range past the end" gets_range 9-99999999999999999999 9-9 9
check "a suffix past the start" gets_range -99 0-9 0123456789
check "only the ranges that exist" gets_range '10-,,0-0' 0-0 0
check "two ranges of a large file" gets_two_ranges
check "no such range" gets "416 416 404" "${digits}Range: bytes=10-\r\n\r\n${digits}Range: bytes=-0\r\n\r\n" \
	'\nContent-Range: bytes */10\n'
check "If-Range" all_get "206 404" "${digits}Range: bytes=0-1\r\nIf-Range: @\r\n\r\n" "$tag" "$modified"
check "ranges that get the whole file" all_get "200 404" "${digits}Range: @\r\n\r\n" \
	lines=0-1 bytes={,-,a-b,4-2,1-2-3,'0-,0-'} 'bytes=0-1\r\nIf-Range: '{'"a"',"W/$tag","$earlier"}
check "no range for HEAD or of nothing" gets "200 200 404" \
	"HEAD / ${host}Range: bytes=0-1\r\n\r\nGET /empty ${host}Range: bytes=0-\r\n\r\n"

printf 9876543210 >root/digits.txt
has_new_tag() {
	gets "200 404" "${digits}If-None-Match: $tag\r\n\r\n" 9876543210
}
check "a changed file has a new tag" eventually has_new_tag
kill "$server"
check "it ends well" ends_well
finish
