"""Stepping at default settings, against release 0.2.0 and stock Bullet."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from suite import everyday_scenes, quality, scenes, stock_bullet
from suite.measure import BUILD, ORRERY, ROUNDS, Cost, builds, full_or_quick, race, run, twice_at_once
from suite.report import judge, print_costs, rows

# GNU time counts in hundredths of a second, which a quick run may not reach.
CLOCK_STEP = 0.01
# As thread_gain.c names them.
CPU_KINDS = {
    "near": "equal cores that share a cache",
    "far": "equal cores that share none",
    "unequal": "other CPUs",
}


def stepping_cost(program: Path, scene_path: Path, ticks: int, threads: int) -> Cost:
    """A run that hashes and does not record, less the time that loading takes."""
    loading, whole = (
        run(program, "run", scene_path, "--ticks", count, "--threads", threads) for count in (0, ticks)
    )
    seconds = max(whole.seconds - loading.seconds, CLOCK_STEP)
    cpu_seconds = max(whole.cpu_seconds - loading.cpu_seconds, CLOCK_STEP)
    return Cost(seconds, cpu_seconds, whole.peak_megabytes).per(ticks)


def print_thread_gain(scene_path: Path, ticks: int) -> None:
    """Two threads against one in a single program, by what the two CPUs were at the time."""
    driver = BUILD / "bench" / "drivers" / "thread_gain"
    outputs = [run(driver, scene_path, ticks).output for _ in range(ROUNDS)]
    turns = [line.split() for output in outputs for line in output.splitlines()]
    for kind, cpus in CPU_KINDS.items():
        chosen = [(float(one), float(two)) for one, two, found in turns if found == kind]
        if chosen:
            gain = sum(one for one, _ in chosen) / sum(two for _, two in chosen)
            print(f"  two threads on {cpus}: {gain:.2f}x, in {len(chosen)} of {len(turns)} turns")


def judge_costs(name: str, costs: dict[str, Cost], floor: float) -> None:
    one, two = costs["Orrery"], costs["Orrery, two threads"]
    if "0.2.0" in costs:
        judge(f"{name}, CPU time against 0.2.0", costs["0.2.0"].cpu_seconds / one.cpu_seconds, "x", floor)
    judge(f"{name}, CPU time against stock Bullet", costs["stock Bullet"].cpu_seconds / one.cpu_seconds, "x")
    judge(f"{name}, two threads against one", one.seconds / two.seconds, "x", floor=1.6)
    judge(f"{name}, two separate runs against one", 2 * one.seconds / costs["two runs at once"].seconds, "x")
    judge(f"{name}, memory", max(one.peak_megabytes, two.peak_megabytes), " MB", ceiling=60)


def add_row(make_scene: Callable[[Path], scenes.Scene], full_ticks: int, floor: float) -> None:
    name, ticks = make_scene.__name__, full_or_quick(full_ticks, full_ticks // 5)

    def measure(folder: Path) -> None:
        scene, programs = make_scene(folder), builds()
        path = scenes.write(folder, name, scene)
        entrants: dict[str, Callable[[], Cost]] = {}
        for build, program in programs.items():
            entrants[build] = partial(stepping_cost, program, path, ticks, 1)
        entrants["Orrery, two threads"] = partial(stepping_cost, ORRERY, path, ticks, 2)
        entrants["two runs at once"] = partial(twice_at_once, entrants["Orrery"])
        costs = race({**entrants, "stock Bullet": partial(stock_bullet.tick_cost, scene, 0, ticks)})
        print_costs(costs, "a tick")
        print_thread_gain(path, ticks)

        tracks = {build: quality.orrery_poses(program, path, ticks) for build, program in programs.items()}
        tracks["stock Bullet"] = quality.stock_bullet_poses(scene, ticks, folder)
        for engine, poses in tracks.items():
            print(f"  {engine:<24} {quality.describe(scene, poses)}")
        judge_costs(name, costs, floor)

    measure.__doc__ = make_scene.__doc__
    rows[name] = measure


# The speed-ups over 0.2.0 that equal the slower of Box3D and Jolt.
add_row(everyday_scenes.pile, 600, floor=1.6)
add_row(everyday_scenes.pyramid, 200, floor=1.4)
add_row(everyday_scenes.hulls, 300, floor=3.2)
add_row(everyday_scenes.terrain, 300, floor=5.9)
add_row(everyday_scenes.ragdolls, 300, floor=6.7)
add_row(everyday_scenes.net, 100, floor=30)
