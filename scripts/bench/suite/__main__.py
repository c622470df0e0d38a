"""Runs the rows that are named, or all, and ends with a summary of their ratios."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

# Importing these lists their rows.
from suite import everyday_rows, frame_rows, physics_rows, python_rows, robot_rows, server_rows  # noqa: F401
from suite.measure import BUILD, PROJECT, QUICK
from suite.report import Row, rows, verdicts


def program_row(source: Path) -> Row:
    """A benchmark that stands alone and prints its own figures."""
    command = (
        [sys.executable, str(source)] if source.suffix == ".py" else [str(BUILD / "bench" / source.stem)]
    )

    def run_program(folder: Path) -> None:
        subprocess.run(command, check=True, cwd=PROJECT)

    run_program.__doc__ = str(source.relative_to(PROJECT))
    return run_program


def describe_machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{models[0] if models else os.uname().machine}, {cores} cores, load {os.getloadavg()[0]:.1f}"


def run_row(name: str) -> bool:
    print(f"\n{name}: {rows[name].__doc__}", flush=True)
    try:
        with tempfile.TemporaryDirectory(prefix="orrery-bench-") as folder:
            rows[name](Path(folder))
    except (OSError, RuntimeError, subprocess.CalledProcessError):
        traceback.print_exc()
        return False
    return True


def main() -> int:
    for source in sorted(Path(__file__).resolve().parents[1].iterdir()):
        if source.suffix in (".py", ".c", ".cpp"):
            rows[source.name if source.stem in rows else source.stem] = program_row(source)
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="ROW", help=", ".join(rows))
    names = parser.parse_args().names or list(rows)
    if unknown := [name for name in names if name not in rows]:
        parser.error(f"there is no row {unknown[0]}; the rows are {', '.join(rows)}")

    print(f"{describe_machine()}. Times are medians of wall time.")
    print("A ratio against a peer is Orrery's speed-up. A growth of 10 is in step with the job.")
    print("A figure below its floor or above its ceiling points to a regression, or to a busy machine.")
    failed = [name for name in names if not run_row(name)]
    print("\nSummary" + (" of a quick run, whose figures mean little" if QUICK else ""))
    for line in verdicts + [f"{name} FAILED to run" for name in failed]:
        print(f"  {line}")
    return 1 if failed else 0


sys.exit(main())
