"""The table of rows, and what they print."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Optional

from suite.measure import BUILD, QUICK, ROUNDS, Cost, race, run_self_timed

PEER_PYTHON = Path(os.environ.get("ORRERY_PEERS", BUILD / "peers")) / "bin" / "python"

# A row gets an empty folder of its own.
Row = Callable[[Path], None]
rows: dict[str, Row] = {}
verdicts: list[str] = []


def row(name: str) -> Callable[[Row], Row]:
    """Lists a function under this name. The first line of its docstring is its title."""

    def add(function: Row) -> Row:
        rows[name] = function
        return function

    return add


def peer(name: str, script: str, *arguments: object) -> dict[str, Callable[[], Cost]]:
    """An entrant for a race, or none if the peers are not installed."""
    if not PEER_PYTHON.exists():
        print(f"  {name} is not installed")
        return {}
    path = Path(__file__).parents[1] / "peers" / script
    return {name: lambda: run_self_timed(PEER_PYTHON, path, *arguments)}


def print_costs(costs: dict[str, Cost], unit: str) -> None:
    for name, cost in costs.items():
        times = f"{cost.seconds * 1000:>10.3f} ms {unit:<13} {cost.cpu_seconds * 1000:>10.3f} ms of CPU"
        print(f"  {name:<24} {times} {cost.peak_megabytes:>6.0f} MB at peak")


def judge(
    what: str, value: float, unit: str, floor: Optional[float] = None, ceiling: Optional[float] = None
) -> None:
    """Prints a figure beside any bound that would show a regression, and keeps the line for the summary."""
    line = f"{what:<58} {value:>8.2f}{unit:<3}"
    if floor is not None and not QUICK:
        line += f"  {'BELOW its floor of' if value < floor else 'floor'} {floor:g}{unit}"
    if ceiling is not None and not QUICK:
        line += f"  {'ABOVE its ceiling of' if value > ceiling else 'ceiling'} {ceiling:g}{unit}"
    print(f"  {line}")
    verdicts.append(line)


def judge_speed_up(what: str, costs: dict[str, Cost], rival: str, floor: Optional[float] = None) -> None:
    if rival in costs:
        judge(f"{what}, against {rival}", costs[rival].seconds / costs["Orrery"].seconds, "x", floor)


def compare_sizes(what: str, small: Callable[[], Cost], large: Callable[[], Cost], unit: str) -> None:
    """Races a job against one of ten times its size."""
    costs = race({"Orrery, a tenth": small, "Orrery": large}, min(ROUNDS, 3))
    print_costs(costs, unit)
    judge(f"{what}, growth in time", costs["Orrery"].seconds / costs["Orrery, a tenth"].seconds, "x")
