#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kgmp run --user, and --private for a user who is not root.

# shellcheck source=selftests/service/common.bash
. "$(dirname "$0")/common.bash"

IFS=: read -r _ _ uid gid _ home _ < <(getent passwd nobody)
as_nobody=(setpriv --reuid "$uid" --regid "$gid" --clear-groups)

# grant CAPABILITIES: sets $granted to a command that runs another as nobody, with only these.
grant() {
	granted=("${as_nobody[@]}" --inh-caps "$1" --ambient-caps "$1" --bounding-set "-all,$1")
}

can_be_dumped() {
	local dump

	dump=$(kgmp dump "$pid") && contains "$dump" "main at selftests/service/tasks/probe.c:" &&
		contains "$dump" "(secret.kgmp), on a private scheduler"
}

# The checkout may lie where only root can go.
chmod 755 "$scratch"
cp "$KGMP_BUILD/kgmp" "$probe" "$scratch"
install -m 600 "$probe" "$scratch/secret.kgmp"
install -m 660 -g 1234 /dev/null "$scratch/group"
install -d -m 777 "$scratch/public"

launch setpriv --groups 1234 --inh-caps +kill --ambient-caps +kill \
	kgmp run --private --user nobody "$scratch/secret.kgmp"
check "tasks see the user" says "$uid $uid $gid $gid" ids
check "so did the constructor" says "$uid" "first uid"
check "HOME" says "$home" HOME
check "USER" says nobody USER
check "LOGNAME" says nobody LOGNAME
check "root's files are closed to them" says "Permission denied" "$scratch/secret.kgmp"
check "so are those of root's groups" says "Permission denied" "$scratch/group"
check "they can make a file" says opened "$scratch/public/made"
check "which is the user's" equal "$uid $gid" "$(stat -c '%u %g' "$scratch/public/made")"
check "the Ms are among the threads" contains "$(field Name)" kgmp-m
check "no thread can go back to root" equal "$uid $uid $uid $uid, $gid $gid $gid $gid, " \
	"$(field Uid), $(field Gid), $(field Groups)"
check "no thread has a capability" has_capabilities 0
check "no thread can gain one" equal 1 "$(field NoNewPrivs)"
check "root can dump the tasks" can_be_dumped
check "the program ends well" dismiss

launch kgmp run --user 0 "$probe"
check "a user may be a number" says root USER
check "root too loses its capabilities" has_capabilities 0
check "--user implies --private" contains "$(field Name)" kgmp-m
dismiss

launch kgmp run --private "$probe"
check "--private leaves root as it is" says opened "$scratch/secret.kgmp"
check "with its capabilities" equal "$(field CapEff $$)" "$(field CapEff)"
dismiss

chmod 666 /dev/kgmp
grant +bpf,+perfmon
launch "${granted[@]}" "$scratch/kgmp" run --private "$scratch/probe.kgmp"
check "CAP_BPF and CAP_PERFMON are enough" says "$uid" "first uid"
check "and are dropped" equal "0000000000000000 1" "$(field 'Cap[IPEA][a-z]*') $(field NoNewPrivs)"
dismiss
check "they are not enough for --user" exits 1 "cannot become the user 'root'" \
	"${granted[@]}" "$scratch/kgmp" run --user root "$scratch/probe.kgmp"
chmod 600 /dev/kgmp

grant +bpf,+perfmon,+dac_override,+setpcap,+net_bind_service
launch "${granted[@]}" "$scratch/kgmp" run --private "$scratch/secret.kgmp"
check "CAP_DAC_OVERRIDE is only for loading" says "Permission denied" "$scratch/secret.kgmp"
check "CAP_NET_BIND_SERVICE alone stays" has_capabilities 400
dismiss

echo "a page" >"$scratch/index.html"
launch kgmp run --private --user nobody "$KGMP_BUILD/examples/httpd.kgmp" 127.0.0.1:8080 "$scratch"
check "httpd serves curl" serves "a page" http://127.0.0.1:8080/
check "but not root's file" exits 22 "" curl -sf --noproxy '*' http://127.0.0.1:8080/secret.kgmp
check "and has no capability" has_capabilities 0
finish
