# SPDX-License-Identifier: GPL-2.0-only
"""The ratios as an SVG: a panel for each mode, with bars that grow either way from a tie."""

import math
from collections.abc import Iterator
from html import escape

from measure import Row
from table import label, ratio_text, scheduler_of

LABELS, PANEL, TOP, PITCH = 340, 380, 62, 17
OCTAVE, OCTAVES = 40, 3  # pixels for a factor of two, and how many fit on each side
COLORS = {True: "#1b7f5c", False: "#c8401e", None: "#8a8f98"}
LEGEND = {True: "target met", False: "target missed", None: "no target on the ratio"}


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(left: float, top: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{color}"/>'


def offset(ratio: float) -> float:
    return OCTAVE * max(-OCTAVES, min(OCTAVES, math.log2(ratio)))


def bar(row: Row, middle: float, top: float) -> Iterator[str]:
    end, place = offset(row["ratio"]), scheduler_of(row) == "private"
    yield box(middle + min(end, 0), top + 2 + 7 * place, abs(end), 6, COLORS[row.get("met")])
    if "target" in row:
        yield box(middle + offset(row["target"]) - 1, top + 1, 2, PITCH - 2, "#000")
    yield text(middle + OCTAVE * OCTAVES + 52 + 52 * place, top + 12, ratio_text(row), "end")


def panel(title: str, rows: list[Row], labels: list[str], middle: float) -> Iterator[str]:
    yield text(middle, TOP - 24, title)
    for octave in range(-OCTAVES, OCTAVES + 1):
        x = middle + OCTAVE * octave
        yield box(x - 0.5, TOP, 1, PITCH * len(labels), "#d8dade" if octave else "#555")
        yield text(x, TOP - 6, f"{2**octave}x" if octave >= 0 else f"1/{2**-octave}")
    for row in rows:
        yield from bar(row, middle, TOP + PITCH * labels.index(label(row)))


def legend(top: float) -> Iterator[str]:
    for place, (met, words) in enumerate(LEGEND.items()):
        yield box(20 + 130 * place, top, 14, 11, COLORS[met])
        yield text(40 + 130 * place, top + 10, words, "start")
    yield box(470, top - 2, 2, 15, "#000")
    yield text(480, top + 10, "the target", "start")


def draw(panels: dict[str, list[Row]]) -> str:
    panels = {title: [row for row in rows if "ratio" in row] for title, rows in panels.items()}
    labels = list(dict.fromkeys(label(row) for rows in panels.values() for row in rows))
    width, bottom = LABELS + PANEL * len(panels), TOP + PITCH * len(labels)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 36}" '
        'font-family="sans-serif" font-size="11">',
        box(0, 0, width, bottom + 36, "#fff"),
        text(width / 2, 16, "The peer's cost over kgmp's: to the right of 1x, kgmp is ahead"),
        text(LABELS - 4, TOP - 6, "Upper bar and first figure: shared. Lower and second: private.", "end"),
        *(text(LABELS - 4, TOP + PITCH * place + 12, words, "end") for place, words in enumerate(labels)),
        *legend(bottom + 14),
    ]
    for place, (title, rows) in enumerate(panels.items()):
        parts += panel(title, rows, labels, LABELS + PANEL * place + OCTAVE * OCTAVES + 16)
    return "\n".join(parts) + "\n</svg>\n"
