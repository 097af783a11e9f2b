# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark's driver. selftests/bench/run starts it where the module is loaded."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import machine
import page
import table
from bench import Bench, Failure, write_inputs
from cases import CASES, Case, is_named
from measure import Results, Row, code_mean, measure_case, runs_in, size_of
from modes import MODES

DESCRIPTORS = 16384


def choose(names: list[str]) -> list[Case]:
    """A name such as "echo" stands for every case that starts with "echo-"."""
    for name in names:
        if not any(is_named(case, name) for case in CASES):
            raise Failure(f"no case '{name}': see selftests/bench/run --list")
    return [case for case in CASES if not names or any(is_named(case, name) for name in names)]


def run_cases(bench: Bench, args: argparse.Namespace) -> Iterator[list[Row]]:
    code: list[Row] = []
    for case in choose(args.cases):
        if not runs_in(case, args.mode):
            continue
        case = replace(
            case,
            contestants=[each for each in case.contestants if each.name not in args.without],
            schedulers=tuple(kind for kind in case.schedulers if kind not in args.without),
        )
        try:
            rows = measure_case(bench, case, args.mode, size_of(case, args.mode, args.shrink), args.runs)
        except (Failure, OSError, subprocess.CalledProcessError) as error:
            print(f"{case.name}: {error}", file=sys.stderr)
            yield [Row(case=case.name, title=case.title, error=str(error))]
            continue
        yield rows
        if is_named(case, "code"):
            code += rows
            if len(code) == len(choose(["code"])):
                yield [code_mean(code)]


def run(args: argparse.Namespace) -> None:
    if not os.access("/dev/kgmp", os.W_OK):
        raise Failure("cannot open /dev/kgmp: load kgmp.ko, and run this as root")
    if args.mode.endswith("-pti") and not machine.isolates_page_tables():
        raise Failure(f"the mode {args.mode} needs a kernel that was booted with pti=on")
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    setting = [f"Linux {os.uname().release}; CPUs: {len(os.sched_getaffinity(0))}", *args.fact]
    results = Results(
        version=page.VERSION, mode=args.mode, runs=args.runs, shrink=args.shrink, setting=setting, rows=[],
    )

    print(MODES[args.mode].title, *setting, "", table.heading(), sep="\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(Path(scratch))
        for rows in run_cases(Bench(args.build, args.module, args.kernel, Path(scratch)), args):
            print(*map(table.line, table.cells_of(rows, args.mode)), sep="\n", flush=True)
            results["rows"] += rows
    args.json.write_text(json.dumps(results, indent=1) + "\n")
    print(f"\n{table.tally(results['rows'])} Results are in {args.json}")
    if any("error" in row for row in results["rows"]):
        raise Failure("some cases failed")


def list_cases(args: argparse.Namespace) -> None:
    for case in choose(args.cases):
        print(f"{case.name:20} {case.title}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="driver")
    commands = parser.add_subparsers(required=True)

    measure = commands.add_parser("measure")
    measure.set_defaults(command=run)
    measure.add_argument("--mode", choices=MODES, required=True)
    for name in "--build", "--module", "--json":
        measure.add_argument(name, type=Path, required=True)
    measure.add_argument("--kernel", type=Path, default=Path("/"), help="the root that holds lib/modules")
    measure.add_argument("--runs", type=int, default=5)
    measure.add_argument("--shrink", type=int, default=1)
    measure.add_argument("--without", action="append", default=[], help="a peer, or 'private'")
    measure.add_argument("--fact", action="append", default=[], help="a line about the machine or the peers")
    measure.add_argument("cases", nargs="*")

    listing = commands.add_parser("list")
    listing.set_defaults(command=list_cases)
    listing.add_argument("cases", nargs="*")

    rewriting = commands.add_parser("page")
    rewriting.set_defaults(command=lambda args: page.rewrite(args.page, args.results))
    rewriting.add_argument("page", type=Path)
    rewriting.add_argument("results", type=Path)
    return parser.parse_args()


try:
    arguments = parse_arguments()
    arguments.command(arguments)
except Failure as failure:
    sys.exit(f"bench: {failure}")
