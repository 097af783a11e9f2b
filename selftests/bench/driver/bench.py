# SPDX-License-Identifier: GPL-2.0-only
"""Where a run's programs are, and how to start them."""

import json
import random
import socket
import struct
import subprocess
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Reading = dict[str, int]
Command = list[str | int | Path]
Process = subprocess.Popen[str]


class Failure(Exception):
    """A contestant did not run, or gave a wrong result."""


@dataclass(frozen=True)
class Bench:
    build: Path
    module: Path  # the directory that kgmp.ko was built in
    kernel: Path  # the root under which the kernel has its lib/modules
    scratch: Path
    scheduler: str = "shared"  # or "private"

    def path(self, name: str) -> Path:
        return self.build / "selftests/bench" / name

    def start(self, command: Command, stdout: int) -> Process:
        words = [str(word) for word in command]
        return subprocess.Popen(words, cwd=self.scratch, stdin=subprocess.PIPE, stdout=stdout, text=True)

    @contextmanager
    def hold(self, command: Command) -> Iterator[tuple[Reading, Process]]:
        """Gives a program's first reading and its process, and lets it end only afterwards."""
        with self.start(command, subprocess.PIPE) as process:
            reading = next_reading(process)
            if reading:
                yield reading, process
        if process.returncode or not reading:
            raise Failure(f"{Path(str(command[0])).name} ended with status {process.returncode}")

    def read(self, command: Command) -> Reading:
        with self.hold(command) as (reading, _):
            return reading

    @contextmanager
    def serve(self, command: Command, port: int) -> Iterator[None]:
        with self.start(command, subprocess.DEVNULL) as server:
            try:
                # No time limit: a guest that counts instructions skips ahead whenever it idles.
                while not is_listening(port):
                    if server.poll() is not None:
                        raise Failure(f"a server ended with status {server.returncode}")
                    time.sleep(0.05)
                yield
            finally:
                server.terminate()


def next_reading(process: Process) -> Reading:
    assert process.stdout
    pairs = (pair.split("=") for pair in process.stdout.readline().split())
    return {name: int(value) for name, value in pairs}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    """Makes no connection, which a proxy would pass on."""
    unconnected = f":{port:04X} 00000000:0000 "
    return any(unconnected in Path("/proc/net", table).read_text() for table in ("tcp", "udp"))


def make_png(side: int) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    # Small differences under each of the five filters in turn, as a photograph has.
    noise = random.Random(1).randbytes(3 * side * side)
    noise = noise.translate(bytes((byte.bit_count() - 4) % 256 for byte in range(256)))
    rows = b"".join(bytes([y % 5]) + noise[3 * side * y:3 * side * (y + 1)] for y in range(side))
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, b"IDAT" + zlib.compress(rows), b"IEND")))


def write_inputs(scratch: Path) -> None:
    records = [{"id": i, "name": f"item {i}", "tags": ["new", "a\tb"], "price": i / 8} for i in range(500)]
    (scratch / "document").write_text(json.dumps(records))
    (scratch / "picture").write_bytes(make_png(128))
    (scratch / "www").mkdir()
    (scratch / "www/page.html").write_text("k" * 1024)
    scratch.chmod(0o755)  # nginx's workers are not root
