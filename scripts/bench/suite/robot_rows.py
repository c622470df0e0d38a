"""Robots' steps, against MuJoCo, and how their cost grows with the joints."""

import array
import random
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from suite import scenes
from suite.measure import BUILD, ORRERY, SAMPLES, Cost, full_or_quick, race, run, run_self_timed
from suite.report import judge, peer, row

ACTIONS, STEPS_AN_ACTION, MOST_ACTUATORS = 200, 5, 32


def print_steps(costs: dict[str, Cost]) -> None:
    for name, cost in costs.items():
        print(f"  {name:<24} {cost.cpu_seconds * 1e6:>10.1f} us of CPU a step")


def race_model(name: str, folder: Path, sample: str, episodes: int) -> None:
    """A model that asks for RK4 runs as it is, and again with Euler. MuJoCo always has Euler."""
    source = SAMPLES / "mjcf" / sample
    if not source.exists():
        print(f"  ORRERY_SAMPLES names no folder with mjcf/{sample}, so this is left out")
        return
    episodes = full_or_quick(episodes, 1)
    generator = random.Random(1)
    shares = folder / "shares"
    count = episodes * ACTIONS * MOST_ACTUATORS
    shares.write_bytes(array.array("f", (generator.random() for _ in range(count))).tobytes())
    work = (shares, episodes, ACTIONS, STEPS_AN_ACTION)

    models = {"Orrery": source}
    if 'integrator="RK4"' in source.read_text():
        euler = Path(shutil.copytree(source.parent, folder / "euler")) / "euler.xml"
        euler.write_text(source.read_text().replace('integrator="RK4"', 'integrator="Euler"'))
        models = {"Orrery with RK4": source, "Orrery with Euler": euler}
    driver = BUILD / "bench" / "drivers" / "robot_steps"
    costs = race(
        {
            **{entrant: partial(run_self_timed, driver, model, *work) for entrant, model in models.items()},
            **peer("MuJoCo with Euler", "mujoco_steps.py", source, *work),
        }
    )
    print_steps(costs)
    for entrant in models if "MuJoCo with Euler" in costs else []:
        ratio = costs["MuJoCo with Euler"].cpu_seconds / costs[entrant].cpu_seconds
        judge(f"{name}, CPU time of {entrant} against MuJoCo", ratio, "x", floor=1)


@row("ant")
def ant(folder: Path) -> None:
    """Gymnasium's ant under random controls, hashed."""
    race_model("ant", folder, "gymnasium/ant.xml", 20)


@row("humanoid")
def humanoid(folder: Path) -> None:
    """Gymnasium's humanoid under random controls, hashed."""
    race_model("humanoid", folder, "gymnasium/humanoid.xml", 10)


@row("hand")
def hand(folder: Path) -> None:
    """The Shadow hand and its object under random controls, hashed."""
    race_model("hand", folder, "shadow_hand/scene_right.xml", 5)


def chain_urdf(joints: int, effort: float) -> str:
    inertial = (
        '<inertial><origin xyz="0.05 0 0"/><mass value="0.1"/>'
        '<inertia ixx="1e-4" iyy="1e-4" izz="1e-4" ixy="0" ixz="0" iyz="0"/></inertial>'
    )
    links = "".join(
        f'<link name="l{i + 1}">{inertial}</link><joint name="j{i}" type="revolute">'
        f'<parent link="l{i}"/><child link="l{i + 1}"/><origin xyz="0.1 0 0"/>'
        f'<axis xyz="0 {1 - i % 2} {i % 2}"/><dynamics damping="0.1"/>'
        f'<limit lower="-1" upper="1" effort="{effort}" velocity="10"/></joint>'
        for i in range(joints)
    )
    return f'<robot name="chain"><link name="l0"/>{links}</robot>'


def chain_tick(path: Path, ticks: int) -> Cost:
    """Without the time of loading."""
    whole, start = (run(ORRERY, "run", path, "--ticks", count, "--threads", 1) for count in [ticks, 0])
    cost = Cost(whole.seconds - start.seconds, whole.cpu_seconds - start.cpu_seconds, whole.peak_megabytes)
    return cost.per(ticks)


@row("chain-x10")
def chains(folder: Path) -> None:
    """A chain of 300 joints beside one of 30: swinging, with a servo on each joint, and with weak servos."""
    for work, strength in [("swinging", 0), ("driven", 100), ("overloaded", 0.5)]:
        entrants: dict[str, Callable[[], Cost]] = {}
        for joints in [30, 300]:
            moment_of_weight = 0.05 * joints**2
            (folder / f"{joints}.urdf").write_text(chain_urdf(joints, strength * moment_of_weight))
            bend = 0.3 / joints
            motors = [{"tick": 0, "op": "motor", "joint": f"c/j{i}", "position": bend} for i in range(joints)]
            scene = {
                "sleep": False,
                "robots": [{"name": "c", "file": f"{joints}.urdf", "fixed": True}],
                "commands": motors if strength else [],
            }
            path = scenes.write(folder, f"{work}{joints}", scene)
            ticks = full_or_quick(90_000, 30_000) // joints
            entrants[f"{joints} joints, {work}"] = partial(chain_tick, path, ticks)
        costs = race(entrants)
        print_steps(costs)
        small, large = costs.values()
        judge(f"chain x10, {work}, growth in CPU time", large.cpu_seconds / max(small.cpu_seconds, 1e-9), "x")
