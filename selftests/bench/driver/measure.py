# SPDX-License-Identifier: GPL-2.0-only
"""Runs a case, checks it, and turns its readings into rows of results."""

import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import TypedDict

import machine
from bench import Bench, Failure, Reading
from cases import CALLS, CODE_TARGET, COST, SWITCHES, Case, Contestant, Metric
from entries import Trial
from modes import MODES

SMALLEST_N = 10  # so that the warm-up, a tenth, does something

Readings = dict[str, list[Reading]]  # by the name of a peer, or of kgmp's scheduler


class Figure(TypedDict):
    name: str
    samples: list[float]
    median: float
    spread: float  # half of the range, over the median


class Row(TypedDict, total=False):
    case: str
    title: str
    scheduler: str  # "shared" if absent
    n: int
    unit: str
    own: Figure
    peer: Figure
    ratio: float  # the peer's median over kgmp's: above 1, kgmp wins
    target: float  # the least ratio
    limit: float  # the greatest median
    met: bool
    error: str


class Results(TypedDict):
    version: int
    mode: str
    runs: int
    shrink: int
    setting: list[str]
    rows: list[Row]


def check(case: Case, n: int, readings: Readings) -> None:
    last = list(readings.values())[-1][0]
    for name, runs in readings.items():
        for reading in runs:
            expected = case.checksum(reading.get("done", n)) if case.checksum else last["checksum"]
            if reading["checksum"] != expected:
                who = case.contestants[0].name if name in case.schedulers else name
                raise Failure(f"{who} gave the checksum {reading['checksum']}, not {expected}")


def with_crossings(trial: Trial) -> Trial:
    """A short run is subtracted from a long one, which takes out start-up and the driver."""
    def counted(n: int) -> Reading:
        few = max(n // 10, SMALLEST_N // 2)
        before = machine.count_crossings()
        trial(few)
        between = machine.count_crossings()
        reading = trial(n)
        after = machine.count_crossings()
        warm_ups = reading.get("warmups", 1)
        share = n / (n - few + warm_ups * (n // 10 - few // 10))
        return reading | {name: round(share * (after[name] - 2 * between[name] + before[name])) for name in after}

    return counted


def take_turns(bench: Bench, case: Case, mode: str, n: int, runs: int) -> Readings:
    own, *peers = case.contestants
    with ExitStack() as stack:
        if case.on_ext4:
            bench = stack.enter_context(machine.on_ext4(bench))
        entries = {kind: own.entry(replace(bench, scheduler=kind)) for kind in case.schedulers}
        entries |= {peer.name: peer.entry(bench) for peer in peers}
        trials = [(name, stack.enter_context(entry)) for name, entry in entries.items()]
        if mode == "calls":
            stack.enter_context(machine.tracing_system_calls())
            trials = [(name, with_crossings(trial)) for name, trial in trials]
        readings: Readings = {name: [] for name in entries}
        for _ in range(runs):
            for name, trial in trials:
                readings[name].append(trial(n))
            trials.append(trials.pop(0))  # no one always goes first
    return readings


def summarize(name: str, samples: list[float]) -> Figure:
    median = statistics.median(samples)
    spread = (max(samples) - min(samples)) / 2 / abs(median) if median else 0
    return Figure(name=name, samples=[round(each, 2) for each in samples], median=median, spread=round(spread, 3))


def judge(row: Row, target: float | None, limit: float | None) -> Row:
    if target is not None:
        row.update({"target": target, "met": row["ratio"] >= target})
    if limit is not None:
        row.update({"limit": limit, "met": row.get("met", True) and row["own"]["median"] <= limit})
    return row


def aims(case: Case, metric: Metric, peer: Contestant | None, mode: str) -> tuple[float | None, float | None]:
    """The target and the limit."""
    base = MODES[mode].base
    target = peer.target if peer else None
    if peer and peer.time_target and metric is COST and base != "icount":
        target = peer.time_target
    # An emulator's milliseconds are its own.
    return target, None if metric.unit == "time" and base == "wall" else metric.limit or case.limit


def rows_of(case: Case, metric: Metric, mode: str, n: int, readings: Readings) -> Iterator[Row]:
    figures = {
        name: summarize(name, [metric.of(each, each.get("done", n)) for each in runs])
        for name, runs in readings.items()
    }
    peers: list[Contestant | None] = [*case.contestants[1:]]
    for peer in peers or [None]:
        for kind in case.schedulers:
            own = figures[kind]
            row = Row(case=case.name, title=case.title + metric.title, scheduler=kind, n=n, unit=metric.unit, own=own)
            if peer:
                row["peer"] = figures[peer.name]
            if peer and metric.compared:
                row["ratio"] = row["peer"]["median"] / own["median"]
            yield judge(row, *aims(case, metric, peer, mode)) if metric.judged and kind in case.judged_on else row


def runs_in(case: Case, mode: str) -> bool:
    return MODES[mode].base in case.modes and (MODES[mode].whole or case.crosses)


def size_of(case: Case, mode: str, shrink: int) -> int:
    growth = MODES[mode].growth if case.grows else 1
    return max(case.n * growth // shrink, SMALLEST_N)


def metrics_of(case: Case, mode: str) -> tuple[Metric, ...]:
    if mode == "calls":
        return CALLS, SWITCHES
    return case.metrics if MODES[mode].whole else (replace(COST, judged=False),)


def measure_case(bench: Bench, case: Case, mode: str, n: int, runs: int) -> list[Row]:
    readings = take_turns(bench, case, mode, n, runs)
    check(case, n, readings)
    return [row for metric in metrics_of(case, mode) for row in rows_of(case, metric, mode, n, readings)]


def code_mean(rows: list[Row]) -> Row:
    """The target for task code is on this row."""
    ratio = statistics.geometric_mean(row["ratio"] for row in rows)
    return judge(Row(case="code", title="Task code: geometric mean", ratio=ratio), CODE_TARGET, None)
