# SPDX-License-Identifier: GPL-2.0-only
"""The contestants that serve HTTPS."""

import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import machine
from bench import Bench, Command, Failure, Reading, free_port
from entries import Entry, Program, Trial, kgmp_run, nginx

LARGE_FILE = "large"
LARGE_SIZE = 4 << 20
CERTIFICATE, KEY = "certificate.pem", "key.pem"
NGINX_TLS = f"ssl_certificate {CERTIFICATE}; ssl_certificate_key {KEY};"
NGINX_KERNEL_TLS = f"ssl_conf_command Options KTLS; location = /{LARGE_FILE} {{ sendfile on; }}"


def httpd(bench: Bench, port: int) -> Command:
    image = bench.build / "examples/httpd.kgmp"
    return [*kgmp_run(bench, image), "--certificate", CERTIFICATE, "--key", KEY, f"127.0.0.1:{port}", "www"]


def nginx_with_openssl(bench: Bench, port: int) -> Command:
    return nginx(bench, port, NGINX_TLS)


def nginx_with_kernel_tls(bench: Bench, port: int) -> Command:
    return nginx(bench, port, f"{NGINX_TLS} {NGINX_KERNEL_TLS}")


def prepare(bench: Bench) -> None:
    if (bench.scratch / CERTIFICATE).exists():
        return
    machine.load_kernel_tls(bench)
    (bench.scratch / "www" / LARGE_FILE).write_bytes(random.Random(1).randbytes(LARGE_SIZE))
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=localhost", "-keyout", KEY, "-out", CERTIFICATE],
                   cwd=bench.scratch, capture_output=True, check=True)


def fetched(server: Program, file: str, in_kernel: bool) -> Entry:
    """A server that cannot have the kernel's TLS silently does without, so each trial checks who encrypted."""
    def trial(bench: Bench, port: int, n: int) -> Reading:
        before = machine.count_kernel_tls_senders()
        reading = bench.read([bench.path("programs/https"), port, n, file])
        if (machine.count_kernel_tls_senders() > before) != in_kernel:
            raise Failure(f"{server.__name__} did {'not ' if in_kernel else ''}use the kernel's TLS")
        return reading

    @contextmanager
    def entry(bench: Bench) -> Iterator[Trial]:
        prepare(bench)
        port = free_port()
        with bench.serve(server(bench, port), port):
            yield lambda n: trial(bench, port, n)

    return entry
