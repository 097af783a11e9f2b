# SPDX-License-Identifier: GPL-2.0-only
"""The kinds of contestant.

An Entry sets one up, for as long as its case lasts, and gives a Trial. A Trial
does n operations and gives what the program printed.
"""

import os
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from bench import Bench, Command, Failure, Reading, free_port, next_reading
from machine import numbers_after

Trial = Callable[[int], Reading]
Entry = Callable[[Bench], AbstractContextManager[Trial]]
Program = Callable[[Bench, int], Command]  # given n; or, for a server, its port

MAXPROCS = Path("/sys/module/kgmp/parameters/maxprocs")
BUSY_LIMIT_MS = 1000  # a case beside busy tasks stops then, however few operations it has done
HOUR_MS = 3_600_000
PACED_CONNECTIONS = 8
IDLE_SECONDS = 1
SETTLE_SECONDS = 2  # by then sysmon has retired the spare Ms that earlier cases left
REFILL_SIZES = 256, 4_000, 700, 40_000, 1_500, 100_000, 400, 12_000, 2_500, 25_000  # of kv's values, by round
RETURN_SECONDS = 6  # by then idle pages have gone back to the system


def task(image: str, function: str, width: int = 1) -> Program:
    return lambda bench, n: [
        bench.path("programs/job"), bench.scheduler, bench.path(f"tasks/{image}.kgmp"), function, n, width,
    ]


def go(function: str, width: int = 1) -> Program:
    return lambda bench, n: [bench.path("peers/go"), function, n, width]


def submit(batch: int) -> Program:
    return lambda bench, n: [bench.path("programs/submit"), bench.scheduler, bench.path("tasks/sched.kgmp"), n, batch]


def call(bench: Bench, n: int) -> Command:
    return [bench.path("programs/call"), bench.scheduler, bench.path("tasks/sched.kgmp"), n]


def native(function: str) -> Program:
    return lambda bench, n: [bench.path("programs/native"), function, n]


def program(name: str, *after: int) -> Program:
    return lambda bench, n: [bench.path(f"programs/{name}"), n, *after]


def kgmp_run(bench: Bench, image: Path) -> Command:
    return [bench.build / "kgmp", "run", *(["--private"] if bench.scheduler == "private" else []), image]


def example(name: str, *after: str) -> Program:
    return lambda bench, port: [*kgmp_run(bench, bench.build / f"examples/{name}.kgmp"), f"127.0.0.1:{port}", *after]


def task_udp_echo(bench: Bench, port: int) -> Command:
    return [*kgmp_run(bench, bench.path("tasks/udp_echo.kgmp")), port]


def native_dial(bench: Bench, n: int) -> Command:
    return [bench.path("programs/dial"), n, free_port()]


def busy_tasks(work: str, busy: int) -> Program:
    return lambda bench, n: [*kgmp_run(bench, bench.path("tasks/busy.kgmp")), work, n, busy, BUSY_LIMIT_MS]


def busy_goroutines(work: str, busy: int) -> Program:
    return lambda bench, n: [bench.path("peers/go"), "busy", work, n, busy, BUSY_LIMIT_MS]


def example_proxy(target: int) -> Program:
    return example("proxy", f"127.0.0.1:{target}")


def native_proxy(method: str, target: int) -> Program:
    return lambda bench, port: [bench.path("programs/proxy"), method, port, target]


def go_echo(bench: Bench, port: int) -> Command:
    return [bench.path("peers/go"), "echo", f"127.0.0.1:{port}"]


def redis(bench: Bench, port: int) -> Command:
    return [bench.path("peers/redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]


def nginx(bench: Bench, port: int, tls_settings: str = "") -> Command:
    template = (Path(__file__).parent.parent / "nginx.conf").read_text()
    config = bench.scratch / f"nginx-{port}.conf"
    text = template.replace("PORT", str(port)).replace("SSL", "ssl" if tls_settings else "")
    config.write_text(text.replace("TLS_SETTINGS", tls_settings))
    return [bench.path("peers/nginx"), "-e", "stderr", "-p", bench.scratch, "-c", config]


def start_port(bench: Bench, name: str, as_tasks: bool) -> Command:
    """One of the programs that selftests/ports/lib/build-port builds."""
    return kgmp_run(bench, bench.path(f"peers/{name}.kgmp")) if as_tasks else [bench.path(f"peers/{name}")]


def ported(name: str, as_tasks: bool, work: str) -> Program:
    return lambda bench, n: [*start_port(bench, name, as_tasks), work, n, "document"]


def civetweb(as_tasks: bool, threads: int) -> Program:
    """Each open connection takes one of its threads."""
    return lambda bench, port: [
        *start_port(bench, "civetweb", as_tasks), "-document_root", bench.scratch / "www",
        "-listening_ports", f"127.0.0.1:{port}", "-num_threads", threads, "-tcp_nodelay", 1,
        "-enable_keep_alive", "yes", "-keep_alive_timeout_ms", HOUR_MS, "-request_timeout_ms", HOUR_MS,
    ]


def timed(what: Program) -> Entry:
    return lambda bench: nullcontext(lambda n: bench.read(what(bench, n)))


def loaded(server: Program, protocol: str, connections: int) -> Entry:
    @contextmanager
    def entry(bench: Bench) -> Iterator[Trial]:
        port = free_port()
        with bench.serve(server(bench, port), port):
            yield lambda n: bench.read([bench.path("programs/client"), protocol, port, n, connections])

    return entry


def proxied(proxy: Callable[[int], Program]) -> Entry:
    """`proxy` is given the port of its target."""
    @contextmanager
    def entry(bench: Bench) -> Iterator[Trial]:
        port, target = free_port(), free_port()
        with bench.serve(proxy(target)(bench, port), port):
            yield lambda n: bench.read([bench.path("programs/bulk"), port, target, n])

    return entry


def paced(server: Program) -> Entry:
    """The server prints its port, and once the client has gone, what its busy tasks lost."""
    def trial(bench: Bench, n: int) -> Reading:
        with bench.hold(server(bench, PACED_CONNECTIONS)) as (greeting, process):
            try:
                client = bench.read([bench.path("programs/paced"), greeting["port"], n, PACED_CONNECTIONS,
                                     BUSY_LIMIT_MS])
            except Failure:
                process.kill()
                raise
            return next_reading(process) | client

    return lambda bench: nullcontext(lambda n: trial(bench, n))


def probed(probe: Callable[[Bench, Command], Reading], what: Program) -> Entry:
    return lambda bench: nullcontext(lambda n: probe(bench, what(bench, n)))


def with_procs(procs: int, what: Program) -> Entry:
    def probe(bench: Bench, command: Command) -> Reading:
        before = MAXPROCS.read_text()
        MAXPROCS.write_text(str(procs))
        try:
            return bench.read(command)
        finally:
            MAXPROCS.write_text(before)

    return probed(probe, what)


def in_kernel(skewed: bool, workqueue: bool) -> Entry:
    def trial(bench: Bench, n: int) -> Reading:
        module = bench.module / "selftests/bench/kernel/kgmp_bench.ko"
        subprocess.run(["insmod", module, f"n={n}", f"skewed={skewed:d}", f"workqueue={workqueue:d}"], check=True)
        results = Path("/sys/module/kgmp_bench/parameters")
        reading = {name: int((results / name).read_text()) for name in ("ns", "checksum")}
        subprocess.run(["rmmod", module.stem], check=True)
        return reading

    return lambda bench: nullcontext(lambda n: trial(bench, n))


def available_bytes() -> int:
    """Counts free pages on the CPUs' own lists too, which /proc/meminfo leaves out."""
    per_cpu = sum(numbers_after(Path("/proc/zoneinfo"), "count:")) * os.sysconf("SC_PAGE_SIZE")
    return per_cpu + 1024 * sum(numbers_after(Path("/proc/meminfo"), "MemAvailable:"))


def settled_bytes() -> int:
    """Waits out the freeing that an earlier process left to the kernel."""
    before, now = 0, available_bytes()
    while now > before + (1 << 20):
        time.sleep(0.5)
        before, now = now, available_bytes()
    return now


def memory_taken(bench: Bench, command: Command) -> Reading:
    """What the whole machine has lost while the program holds its tasks."""
    before = settled_bytes()
    with bench.hold(command) as (reading, _):
        return reading | {"bytes": before - available_bytes()}


def refilled(server: Program) -> Entry:
    """Fills a kv server with n KiB and empties it, once for each of REFILL_SIZES and then all over again."""
    def trial(bench: Bench, n: int) -> Reading:
        port, peaks = free_port(), []
        client: Command = [bench.path("programs/refill"), port]
        with bench.serve(server(bench, port), port):
            before = settled_bytes()
            for size in 2 * REFILL_SIZES:
                bench.read([*client, "fill", n, size])
                peaks.append(before - available_bytes())
                reading = bench.read([*client, "empty", n, size])
            time.sleep(RETURN_SECONDS)
            kept = before - settled_bytes()
        half = len(REFILL_SIZES)
        return reading | {"early": max(peaks[:half]), "late": max(peaks[half:]), "kept": kept}

    return lambda bench: nullcontext(lambda n: trial(bench, n))


def gets_page(connection: socket.socket) -> bool:
    connection.sendall(b"GET /page.html HTTP/1.1\r\nHost: localhost\r\n\r\n")
    reply = b""
    while not reply.endswith(b"k" * 1024) and (more := connection.recv(4096)):
        reply += more
    return reply.startswith(b"HTTP/1.1 200")


def memory_of_connections(server: Callable[[int], Program]) -> Entry:
    """The memory that the machine loses to a server with n threads, and to both ends of n connections."""
    def trial(bench: Bench, n: int) -> Reading:
        port, before, checksum = free_port(), settled_bytes(), 0
        with bench.serve(server(n)(bench, port), port), ExitStack() as connections:
            for number in range(n):
                checksum += number * gets_page(connections.enter_context(socket.create_connection(("127.0.0.1", port))))
            taken = before - available_bytes()
        return {"bytes": taken, "checksum": checksum}

    return lambda bench: nullcontext(lambda n: trial(bench, n))


def count_switches(owner: int) -> int:
    threads = list(Path(f"/proc/{owner}/task").iterdir())
    threads += [Path("/proc", pid) for pid in subprocess.check_output(["pgrep", "-P2", "^kgmp"], text=True).split()]
    labels = "voluntary_ctxt_switches:", "nonvoluntary_ctxt_switches:"
    return sum(sum(numbers_after(thread / "status", *labels)) for thread in threads)


def count_timers_due() -> int:
    """An interrupt that switches no thread shows only here."""
    waits = re.findall(r"\[kgmp\].*\n.*\[in (-?\d+) ", Path("/proc/timer_list").read_text())
    return sum(int(ns) < IDLE_SECONDS * 1e9 for ns in waits)


def wakeups(bench: Bench, command: Command) -> Reading:
    """Switches of the module's and the owner's threads, plus the module's timers that are due."""
    with bench.hold(command) as (reading, owner):
        time.sleep(SETTLE_SECONDS)
        before = count_switches(owner.pid)
        timers = count_timers_due()
        time.sleep(IDLE_SECONDS)
        return reading | {"figure": abs(count_switches(owner.pid) - before) + timers}
