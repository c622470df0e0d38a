"""Looks at and caps the processes that tests start."""

import os
import resource
import time
from contextlib import suppress
from pathlib import Path

import pytest

# A sanitizer reserves terabytes of addresses, holds freed memory back, and handles some signals itself.
SANITIZED = "ORRERY_SANITIZED" in os.environ
unsanitized = pytest.mark.skipif(SANITIZED, reason="a sanitizer is in the way")


def resident_mebibytes(process):
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 2**20


def count_descriptors(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def descriptor_targets(process):
    targets = []
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # closed meanwhile
            targets.append(os.readlink(link))
    return targets


def take_all_descriptors(process):
    """Leaves it none to open. Returns the limits that it had."""
    taken = set(map(int, os.listdir(f"/proc/{process.pid}/fd")))
    lowest_free = min(set(range(len(taken) + 1)) - taken)
    hard = resource.prlimit(process.pid, resource.RLIMIT_NOFILE)[1]
    return resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (lowest_free, hard))


def cpu_seconds_used(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def comes_to_rest(process):
    """Whether it uses next to no CPU for half a second. For `wait_until`."""
    before = cpu_seconds_used(process)
    time.sleep(0.5)
    return cpu_seconds_used(process) - before < 0.015


def capped(mebibytes, cpu_seconds):
    """Options for `orrery` or `serve`, under which the program dies if it takes more."""

    def set_caps():
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        # Each thread's whole stack counts as data.
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

    environment = {**os.environ, "LP_NUM_THREADS": "2", "ORRERY_CACHE": "off"}
    return {} if SANITIZED else {"preexec_fn": set_caps, "env": environment}


def allow_descriptors(count):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < count:
        pytest.skip(f"needs {count} file descriptors")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count), hard))
