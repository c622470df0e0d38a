#!/usr/bin/env python3
"""Times `orrery check` on an OBJ file of a million triangles: the first time, and from the cache."""

import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ORRERY = Path(os.environ.get("ORRERY_BUILD", Path(__file__).resolve().parents[2] / "build")) / "orrery"
QUICK = bool(os.environ.get("ORRERY_BENCH_QUICK"))


def write_torus(path: Path, around: int, across: int) -> None:
    """With normals and texture coordinates, as a modelling program saves it."""
    with path.open("w") as file:
        for i in range(around):
            for j in range(across):
                u, v = 2 * math.pi * i / around, 2 * math.pi * j / across
                x, y, z = math.cos(u) * math.cos(v), math.sin(u) * math.cos(v), math.sin(v)
                file.write(
                    f"v {3 * math.cos(u) + x:.6f} {3 * math.sin(u) + y:.6f} {z:.6f}\n"
                    f"vn {x:.4f} {y:.4f} {z:.4f}\nvt {i / around:.6f} {j / across:.6f}\n"
                )
        for i in range(around):
            for j in range(across):
                quad = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
                a, b, c, d = ("{0}/{0}/{0}".format(1 + p % around * across + q % across) for p, q in quad)
                file.write(f"f {a} {b} {c}\nf {a} {c} {d}\n")


def time_check(mesh: Path, cache: Path) -> tuple[float, int]:
    """Seconds for the whole command, and the triangles that it found."""
    start = time.perf_counter()
    output = subprocess.check_output(
        [ORRERY, "check", "--json", mesh], env={**os.environ, "ORRERY_CACHE": str(cache)}
    )
    return time.perf_counter() - start, json.loads(output)["triangles"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        mesh = Path(folder) / "torus.obj"
        write_torus(mesh, 100 if QUICK else 1000, 500)
        caches = [Path(folder) / f"cache{i}" for i in range(1 if QUICK else 5)]
        first, cached = [], []
        for cache in caches:
            seconds, triangles = time_check(mesh, cache)
            first.append(seconds)
            cached += [time_check(mesh, cache)[0] for _ in range(3)]
        slow, fast = statistics.median(first), statistics.median(cached)
        print(
            f"OBJ of {triangles:,} triangles, {mesh.stat().st_size / 1e6:.0f} MB: "
            f"first load {1000 * slow:.0f} ms, from the cache {1000 * fast:.0f} ms, {slow / fast:.1f}x faster"
        )


if __name__ == "__main__":
    main()
