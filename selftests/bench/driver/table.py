# SPDX-License-Identifier: GPL-2.0-only
"""Results as a Markdown table, aligned so that it suits a terminal too."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from measure import Figure, Row
from modes import MODES

Cells = list[str]

# A negative width aligns to the left.
COLUMNS = (
    ("Case", -42), ("Peer", -11), ("Peer's", 16), ("Shared", 16), ("Ratio", 8), ("Private", 16), ("Ratio", 8),
    ("Target", 19), ("Result", -19),
)
ALL_COLUMNS = range(len(COLUMNS))
LEAST_NOISE = 1.02  # even a count of instructions moves by this much from run to run
TIME_UNITS = ((1e6, "ms"), (1e3, "µs"), (0, "ns"))
FORMATS = {"bytes": "{:,.0f} B", "percent": "{:.0f}%", "factor": "{:,.1f}x", "rate": "{:.2f}"}


def amount(value: float, unit: str, mode: str) -> str:
    if unit == "time" and MODES[mode].base != "icount":
        size, name = next((size or 1, name) for size, name in TIME_UNITS if value >= size)
        return f"{value / size:.{2 if value < 10 * size else 1 if value < 100 * size else 0}f} {name}"
    # A figure that is the difference of two can come out a hair below zero.
    return FORMATS.get(unit, "{:,.0f}").format(max(value, 0))


def figure_text(figure: Figure | None, row: Row, mode: str) -> str:
    if not figure:
        return ""
    has_spread = len(figure["samples"]) > 1 and row["unit"] not in ("percent", "rate")
    return amount(figure["median"], row["unit"], mode) + (f" ±{figure['spread']:.0%}" if has_spread else "")


def is_tie(row: Row) -> bool:
    """Whether the two sides' runs overlap, or come within the noise of each other."""
    if "peer" not in row:
        return False
    own, peer = row["own"]["samples"], row["peer"]["samples"]
    return min(own) <= max(peer) * LEAST_NOISE and min(peer) <= max(own) * LEAST_NOISE


def ratio_text(row: Row) -> str:
    if "ratio" not in row:
        return ""
    return f"{'≈' if is_tie(row) else ''}{row['ratio']:,.{2 if row['ratio'] < 10 else 0}f}x"


def target_text(row: Row, mode: str) -> str:
    aims = [f"{row['target']:.3g}x" if row["target"] >= 1 else f"{row['target']:.2g}x"] if "target" in row else []
    if "limit" in row:
        aims.append("≤ " + amount(row["limit"], row["unit"], mode))
    return ", ".join(aims)


def scheduler_of(row: Row) -> str:
    return row.get("scheduler", "shared")


def verdict(rows: list[Row]) -> str:
    if "error" in rows[0]:
        return "**failed**"
    judged = [scheduler_of(row) for row in rows if "met" in row]
    missed = [scheduler_of(row) for row in rows if row.get("met") is False]
    if not judged:
        return ""
    word, kinds = ("**missed**", missed) if missed else ("met", judged)
    return word if len(kinds) == len(rows) else f"{word}: {kinds[0]}"


def label(row: Row) -> str:
    return row["title"] + (f" / {row['peer']['name']}" if "peer" in row else "")


def cells_of(rows: Iterable[Row], mode: str) -> Iterator[Cells]:
    """The rows of the two schedulers share a line."""
    for _, group in groupby(rows, label):
        pair = list(group)
        first, peer = pair[0], pair[0].get("peer")
        cells = [first["title"], peer["name"] if peer else "", figure_text(peer, first, mode)]
        for kind in "shared", "private":
            row = next((row for row in pair if scheduler_of(row) == kind), Row())
            cells += [figure_text(row.get("own"), row, mode), ratio_text(row)]
        yield [*cells, target_text(pair[-1], mode), verdict(pair)]


def line(cells: Cells, columns: Iterable[int] = ALL_COLUMNS) -> str:
    sized = ((cells[column], COLUMNS[column][1]) for column in columns)
    return f"| {' | '.join(cell.rjust(width) if width > 0 else cell.ljust(-width) for cell, width in sized)} |"


def heading(columns: Iterable[int] = ALL_COLUMNS) -> str:
    rules = ["-" * (width - 1) + ":" if width > 0 else "-" * -width for _, width in COLUMNS]
    return line([name for name, _ in COLUMNS], columns) + "\n" + line(rules, columns)


def whole(rows: list[Row], mode: str) -> str:
    """A table without its empty columns."""
    lines = list(cells_of(rows, mode))
    columns = [column for column in ALL_COLUMNS if any(cells[column] for cells in lines)]
    return "\n".join([heading(columns), *(line(cells, columns) for cells in lines)]) + "\n"


def tally(rows: list[Row]) -> str:
    verdicts = [row["met"] for row in rows if "met" in row]
    failures = sum("error" in row for row in rows)
    sentences = [f"Targets: {sum(verdicts)} met, {verdicts.count(False)} missed."] if verdicts else []
    return " ".join(sentences + ([f"Cases that failed to run: {failures}."] if failures else []))
