"""Work from Python: a WorldBatch beside MuJoCo, on the same MJCF files, and rays beside PyBullet."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from suite import everyday_scenes, scenes
from suite.measure import PROJECT, Cost, full_or_quick, race, run, run_self_timed
from suite.report import judge, judge_speed_up, peer, print_costs, row

SCRIPTS = Path(__file__).parents[1] / "peers"


def model(name: str) -> Path:
    return PROJECT / "examples" / "robots" / f"{name}.xml"


def python(script: str) -> list[object]:
    path = os.pathsep.join([str(PROJECT / "python"), str(SCRIPTS)])
    return ["env", f"PYTHONPATH={path}", sys.executable, SCRIPTS / script]


def entrant(*arguments: object) -> Callable[[], Cost]:
    return lambda: run_self_timed(*python("batches.py"), "Orrery", *arguments)


def race_mujoco(unit: str, *arguments: object, **others: Callable[[], Cost]) -> dict[str, Cost]:
    costs = race(
        {"Orrery": entrant(*arguments), **others, **peer("MuJoCo", "batches.py", "MuJoCo", *arguments)}
    )
    print_costs(costs, unit)
    return costs


def race_steps(name: str) -> None:
    work = "step", model(name), full_or_quick(3, 1)
    costs = race_mujoco("an action", *work, **{"Orrery, two threads": entrant(*work, 2)})
    judge_speed_up(f"64 of the {name} on one thread", costs, "MuJoCo", floor=1)
    judge(
        f"64 of the {name}, two threads against one",
        costs["Orrery"].seconds / costs["Orrery, two threads"].seconds,
        "x",
        floor=1.8,
    )


@row("batch-ant")
def batch_ant(folder: Path) -> None:
    """64 ants under random controls, five ticks an action, with their state and sensors read."""
    race_steps("ant")


@row("batch-humanoid")
def batch_humanoid(folder: Path) -> None:
    """The same for 64 humanoids."""
    race_steps("humanoid")


@row("batch-reset")
def batch_reset(folder: Path) -> None:
    """The reset of each of 64 used ants in turn, beside mj_resetData and mj_forward."""
    judge_speed_up(
        "A reset", race_mujoco("a reset", "reset", model("ant"), full_or_quick(10, 2)), "MuJoCo", floor=0.5
    )


@row("batch-images")
def batch_images(folder: Path) -> None:
    """84 by 84 colour and depth from each of 64 ants, with shadows."""
    costs = race_mujoco("for all 64", "draw", model("ant"), full_or_quick(5, 1))
    judge_speed_up("Small images", costs, "MuJoCo", floor=3)


@row("rays")
def rays(folder: Path) -> None:
    """10,000 rays from Python into the scene of `terrain`, beside PyBullet's rayTestBatch."""
    work = scenes.write(folder, "terrain", everyday_scenes.terrain(folder)), full_or_quick(10, 2)
    costs = race(
        {
            "Orrery": lambda: run_self_timed(*python("rays.py"), "Orrery", *work),
            **peer("PyBullet", "rays.py", "PyBullet", *work),
        }
    )
    print_costs(costs, "for all")
    judge_speed_up("Rays on one thread", costs, "PyBullet", floor=1)


@row("batch-memory")
def batch_memory(folder: Path) -> None:
    """A process that has 1,000 ants, and its growth over a million resets."""
    size, growth = map(float, run(*python("batch_memory.py"), full_or_quick(10**6, 10**4)).output.split())
    judge("1,000 ants, with Python and numpy", size, " MB", ceiling=200)
    judge("1,000 ants, growth over the resets", growth, " MB", ceiling=2)
