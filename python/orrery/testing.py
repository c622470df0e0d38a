"""Regression tests in pytest. Installing the package adds the fixture and the option.

    def test_the_kick(orrery_baseline):
        with orrery.World("scene.json") as world:
            world.step(120, commands=[...])
            orrery_baseline(world)

`pytest --orrery-update` writes the baselines. Without it, a run that differs fails, and says where and why.
"""

import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Optional

import numpy as np
import pytest

from ._arguments import FilePath
from ._files import built_file
from .errors import Error
from .world import World

POSE_TICKS = 10  # as in the baselines of `orrery test`


def _run_program(*arguments: object) -> None:
    __tracebackhide__ = True
    result = subprocess.run([built_file("orrery"), *map(str, arguments)], capture_output=True, text=True)
    report = (result.stdout + result.stderr).strip()
    if result.returncode in (1, 3):
        raise AssertionError(report)
    if result.returncode != 0:
        raise Error(report)


def _check_tolerance(world: World, baseline: World, tolerance: float) -> None:
    __tracebackhide__ = True
    if world.tick != baseline.tick:
        raise AssertionError(f"the world is at tick {world.tick}, and its baseline ends at {baseline.tick}")
    for tick in range(baseline.tick + 1):
        expected = baseline.snapshot(tick)
        if expected.tick != tick:
            continue  # another engine's baseline has no more than its poses
        actual = world.snapshot(tick)
        if lone := set(expected.bodies) ^ set(actual.bodies):
            raise AssertionError(f'at tick {tick}, only one of the two runs has "{min(lone)}"')
        names = list(expected.bodies)
        positions = actual.body_positions[[actual.bodies[name].index for name in names]]
        distances = np.linalg.norm(positions - expected.body_positions, axis=1)
        if (distances > tolerance).any():
            raise AssertionError(
                f'at tick {tick}, "{names[distances.argmax()]}" is {distances.max():.3g} m from '
                f"its baseline, past the tolerance of {tolerance:g} m"
            )


def _compare(world: World, path: Path, tolerance: Optional[float], saved: Path) -> None:
    __tracebackhide__ = True
    if not path.exists():
        raise AssertionError(f"there is no baseline {path}: write it with `pytest --orrery-update`")
    with World(path) as baseline:
        if tolerance is not None:
            _check_tolerance(world, baseline, tolerance)
        elif not baseline.status()["exact"]:
            raise AssertionError(
                f"another engine made {path}, so an exact check cannot be judged: give a "
                "tolerance, or look at the run and write it again with `pytest --orrery-update`"
            )
        elif baseline.hashes() != world.hashes():
            world.save(saved)
            _run_program("diff", path, saved, "--run-b", world.run)
            raise AssertionError(
                f"the world is at tick {world.tick}, and its baseline ends at {baseline.tick}"
            )


def check_baseline(
    world: World, path: FilePath, *, tolerance: Optional[float] = None, update: bool = False
) -> None:
    """Raises AssertionError unless every tick so far has the hash of the recording at `path`.

    With a `tolerance`, every body must only stay within so many metres of it, which holds on any engine. With
    `update` it writes the baseline instead, unless that is this very run already.
    """
    __tracebackhide__ = True
    if tolerance is not None and not tolerance >= 0:
        raise Error(f"tolerance: expected a distance in metres, not {tolerance}")
    path = Path(path)
    with tempfile.TemporaryDirectory(prefix="orrery-") as folder:
        saved = Path(folder) / "actual.orrery"
        if not update:
            _compare(world, path, tolerance, saved)
            return
        if path.exists():
            with World(path) as baseline:
                if baseline.status()["exact"] and baseline.hashes() == world.hashes():
                    return
        world.save(saved)
        path.parent.mkdir(parents=True, exist_ok=True)
        _run_program("run", saved, "--run", world.run, "--record", path, "--force", "--poses", POSE_TICKS)


def check_scene(path: FilePath, *, update: bool = False) -> None:
    """`orrery test PATH`: a scene with a `test` key, a recording, or a folder of them."""
    __tracebackhide__ = True
    _run_program("test", Path(path).absolute(), *["--update"] * update)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--orrery-update", action="store_true", help="write Orrery's baselines, and do not compare"
    )


@pytest.fixture
def orrery_baseline(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Checks a world against test_FILE.baseline/TEST.orrery. To check several, give each a `name`."""

    def check(world: World, name: str = "", tolerance: Optional[float] = None) -> None:
        __tracebackhide__ = True
        test = request.node.nodeid.partition("::")[2].replace("::", ".") + (f".{name}" if name else "")
        stem = re.sub(r"[^\w.\[\]-]", lambda odd: f"%{ord(odd[0]):02X}", test)
        check_baseline(
            world,
            request.path.with_suffix(".baseline") / f"{stem}.orrery",
            tolerance=tolerance,
            update=request.config.getoption("--orrery-update"),
        )

    return check
