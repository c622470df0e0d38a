"""Runs and times programs and servers. Other benchmarks may use this too."""

import ctypes
import json
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

PROJECT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("ORRERY_BUILD", PROJECT / "build"))
ORRERY = BUILD / "orrery"
RELEASE = Path(os.environ.get("ORRERY_RELEASE", BUILD / "release" / "build" / "orrery"))
SAMPLES = Path(os.environ.get("ORRERY_SAMPLES", PROJECT.parent / "shared" / "samples"))
QUICK = os.environ.get("ORRERY_BENCH_QUICK", "") not in ("", "0")
MAIN = "/api/worlds/main"

Value = TypeVar("Value")


def full_or_quick(full: Value, quick: Value) -> Value:
    return quick if QUICK else full


ROUNDS = int(os.environ.get("ORRERY_BENCH_ROUNDS") or full_or_quick(5, 1))


def builds() -> dict[str, Path]:
    if RELEASE.exists():
        return {"Orrery": ORRERY, "0.2.0": RELEASE}
    print(f"  0.2.0 is left out, since there is no {RELEASE}")
    return {"Orrery": ORRERY}


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float  # of all of the measured program's threads
    peak_megabytes: float
    output: str = ""

    def per(self, count: int) -> "Cost":
        return Cost(self.seconds / count, self.cpu_seconds / count, self.peak_megabytes)


def median_cost(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        max(cost.peak_megabytes for cost in costs),
    )


def run(*command: object, input_text: str = "") -> Cost:
    """GNU time gives the peak, since a direct child's would include this process's own memory."""
    words = list(map(str, command))
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "--format", "\n%U %S %M", *words], input=input_text, capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed: {done.stderr[-2000:]}")
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return Cost(seconds, user + system, kilobytes / 1024, done.stdout)


def run_self_timed(*command: object, input_text: str = "") -> Cost:
    """For a program whose output ends with its own measurement: wall seconds, then CPU seconds."""
    cost = run(*command, input_text=input_text)
    seconds, cpu_seconds = map(float, cost.output.split()[-2:])
    return Cost(seconds, cpu_seconds, cost.peak_megabytes)


def median_of(work: Callable[[], object], count: int) -> float:
    """The median seconds of so many calls."""
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def race(entrants: dict[str, Callable[[], Cost]], rounds: int = ROUNDS) -> dict[str, Cost]:
    """Median costs. The entrants take turns, so that a machine's moods fall on them all alike."""
    costs: dict[str, list[Cost]] = {name: [] for name in entrants}
    for _ in range(rounds):
        for name, entrant in entrants.items():
            costs[name].append(entrant())
    return {name: median_cost(own) for name, own in costs.items()}


def twice_at_once(entrant: Callable[[], Cost]) -> Cost:
    """Beside its cost alone, this shows what the machine's two cores can give."""
    with ThreadPoolExecutor(2) as threads:
        return median_cost(list(threads.map(lambda _: entrant(), range(2))))


class Client:
    """One kept-alive connection on loopback, with as little of the client's own time as Python allows."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    @staticmethod
    def encode(path: str, body: object = None) -> bytes:
        if body is None:
            return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        text = json.dumps(body)
        return (
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(text)}\r\n\r\n{text}"
        ).encode()

    def receive(self) -> bytes:
        data = self.socket.recv(1 << 18)
        if not data:
            raise RuntimeError("the server closed the connection")
        return data

    def send(self, request: bytes) -> bytes:
        self.socket.sendall(request)
        data = bytearray(self.receive())
        while (body_start := data.find(b"\r\n\r\n") + 4) < 4:
            data += self.receive()
        length = int(data[:body_start].partition(b"Content-Length:")[2].split()[0])
        while len(data) < body_start + length:
            data += self.receive()
        if not data.startswith(b"HTTP/1.1 2"):
            raise RuntimeError(data[:2000].decode(errors="replace"))
        return bytes(data[body_start:])

    def get(self, path: str) -> bytes:
        return self.send(self.encode(path))

    def post(self, path: str, body: object) -> Any:
        return json.loads(self.send(self.encode(path, body)))


class Server(Client):
    """A running `orrery serve`, and a connection to it."""

    def __init__(self, pid: int, port: int) -> None:
        super().__init__(port)
        self.pid, self.port = pid, port

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024

    def cpu_seconds(self) -> float:
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def cost_of(self, work: Callable[[], object]) -> Cost:
        cpu_start, start = self.cpu_seconds(), time.perf_counter()
        work()
        return Cost(time.perf_counter() - start, self.cpu_seconds() - cpu_start, self.peak_megabytes())

    def metric(self, name: str) -> float:
        """The sum over its labels; 0 until it first changes."""
        return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", self.get("/metrics").decode(), re.M)))


@contextmanager
def serve(*arguments: object, program: Path = ORRERY) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        ready_file = Path(folder) / "ready.json"
        command = [program, "serve", *arguments, "--quiet", "--port", "0", "--ready-file", ready_file]
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
            try:
                while not ready_file.exists():
                    if process.poll() is not None:
                        raise RuntimeError(f"the server ended with status {process.returncode}")
                    time.sleep(0.002)
                server = Server(process.pid, int(json.loads(ready_file.read_text())["url"].rsplit(":", 1)[1]))
                with server.socket:
                    yield server
            finally:
                process.terminate()


def cost_to_first_reply(path: str, *arguments: object) -> Cost:
    """From starting a server to holding its answer."""
    start = time.perf_counter()
    with serve(*arguments) as server:
        server.get(path)
        return Cost(time.perf_counter() - start, server.cpu_seconds(), server.peak_megabytes())
