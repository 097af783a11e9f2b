# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # The variables are shared with run.
#
# Part of run: starts QEMU, relays the guest's stdio and ends a guest that hangs.

# /dev/kvm can exist and yet hang every guest, as under some hypervisors.
choose_accelerator() {
	local answer=$cache/accelerator

	if [[ $icount || $processor || $arch != x86_64 || ! -w /dev/kvm ]]; then
		echo tcg
	elif [[ ${KGMP_ACCEL-} ]]; then
		echo "$KGMP_ACCEL"
	else
		[[ -s $answer ]] || try_kvm >&2
		cat "$answer"
	fi
}

try_kvm() (
	local works=tcg

	"$vm/kernel" stock >/dev/null
	lock "$cache/locks/accelerator" "a trial of KVM"
	[[ ! -s $answer ]] || exit 0
	say "Trying whether KVM works here"
	KGMP_ACCEL=kvm "$vm/run" --no-module --timeout 10 -- true </dev/null &>/dev/null && works=kvm
	echo $works >"$answer"
)

add_processor() {
	# No AVX and no fast strings: emulated, both are slower than plain loops.
	local emulated=qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+aes,+pclmulqdq,+rdtscp,+rdrand,+smep,+smap
	# Not the default board: its ACPI tables hold loops that take a debug kernel minutes.
	local board=q35,sata=off,smbus=off,i8042=off,smm=off

	# This processor has atomic instructions, but no pointer authentication, which emulates slowly.
	[[ $arch != arm64 ]] || emulated=neoverse-n1 board=virt,gic-version=3
	emulated=${processor:-$emulated}
	if [[ $accelerator == kvm ]]; then
		qemu+=(-accel kvm -cpu host)
	elif [[ $icount ]]; then
		qemu+=(-accel tcg -cpu "$emulated" -icount "shift=0,sleep=off")
	elif [[ $tracing ]]; then
		# With a thread for each CPU, QEMU 7.2 can keep its translation of the int3 that
		# the kernel writes while it patches a tracepoint, and the guest oopses.
		qemu+=(-accel "tcg,thread=single" -cpu "$emulated")
	else
		qemu+=(-accel "tcg,thread=multi" -cpu "$emulated")
	fi
	qemu+=(-machine "$board" -smp "$cpus" -m "$memory")
}

add_kernel() {
	local line=(
		loglevel=5 printk.devkmsg=on sysrq_always_enabled oops=panic panic=-1
		# A busy host stalls guest CPUs for seconds, which is no fault of the guest.
		watchdog_thresh=30 rcupdate.rcu_cpu_stall_timeout=60
		# Seconds of work at boot that no test needs.
		cryptomgr.notests
	)

	if [[ $arch == arm64 ]]; then
		line+=(console=ttyAMA0)
	else
		line+=(console=ttyS0 reboot=t tsc=reliable no_timer_check)
	fi
	# An emulated TSC is the host's, whose BogoMIPS are twice its MHz. Left to measure it
	# while the host is busy, the guest can get a clock that runs several times too fast.
	[[ $accelerator == kvm || $icount || $arch != x86_64 ]] ||
		line+=("$(awk '/^bogomips/ { printf "tsc_early_khz=%d", $3 * 500; exit }' /proc/cpuinfo)")
	qemu+=(-kernel "$kernel_dir/vmlinux" -initrd initrd -append "${line[*]} $append")
}

add_shares() {
	local common=security_model=none,multidevs=remap i

	qemu+=(-virtfs "local,path=/,mount_tag=root,readonly=on,$common")
	for i in "${!shares[@]}"; do
		qemu+=(-virtfs "local,path=${shares[i]//,/,,},mount_tag=share$i,$common")
	done
}

# The guest can be reached from this machine's loopback, and itself reaches nothing.
add_forwards() {
	local network=user,id=network,restrict=on,ipv6=off i

	((${#forwards[@]})) || return 0
	for i in "${!forwards[@]}"; do
		network+=,hostfwd=tcp:127.0.0.1:${forwards[i]%:*}-:$((i + 1))
	done
	qemu+=(-netdev "$network" -device "virtio-net-pci,netdev=network,romfile=")
}

# Output goes to files, so that a slow reader never stalls the guest.
add_ports() {
	local name

	mkfifo "$work/console.in"
	touch "$work"/{console.out,stdout,stderr}
	qemu+=(-chardev "pipe,id=console,path=console,mux=on" -serial chardev:console)
	qemu+=(-device virtio-serial -chardev "stdio,id=stdin")
	qemu+=(-chardev "file,id=stdout,path=stdout" -chardev "file,id=stderr,path=stderr")
	for name in stdin stdout stderr; do
		qemu+=(-device "virtserialport,chardev=$name,name=$name")
	done
}

# Control-A b is a break on the serial line, which makes the next key a SysRq.
dump_stacks() {
	local key size=''

	for key in l t; do
		printf '\001b%s' $key 1<>"$work/console.in"
		sleep 1
	done
	for _ in {1..30}; do
		[[ $size != "$(stat -c %s "$work/console.out")" ]] || break
		size=$(stat -c %s "$work/console.out")
		sleep 2
	done
}

# Waits for the process GUEST to end, or fails with the reason in hung.
watch_guest() {
	local start=$SECONDS spoke=$SECONDS size before=''

	while ! timeout --foreground 1 tail -f -s 0.05 --pid "$1" /dev/null; do
		size=$(stat -c %s "$work"/{stdout,stderr})
		[[ $size == "$before" ]] || spoke=$SECONDS before=$size
		if ((timeout && SECONDS - start >= timeout)); then
			hung="the guest did not finish in $timeout s"
			return 1
		elif ((silence && SECONDS - spoke >= silence)); then
			hung="the guest was silent for $silence s"
			return 1
		fi
	done
}

run_guest() {
	local qemu=("qemu-system-${arch/arm64/aarch64}" -nodefaults -no-user-config -display none -no-reboot)
	local guest relays=()

	add_processor
	add_kernel
	add_shares
	add_forwards
	add_ports

	# QEMU changes the modes of its stdin, so it gets a pipe of its own.
	mkfifo "$work/stdin"
	[[ ! -t 0 ]] || exec </dev/null
	cat <&0 >"$work/stdin" 2>/dev/null &
	(cd "$work" && exec setpriv --pdeathsig KILL "${qemu[@]}" <stdin &>qemu.log) &
	guest=$!
	tail -c +1 -f -s 0.05 --pid $guest "$work/stdout" &
	relays+=($!)
	tail -c +1 -f -s 0.05 --pid $guest "$work/stderr" >&2 &
	relays+=($!)

	if ! watch_guest $guest; then
		dump_stacks
		kill -KILL $guest
	fi 2>/dev/null
	wait $guest "${relays[@]}" 2>/dev/null || true
}
