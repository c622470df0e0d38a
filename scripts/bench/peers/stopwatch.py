"""Times the peers' work."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.laps: list[tuple[float, float]] = []

    @contextmanager
    def lap(self, pieces: int = 1) -> Iterator[None]:
        """Times so many pieces of work."""
        start, cpu_start = time.perf_counter(), time.process_time()
        yield
        self.laps.append(((time.perf_counter() - start) / pieces, (time.process_time() - cpu_start) / pieces))

    def print_medians(self) -> None:
        """Wall seconds, then CPU seconds, for one piece."""
        print("\n", *map(statistics.median, zip(*self.laps)))
