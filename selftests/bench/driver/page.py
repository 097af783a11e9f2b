# SPDX-License-Identifier: GPL-2.0-only
"""Rewrites the tables and the chart of docs/performance.md, from the results kept beside it."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import chart
import table
from bench import Failure
from cases import GROUPS, is_named
from measure import Results, Row
from modes import MODES

VERSION = 1
BEGIN, END = "<!-- make bench-page: begin -->\n", "<!-- make bench-page: end -->\n"
NO_TIMES = """**Only instruction counts are published.** No run in wall time on an idle machine has been made, so
the targets for time, among them the gain from a second P, are unverified.
"""


def load(path: Path) -> Results:
    results: Results = json.loads(path.read_text())
    if results["version"] != VERSION:
        raise Failure(f"{path} is of version {results['version']}, not {VERSION}: run 'make bench' again")
    return results


def tables(rows: list[Row], mode: str) -> Iterator[str]:
    if not MODES[mode].whole:
        yield table.whole(rows, mode)
        return
    for title, cases in GROUPS.items():
        # A row of no one case, such as a mean, bears the start of its cases' names.
        grouped = [row for row in rows if any(is_named(case, row["case"]) for case in cases)]
        if grouped:
            yield f"#### {title}\n\n{table.whole(grouped, mode)}"


def section(results: Results) -> str:
    mode, rows = results["mode"], results["rows"]
    return "\n".join([
        f"### {MODES[mode].title}\n",
        f"`make bench MODE={mode} RUNS={results['runs']}`. {table.tally(rows)}".rstrip() + "\n",
        "".join(f"- {fact}\n" for fact in results["setting"]),
        *tables(rows, mode),
    ])


def rewrite(page: Path, fresh: Path) -> None:
    """Results in the directory `fresh` replace the kept ones of their mode."""
    kept = page.with_suffix("")
    kept.mkdir(exist_ok=True)
    modes = []
    for name in (f"{mode}.json" for mode in MODES):
        if (fresh / name).exists():
            load(fresh / name)
            shutil.copy(fresh / name, kept)
        if (kept / name).exists():
            modes.append(load(kept / name))
    if not modes:
        raise Failure(f"no results in {fresh}: run 'make bench' first")

    before, rest = page.read_text().split(BEGIN)
    picture = f"![Each peer's cost over kgmp's]({kept.name}/ratios.svg)\n"
    if all(MODES[each["mode"]].base == "icount" for each in modes):
        picture = f"{NO_TIMES}\n{picture}"
    panels = {MODES[each["mode"]].title: each["rows"] for each in modes if MODES[each["mode"]].whole}
    (kept / "ratios.svg").write_text(chart.draw(panels))
    page.write_text(before + BEGIN + "\n".join([picture, *map(section, modes)]) + END + rest.split(END)[1])
