# SPDX-License-Identifier: GPL-2.0-only
"""What the driver asks of the kernel that it runs on: a disk, TLS, and counts for the whole machine."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench import Bench, Reading, write_inputs

TRACE_INSTANCE = Path("/sys/kernel/tracing/instances/kgmp-bench")


def numbers_after(path: Path, *labels: str) -> Iterator[int]:
    lines = (line.split() for line in path.read_text().splitlines())
    return (int(words[1]) for words in lines if words and words[0] in labels)


def isolates_page_tables() -> bool:
    return "pti" in Path("/proc/cpuinfo").read_text().split()


@contextmanager
def on_ext4(bench: Bench) -> Iterator[Bench]:
    """Moves the scratch directory to a new file system, on a loop device."""
    image, disk = bench.scratch / "disk.img", bench.scratch / "disk"
    subprocess.run(["modprobe", "-d", bench.kernel, "-a", "loop", "crc32c_generic", "ext4"], check=True)
    # Not lazily, or a kernel thread would finish the job in the midst of a measurement.
    eager = "lazy_itable_init=0,lazy_journal_init=0"
    image.touch()
    subprocess.run(["mkfs.ext4", "-qF", "-b4096", "-N256", "-E", eager, image, "128M"], check=True)
    disk.mkdir(exist_ok=True)
    subprocess.run(["mount", "-o", "loop", image, disk], check=True)
    try:
        write_inputs(disk)
        subprocess.run(["sync", "-f", disk], check=True)
        yield replace(bench, scratch=disk)
    finally:
        subprocess.run(["umount", disk], check=True)
        image.unlink()


def load_kernel_tls(bench: Bench) -> None:
    """A guest loads no module on demand. A CPU without AES instructions refuses the last one."""
    subprocess.run(["modprobe", "-d", bench.kernel, "-a", "tls", "gcm", "ghash"], check=True)
    subprocess.run(["modprobe", "-d", bench.kernel, "aesni_intel"])


def count_kernel_tls_senders() -> int:
    """Since the module was loaded."""
    return sum(numbers_after(Path("/proc/net/tls_stat"), "TlsTxSw", "TlsTxDevice"))


@contextmanager
def tracing_system_calls() -> Iterator[None]:
    TRACE_INSTANCE.mkdir()
    try:
        (TRACE_INSTANCE / "events/raw_syscalls/sys_enter/enable").write_text("1")
        yield
    finally:
        TRACE_INSTANCE.rmdir()


def count_crossings() -> Reading:
    """System calls since tracing_system_calls() began, and context switches since the boot."""
    buffers = TRACE_INSTANCE.glob("per_cpu/*/stats")
    return {
        "calls": sum(sum(numbers_after(stats, "entries:", "overrun:")) for stats in buffers),
        "switches": sum(numbers_after(Path("/proc/stat"), "ctxt")),
    }
