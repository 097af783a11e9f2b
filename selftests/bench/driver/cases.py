# SPDX-License-Identifier: GPL-2.0-only
"""Every case: its contestants, its size and its targets. In all figures, less is better."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench import Reading
from entries import (
    Entry, example, go, go_echo, in_kernel, loaded, memory_taken, native, nginx, probed, program,
    redis, submit, task, timed, wakeups, with_procs,
)

TIME_MODES = ("wall", "here")
CODE_TARGET = 1 / 1.6
SCALE_TARGET = 1 / 1.3


@dataclass(frozen=True)
class Contestant:
    name: str
    entry: Entry
    target: float | None = None  # the least that its figure may be, in multiples of the first's


@dataclass(frozen=True)
class Metric:
    title: str  # follows the case's
    unit: str  # "time" stands for nanoseconds or instructions, by mode
    of: Callable[[Reading, int], float]


COST = Metric("", "time", lambda reading, n: reading["ns"] / n)
P99 = Metric(", p99", "time", lambda reading, _: reading["figure"])
BYTES = Metric("", "bytes", lambda reading, n: reading["bytes"] / n)
COUNT = Metric("", "count", lambda reading, _: reading["figure"])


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
    modes: tuple[str, ...] = ("wall", "icount", "here")
    grows: bool = True  # in the modes that measure time


def against_go(name: str, title: str, n: int, target: float, width: int = 1) -> Case:
    own, peer = timed(task("sched", name, width)), timed(go(name, width))
    return Case(name, title, n, [Contestant("kgmp", own), Contestant("Go", peer, target)])


def pingpong() -> Case:
    case = against_go("pingpong", "Channel round trip", 10_000, 2)
    case.contestants.append(Contestant("threads", timed(program("threads"))))
    return case


def jobs(name: str, title: str, n: int, target: float, batch: int) -> Case:
    peer = Contestant("io_uring", timed(program("uring_nop", batch)), target)
    return Case(name, title, n, [Contestant("kgmp", timed(submit(batch))), peer])


def kernel(load: str) -> Case:
    own, peer = (in_kernel(load == "skewed", workqueue) for workqueue in (False, True))
    contestants = [Contestant("kgmp", own), Contestant("workqueue", peer, 1)]
    return Case(f"kernel-{load}", f"Kernel-side task, {load} load", 20_000, contestants, checksum=None)


def echo(connections: int, n: int) -> Case:
    servers = [
        ("kgmp", example("echo"), None),
        ("Go", go_echo, 1.25),
        ("epoll", program("epoll_echo"), 1),
        ("io_uring", program("uring_echo"), 1),
    ]
    contestants = [Contestant(name, loaded(server, "echo", connections), target) for name, server, target in servers]
    return Case(f"echo-{connections}", f"Echo, {connections:,} connections", n, contestants, (COST, P99))


def timers(name: str, title: str, function: str, n: int, width: int) -> Case:
    own, peer = timed(task("waits", function, width)), timed(go(function, width))
    return Case(name, title, n, [Contestant("kgmp", own), Contestant("Go", peer, 1)], (P99,), grows=False)


def code(name: str, title: str, n: int, image: str = "code") -> Case:
    contestants = [Contestant("kgmp", timed(task(image, name))), Contestant("clang", timed(native(name)))]
    return Case(f"code-{name}", f"Task code: {title}", n, contestants, checksum=None)


def scale(what: str, n: int, fewer: int, entry: Callable[[int], Entry]) -> Case:
    contestants = [Contestant("kgmp", entry(10 * fewer)), Contestant(f"kgmp, {fewer:,}", entry(fewer), SCALE_TARGET)]
    return Case(f"scale-{what}", f"Ten times the {what}: {10 * fewer:,}", n, contestants)


CASES = [
    against_go("chain", "Spawn, run, exit: a chain", 50_000, 3),
    replace(against_go("tree", "Spawn, run, exit: a million-leaf tree", 1_000_000, 3), grows=False),
    against_go("yield", "Yield", 100_000, 3, width=8),
    pingpong(),
    against_go("buffered", "Buffered producer and consumer", 100_000, 1),
    against_go("select4", "Select of four", 20_000, 1),
    against_go("mutex", "Contended mutex", 200_000, 1, width=8),
    jobs("batch", "Host's jobs, in batches of 128", 25_600, 1.5, 128),
    jobs("roundtrip", "One job's round trip", 1_500, 1, 1),
    kernel("even"),
    kernel("skewed"),
    echo(64, 2_000),
    echo(1000, 4_000),
    Case("kv", "kv, SET and GET", 2_000, [
        Contestant("kgmp", loaded(example("kv"), "kv", 64)),
        Contestant("Redis", loaded(redis, "kv", 64), 1),
    ]),
    Case("httpd", "httpd, a 1 KiB file", 2_000, [
        Contestant("kgmp", loaded(example("httpd", "www"), "http", 64)),
        Contestant("nginx", loaded(nginx, "http", 64), 1),
    ]),
    Case("open", "open, fstat, read, close", 1_000, [
        Contestant("kgmp", timed(task("calls", "open_and_read"))),
        Contestant("native", timed(native("open_and_read"))),
    ]),
    timers("timers-idle", "Timer lateness, idle", "lateness", 800, 4),
    timers("timers-busy", "Timer lateness, every P busy", "hogged", 1_000, 50),
    # Bytes are the same in every mode, and an emulator takes minutes over Go's.
    Case("memory", "Memory of a parked task, at a million", 1_000_000, [
        Contestant("kgmp", probed(memory_taken, task("waits", "park"))),
        Contestant("Go", probed(memory_taken, go("park"))),
    ], (BYTES,), limit=1024, modes=("icount", "here"), grows=False),
    code("fib", "fib", 50),
    code("sort", "sort", 30),
    code("json", "jsmn", 30),
    code("hash", "xxHash", 600),
    code("png", "PNG", 10, image="png"),
    Case("procs", "CPU-bound tasks on 2 Ps", 300, [
        Contestant("kgmp", with_procs(2, task("sched", "crunch", 20))),
        Contestant("kgmp, 1 P", with_procs(1, task("sched", "crunch", 20)), 1.8),
    ], checksum=lambda n: n * 6765, modes=TIME_MODES),
    scale("tasks", 300_000, 1_000, lambda width: timed(task("sched", "yield", width))),
    scale("timers", 10_000, 5_000, lambda width: timed(task("waits", "timeouts", width))),
    scale("connections", 3_000, 100, lambda width: loaded(example("echo"), "echo", width)),
    Case("idle", "Wake-ups in an idle second", 1_000, [
        Contestant("kgmp", probed(wakeups, task("waits", "park"))),
    ], (COUNT,), limit=0, grows=False),
]
