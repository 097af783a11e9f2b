# SPDX-License-Identifier: GPL-2.0-only
"""The ways to measure. selftests/bench/run boots the guest that each needs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mode:
    title: str
    base: str  # "wall", "icount" or "here": the machine that it runs on
    # Instructions are exact at any size, but a time must be long to stand out from noise.
    growth: int = 1
    whole: bool = True  # if not, it runs only the cases in which a peer makes system calls


MODES = {
    "icount": Mode("Guest instructions, 1 CPU", "icount"),
    "icount-pti": Mode("Guest instructions with pti=on, 1 CPU", "icount", whole=False),
    "calls": Mode("System calls and context switches, 1 CPU", "icount", whole=False),
    "wall": Mode("Wall time, 2 CPUs", "wall", growth=5),
    "wall-pti": Mode("Wall time with pti=on, 2 CPUs", "wall", growth=5, whole=False),
    "here": Mode("Wall time, no guest", "here", growth=50),
}
