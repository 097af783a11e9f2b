#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The unit serves a page under systemd, which is process 1 of a container in the guest.

# shellcheck source=selftests/service/common.bash
. "$(dirname "$0")/common.bash"

container=$outer/container
root=$scratch/root
units=$root/etc/systemd/system

# None of the host's units is in the path, so the boot starts nothing else.
make_files() {
	local target

	mkdir -p $container "$units/kgmp@low.service.d" "$root"/{etc/kgmp,srv/www,var/lib}
	cp -L /etc/{passwd,group,os-release,ld.so.cache} "$root/etc"
	echo 0123456789abcdef0123456789abcdef >"$root/etc/machine-id"
	for target in sysinit basic; do
		printf '[Unit]\nDefaultDependencies=no\n' >"$units/$target.target"
	done
	DESTDIR=$root PREFIX=/usr/local LIBDIR='' VERSION='' packaging/install add unit
	install -D "$KGMP_BUILD/kgmp" "$root/usr/local/bin/kgmp"

	install -D -m 644 "$KGMP_BUILD/examples/httpd.kgmp" "$root/srv/kgmp/web.kgmp"
	echo "a page" >"$root/srv/www/index.html"
	echo 'KGMP_ARGUMENTS=127.0.0.1:8080 /srv/www' >"$root/etc/kgmp/web.conf"

	printf '%s\n' KGMP_IMAGE=/srv/kgmp/web.kgmp 'KGMP_OPTIONS=--procs 2' \
		'KGMP_ARGUMENTS=127.0.0.1:80 /srv/www' >"$root/etc/kgmp/low.conf"
	printf '%s\n' '[Service]' {AmbientCapabilities,CapabilityBoundingSet}=CAP_NET_BIND_SERVICE \
		>"$units/kgmp@low.service.d/override.conf"
}

# Becomes process 1. Its cgroup is not that of unshare, since systemd must have one to itself.
become_systemd() {
	local directory

	for directory in etc srv usr/local var/lib; do
		mount --bind "$1/$directory" "/$directory"
	done
	mount -t tmpfs tmpfs /run
	echo 0 >"$2/cgroup.procs"
	umount /sys/fs/cgroup
	exec unshare --cgroup env -i container=test SYSTEMD_GENERATOR_PATH=/run/none \
		SYSTEMD_UNIT_PATH=/etc/systemd/system:/usr/local/lib/systemd/system \
		/lib/systemd/systemd --unit=basic.target --log-target=kmsg --default-standard-output=null
}

boot() {
	launch unshare --pid --fork --mount-proc \
		bash -ec "$(declare -f become_systemd); become_systemd '$root' $container"
	eventually is_up
}

control() {
	nsenter --target "$init" --pid --mount systemctl "$@"
}

is_up() {
	init=$(pgrep -P "$pid" -x systemd) && control is-active basic.target
}

# starts NAME PORT: sets $cgroup, and $server to its process.
starts() {
	cgroup=$container/system.slice/system-kgmp.slice/kgmp@$1.service
	control start "kgmp@$1" && serves "a page" "http://127.0.0.1:$2/" && server=$(<"$cgroup/cgroup.procs")
}

is_not_root() {
	local ids

	ids=" $(field '[UG]id' "$server") $(field Groups "$server") "
	echo "$ids"
	[[ $ids == *[1-9]* && ! $ids =~ [[:space:]]0[[:space:]] ]]
}

comes_back() {
	kill -KILL "$server" && eventually test ! -e "/proc/$server" && serves "a page" http://127.0.0.1:8080/
}

stops() {
	control stop "$@" && equal "" "$(<"$debugfs/private/sched")" && ! control is-failed "$@"
}

make_files
check "systemd boots" boot
check "the service serves curl" starts web 8080
check "it is not root" is_not_root
check "it has no capability" has_capabilities 0 "$server"
check "its system calls are filtered" equal 2 "$(field Seccomp "$server")"
check "it has a CPU limit" equal "100000 100000" "$(<"$cgroup/cpu.max")"
check "which gives it one P" has_procs 1
check "it has a memory limit" equal $((1 << 30)) "$(<"$cgroup/memory.max")"
check "it comes back after a failure" comes_back
check "another can be given port 80" starts low 80
check "and options" has_procs 2
check "both stop cleanly" stops kgmp@web kgmp@low
finish
