# SPDX-License-Identifier: GPL-2.0-only
"""Every case: its contestants, its size and its targets. In all figures, less is better."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import https
from bench import Reading
from entries import (
    Entry, Program, busy_goroutines, busy_tasks, call, civetweb, example, example_proxy, go, go_echo, in_kernel,
    loaded, memory_of_connections, memory_taken, native, native_dial, native_proxy, nginx, paced, ported, probed,
    program, proxied, redis, refilled, submit, task, task_udp_echo, timed, wakeups, with_procs,
)

SHARED, PRIVATE, BOTH = ("shared",), ("private",), ("shared", "private")
CODE_TARGET = 0.5
SCALE_TARGET = 1 / 1.3
MILLISECOND = 1_000_000


@dataclass(frozen=True)
class Contestant:
    name: str
    entry: Entry
    target: float | None = None  # the least that its figure may be, in multiples of the first's
    time_target: float | None = None  # replaces that for the cost, where it is measured in time


@dataclass(frozen=True)
class Metric:
    title: str  # follows the case's
    unit: str  # "time" stands for nanoseconds or instructions, by mode
    of: Callable[[Reading, int], float]  # given the operations that were done
    judged: bool = True  # by the case's targets and limit
    compared: bool = True  # in a ratio
    limit: float | None = None  # replaces the case's


COST = Metric("", "time", lambda reading, n: reading["ns"] / n)
P99 = Metric(", p99", "time", lambda reading, _: reading["figure"])
BYTES = Metric("", "bytes", lambda reading, n: reading["bytes"] / n)
COUNT = Metric("", "count", lambda reading, _: reading["figure"])
SLOWDOWN = Metric(": cost over idle", "factor", lambda reading, n: reading["ns"] / n / reading["idle"], compared=False)
LOSS = Metric(": busy tasks lose", "percent", lambda reading, _: reading["lost"] / 1e4, False, False)
CALLS = Metric(": system calls", "rate", lambda reading, n: reading["calls"] / n, False, False)
SWITCHES = Metric(": switches", "rate", lambda reading, n: reading["switches"] / n, False, False)
PEAK = Metric(": peak of the first 10", "bytes", lambda reading, _: reading["early"], False)
CREEP = Metric(": later peak over that", "factor", lambda reading, _: reading["late"] / reading["early"], limit=1.1)
KEPT = Metric(": kept at the end", "bytes", lambda reading, _: reading["kept"], limit=8 << 20)


def sum_below(n: int) -> int:
    return n * (n - 1) // 2


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    n: int
    contestants: list[Contestant]  # the first is compared with each of the others
    metrics: tuple[Metric, ...] = (COST,)
    checksum: Callable[[int], int] | None = sum_below  # None: the contestants must agree
    limit: float | None = None  # the most that the first's figure may be
    modes: tuple[str, ...] = ("wall", "icount", "here")  # by their base
    grows: bool = True  # in the modes that measure time
    schedulers: tuple[str, ...] = BOTH  # that the first contestant runs on
    judged_on: tuple[str, ...] = BOTH
    crosses: bool = False  # whether the modes about system calls run it
    on_ext4: bool = False


def is_named(case: Case, name: str) -> bool:
    return f"{case.name}-".startswith(f"{name}-")


def against_go(name: str, title: str, n: int, target: float, width: int = 1) -> Case:
    own, peer = timed(task("sched", name, width)), timed(go(name, width))
    return Case(name, title, n, [Contestant("kgmp", own), Contestant("Go", peer, target)])


def pingpong() -> Case:
    case = against_go("pingpong", "Channel round trip", 10_000, 5)
    case.contestants.append(Contestant("threads", timed(program("threads"))))
    return case


def jobs(name: str, title: str, n: int, target: float, batch: int) -> Case:
    peer = Contestant("io_uring", timed(program("uring_nop", batch)), target)
    return Case(name, title, n, [Contestant("kgmp", timed(submit(batch))), peer], crosses=batch == 1)


def kernel(load: str) -> Case:
    own, peer = (in_kernel(load == "skewed", workqueue) for workqueue in (False, True))
    contestants = [Contestant("kgmp", own), Contestant("workqueue", peer, 1)]
    return Case(f"kernel-{load}", f"Kernel-side task, {load} load", 20_000, contestants, checksum=None,
                schedulers=SHARED)


def echo(connections: int, n: int) -> Case:
    load = partial(loaded, protocol="echo", connections=connections)
    return Case(f"echo-{connections}", f"Echo, {connections:,} connections", n, [
        Contestant("kgmp", load(example("echo"))),
        Contestant("Go", load(go_echo), 1.25),
        Contestant("epoll", load(program("epoll_echo")), 1, time_target=1.1),
        Contestant("io_uring", load(program("uring_echo")), 1, time_target=1.1),
    ], (COST, P99), crosses=connections == 64)


def served(name: str, title: str, n: int, own: Program, peer: tuple[str, Program, float], protocol: str = "") -> Case:
    load = partial(loaded, protocol=protocol or name, connections=64)
    peer_name, peer_server, target = peer
    return Case(name, title, n, [Contestant("kgmp", load(own)), Contestant(peer_name, load(peer_server), target)],
                crosses=True)


def secure(name: str, title: str, n: int, file: str, target: float | None) -> Case:
    load = partial(https.fetched, file=file)
    return Case(f"https-{name}", f"HTTPS, {title}", n, [
        Contestant("kgmp", load(https.httpd, in_kernel=True)),
        Contestant("nginx", load(https.nginx_with_openssl, in_kernel=False), target),
        Contestant("nginx, kTLS", load(https.nginx_with_kernel_tls, in_kernel=True), target),
    ], grows=file != https.LARGE_FILE)


def file_calls(name: str, title: str, n: int, function: str, target: float) -> Case:
    own, peer = timed(task("calls", function)), timed(native(function))
    return Case(name, title, n, [Contestant("kgmp", own), Contestant("native", peer, target)], crosses=True)


def opening(file_system: str) -> Case:
    case = file_calls(f"open-{file_system}", f"Open and read on {file_system}", 1_000, "open_and_read", 0.6)
    return replace(case, judged_on=PRIVATE, on_ext4=file_system == "ext4", crosses=file_system == "ext4")


def beside_busy(work: str, title: str, n: int, busy: int, metric: Metric = COST, target: float | None = None) -> Case:
    entry = paced if work == "echo" else timed
    contestants = [
        Contestant("kgmp", entry(busy_tasks(work, busy))),
        Contestant("Go", entry(busy_goroutines(work, busy)), target),
    ]
    return Case(f"busy-{work}-{busy}", f"{title} beside {busy}", n, contestants, (metric, LOSS) if busy else (metric,),
                grows=False)


def latency_beside_busy(work: str, title: str, busy: int) -> Case:
    return replace(beside_busy(work, title, 2_000, busy, P99, target=10 if busy else None), limit=MILLISECOND)


def dial_beside_busy(busy: int) -> Case:
    return replace(beside_busy("dial", "Dial", 500, busy), limit=2 * MILLISECOND if busy == 4 else None)


def append_beside_busy(busy: int) -> Case:
    case = replace(beside_busy("append", "Append", 40_000, busy), on_ext4=True)
    return replace(case, metrics=(replace(COST, judged=False), SLOWDOWN, LOSS), limit=4) if busy else case


def timers(name: str, title: str, function: str, n: int, width: int) -> Case:
    own, peer = timed(task("waits", function, width)), timed(go(function, width))
    return Case(name, title, n, [Contestant("kgmp", own), Contestant("Go", peer, 1)], (P99,), grows=False)


def code(name: str, title: str, n: int, image: str = "code") -> Case:
    contestants = [Contestant("kgmp", timed(task(image, name))), Contestant("clang", timed(native(name)))]
    return Case(f"code-{name}", f"Task code: {title}", n, contestants, checksum=None, schedulers=SHARED)


def libc(name: str, title: str, n: int, function: str, target: float | None = None, peer: str = "glibc") -> Case:
    contestants = [
        Contestant("kgmp", timed(task("calls", function))), Contestant(peer, timed(native(function)), target),
    ]
    return Case(name, title, n, contestants, checksum=None, schedulers=SHARED)


def library(name: str, work: str, title: str, n: int) -> Case:
    own, peer = (timed(ported(name, as_tasks, work)) for as_tasks in (True, False))
    return Case(f"port-{name}-{work}", title, n, [Contestant("kgmp", own), Contestant("native", peer)], checksum=None,
                schedulers=SHARED)


def imported(name: str, title: str, n: int) -> Case:
    function = f"checksum_{name}"
    contestants = [Contestant("kgmp", timed(task("imports", function))), Contestant("native", timed(native(function)))]
    return Case(f"import-{name}", f"Imported crc32 of {title}", n, contestants, checksum=None)


def local_array(name: str, title: str, size: int) -> Case:
    contestants = [Contestant("kgmp", timed(task("heap", "local_array", size)))]
    return Case(f"array-{name}", f"A call with a local array of {title}", 20_000, contestants, schedulers=SHARED)


def scale(what: str, n: int, fewer: int, entry: Callable[[int], Entry]) -> Case:
    contestants = [Contestant("kgmp", entry(10 * fewer)), Contestant(f"kgmp, {fewer:,}", entry(fewer), SCALE_TARGET)]
    return Case(f"scale-{what}", f"Ten times the {what}: {10 * fewer:,}", n, contestants, schedulers=SHARED)


SCHEDULING = [
    against_go("chain", "Spawn, run, exit: a chain", 50_000, 5),
    replace(against_go("tree", "Spawn, run, exit: a million-leaf tree", 1_000_000, 5), grows=False, schedulers=SHARED),
    against_go("yield", "Yield", 100_000, 5, width=8),
    pingpong(),
    against_go("buffered", "Buffered producer and consumer", 100_000, 2.5),
    against_go("select4", "Select of four", 20_000, 1),
    against_go("mutex", "Contended mutex", 200_000, 1, width=8),
    jobs("batch", "Host's jobs, in batches of 128", 25_600, 1.5, 128),
    jobs("roundtrip", "One job's round trip", 1_500, 1, 1),
    Case("call", "One job by kgmp_call", 1_500, [
        Contestant("kgmp", timed(call)),
        Contestant("io_uring", timed(program("uring_nop", 1)), 5),
    ], judged_on=PRIVATE, crosses=True),
    kernel("even"),
    kernel("skewed"),
    timers("timers-idle", "Timer lateness, idle", "lateness", 800, 4),
    timers("timers-busy", "Timer lateness, every P busy", "hogged", 1_000, 50),
]

INPUT_AND_OUTPUT = [
    echo(64, 2_000),
    echo(1000, 4_000),
    served("churn", "Connect, echo once, close", 1_000, example("echo"), ("epoll", program("epoll_echo"), 1)),
    served("udp", "UDP echo", 2_000, task_udp_echo, ("native", program("udp_echo"), 1)),
    served("kv", "kv, SET and GET", 2_000, example("kv"), ("Redis", redis, 1.1)),
    replace(served("pipelined", "kv, 16 commands at once", 1_000, example("kv"), ("Redis", redis, 1.1)), crosses=False),
    served("httpd", "httpd, a 1 KiB file", 2_000, example("httpd", "www"), ("nginx", nginx, 1), "http"),
    secure("large", "a 4 MiB file", 10, https.LARGE_FILE, 1),
    secure("small", "a 1 KiB file", 1_000, "page.html", None),
    Case("proxy", "Bulk proxy, 64 KiB", 500, [
        Contestant("kgmp", proxied(example_proxy)),
        Contestant("copying", proxied(partial(native_proxy, "copy"))),
        Contestant("splice", proxied(partial(native_proxy, "splice")), 1.25),
    ], crosses=True),
    Case("dial", "Dial, accept, close", 500, [
        Contestant("kgmp", timed(busy_tasks("dial", 0))),
        Contestant("native", timed(native_dial), 0.8),
    ], crosses=True),
    replace(file_calls("pread", "Cached pread on ext4", 10_000, "read_cached", 1), on_ext4=True),
    opening("tmpfs"),
    opening("ext4"),
]

BUSY_PER_P = 0, 1, 4, 16
BESIDE_BUSY = [
    *(latency_beside_busy("echo", "Echo", busy) for busy in BUSY_PER_P),
    *(latency_beside_busy("timers", "Timer lateness", busy) for busy in BUSY_PER_P),
    *map(dial_beside_busy, BUSY_PER_P),
    *map(append_beside_busy, BUSY_PER_P),
]

COMPUTING = [
    code("fib", "fib", 50),
    code("sort", "sort", 30),
    code("json", "jsmn", 30),
    code("hash", "xxHash", 600),
    code("png", "PNG", 10, image="png"),
    libc("libc-malloc", "malloc and free", 50_000, "allocate", 0.7),
    local_array("small", "100 bytes", 100),
    local_array("large", "64 KiB", 64 << 10),
    libc("libc-snprintf", "snprintf", 5_000, "format"),
    libc("libc-memcpy", "memcpy of 64 KiB", 500, "copy", 0.8),
    libc("libc-memchr", "memchr of 64 KiB", 500, "search"),
    libc("float", "Floating point", 50_000, "integrate", peer="clang"),
    imported("word", "8 bytes", 2_000),
    imported("block", "64 KiB", 200),
]

SIZE = [
    # Bytes are the same in every mode, and an emulator takes minutes over Go's.
    Case("memory", "Memory of a parked task, at a million", 1_000_000, [
        Contestant("kgmp", probed(memory_taken, task("waits", "park"))),
        Contestant("Go", probed(memory_taken, go("park"))),
    ], (BYTES,), limit=640, modes=("icount", "here"), grows=False, schedulers=SHARED),
    Case("procs", "CPU-bound tasks on 2 Ps", 300, [
        Contestant("kgmp", with_procs(2, task("sched", "crunch", 20))),
        Contestant("kgmp, 1 P", with_procs(1, task("sched", "crunch", 20)), 1.8),
    ], checksum=lambda n: n * 6765, modes=("wall", "here"), schedulers=SHARED),
    Case("malloc-procs", "malloc and free on 2 Ps", 200_000, [
        Contestant("kgmp", with_procs(2, task("heap", "together", 8))),
        Contestant("kgmp, 1 P", with_procs(1, task("heap", "together", 8)), 1),
    ], modes=("wall", "here"), schedulers=SHARED),
    Case("refill", "kv, 20 refills", 16 << 10, [Contestant("kgmp", refilled(example("kv")))],
         (PEAK, CREEP, KEPT), checksum=None, modes=("icount", "here"), grows=False, schedulers=SHARED),
    scale("blocks", 200_000, 10_000, lambda width: timed(task("heap", "fill_and_empty", width))),
    scale("tasks", 300_000, 1_000, lambda width: timed(task("sched", "yield", width))),
    scale("timers", 10_000, 5_000, lambda width: timed(task("waits", "timeouts", width))),
    scale("connections", 3_000, 100, lambda width: loaded(example("echo"), "echo", width)),
    Case("idle", "Wake-ups in an idle second", 1_000, [
        Contestant("kgmp", probed(wakeups, task("waits", "park"))),
    ], (COUNT,), limit=0, grows=False),
]

PORTS = [
    library("zlib", "pack", "zlib, deflate and inflate", 10),
    library("mbedtls", "cipher", "mbedTLS, SHA-256 and AES-GCM", 10),
    library("mbedtls", "sign", "mbedTLS, ECDSA on P-256", 10),
    library("cjson", "parse", "cJSON, parse and print", 10),
    Case("port-civetweb-rate", "civetweb, a 1 KiB file", 2_000, [
        Contestant("kgmp", loaded(civetweb(True, 128), "http", 64)),
        Contestant("native", loaded(civetweb(False, 128), "http", 64)),
    ], crosses=True),
    Case("port-civetweb-memory", "civetweb's memory for a connection, at 10,000", 10_000, [
        Contestant("kgmp", memory_of_connections(partial(civetweb, True))),
        Contestant("native", memory_of_connections(partial(civetweb, False))),
    ], (BYTES,), modes=("icount", "here"), grows=False, schedulers=SHARED),
]

GROUPS = {
    "Scheduling": SCHEDULING,
    "Sockets and files": INPUT_AND_OUTPUT,
    "Beside 0, 1, 4 and 16 busy tasks for each P": BESIDE_BUSY,
    "Computing": COMPUTING,
    "Memory and scale": SIZE,
    "Existing programs": PORTS,
}
CASES = [case for cases in GROUPS.values() for case in cases]
