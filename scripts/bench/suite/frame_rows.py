"""Frames as JPEG over HTTP, against the peers' bare frames, which are neither encoded nor sent."""

import math
import re
import urllib.request
from functools import partial
from pathlib import Path

from suite import scenes
from suite.measure import (
    MAIN,
    PROJECT,
    ROUNDS,
    SAMPLES,
    Cost,
    builds,
    cost_to_first_reply,
    full_or_quick,
    median_cost,
    race,
    serve,
)
from suite.report import compare_sizes, judge, judge_speed_up, peer, print_costs, row

FRAMES = full_or_quick(40, 7)


def served_frames(path: Path, shadows: int) -> Cost:
    """Every body moves between frames, in a step that is not timed. The client is Python's usual one."""
    with serve(path, "--paused") as server:

        def fetch() -> None:
            url = f"http://127.0.0.1:{server.port}{MAIN}/frame.jpg?shadows={shadows}"
            with urllib.request.urlopen(url) as reply:
                reply.read()

        fetch()
        costs = []
        for _ in range(FRAMES):
            server.post(f"{MAIN}/step", {})
            costs.append(server.cost_of(fetch))
        return median_cost(costs)


def compare_grid(folder: Path, kind: str, floors: tuple[float, float]) -> None:
    """`floors` are for the speed-ups over MuJoCo, without shadows and with them."""
    path = scenes.write(folder, kind, scenes.grid(1000, kind))
    for shadows, floor in enumerate(floors):
        costs = race(
            {
                "Orrery": partial(served_frames, path, shadows),
                **peer("tuned MuJoCo", "with_mujoco.py", path, FRAMES, shadows),
                **peer("PyBullet", "with_pybullet.py", "draw", path, full_or_quick(5, 1), shadows),
            },
            min(ROUNDS, 3),
        )
        what = kind + (" with shadows" if shadows else "")
        print_costs(costs, "with shadows" if shadows else "a frame")
        judge_speed_up(what, costs, "tuned MuJoCo", floor)
        judge_speed_up(what, costs, "PyBullet", floor=10)


@row("boxes")
def boxes(folder: Path) -> None:
    """A grid of 1,000 boxes at 640 by 480."""
    compare_grid(folder, "boxes", (1, 1.8))


@row("spheres")
def spheres(folder: Path) -> None:
    """A grid of 1,000 spheres at 640 by 480."""
    compare_grid(folder, "spheres", (2, 3.5))


@row("grid-x10")
def large_grid(folder: Path) -> None:
    """Grids of 10,000 beside 1,000, with shadows."""
    count = full_or_quick(1000, 250)
    for kind in ["boxes", "spheres"]:
        small, large = (
            scenes.write(folder, str(size), scenes.grid(size, kind)) for size in [count, 10 * count]
        )
        compare_sizes(
            f"{kind} x10", partial(served_frames, small, 1), partial(served_frames, large, 1), "a frame"
        )


def frames_round(path: Path, program: Path, radius: float, height: float) -> Cost:
    """The eye goes round a model, so that no frame or shadow map can be used twice."""
    with serve(path, "--paused", program=program) as server:
        costs = []
        for angle in (math.tau * step / FRAMES for step in range(FRAMES + 1)):
            eye = f"{radius * math.sin(angle):f},{-radius * math.cos(angle):f},{height + 0.5}"
            costs.append(
                server.cost_of(partial(server.get, f"{MAIN}/frame.jpg?eye={eye}&target=0,0,{height}"))
            )
        return median_cost(costs[1:])


@row("helmet")
def helmet(folder: Path) -> None:
    """Khronos's damaged helmet fills 640 by 480, with its five maps."""
    path = SAMPLES / "gltf" / "DamagedHelmet" / "DamagedHelmet.gltf"
    if not path.exists():
        print(f"  it is left out, since there is no {path}")
        return
    costs = race(
        {name: partial(frames_round, path, program, 3, 1) for name, program in builds().items()},
        min(ROUNDS, 3),
    )
    print_costs(costs, "a frame")
    if "0.2.0" in costs:
        ratio = costs["Orrery"].seconds / costs["0.2.0"].seconds
        judge("helmet, time over that of 0.2.0", ratio, "x", ceiling=3)


def terrain_frames(path: Path) -> Cost:
    """Prints the memory of the terrain's chunks too. The eye stays put, so they are made once."""
    with serve(path, "--paused") as server:
        frames = [partial(server.get, f"{MAIN}/frame.jpg?target={turn},0,0") for turn in range(FRAMES + 1)]
        cost = median_cost([server.cost_of(frame) for frame in frames][1:])
        held = re.findall(
            r'^orrery_memory_bytes{subsystem="(\w+)"} (\S+)', server.get("/metrics").decode(), re.M
        )
        print(f"  {path.stem}:", ", ".join(f"{float(size) / 1e6:.1f} MB in {name}" for name, size in held))
        return cost


@row("splats")
def splats(folder: Path) -> None:
    """A kilometre of hills at 640 by 480, as splats and as triangles."""
    paths = {
        name: scenes.write(folder, name, scenes.hills(name == "splats")) for name in ["splats", "triangles"]
    }
    costs = race({name: partial(terrain_frames, path) for name, path in paths.items()}, min(ROUNDS, 3))
    print_costs(costs, "a frame")
    judge("splats, time over that of triangles", costs["splats"].seconds / costs["triangles"].seconds, "x")


@row("start")
def start(folder: Path) -> None:
    """From starting the demo's server to holding its first frame, with the caches on disk warm."""
    first_frame = partial(cost_to_first_reply, f"{MAIN}/frame.png", PROJECT / "examples" / "demo.json")
    first_frame()
    costs = race({"Orrery": first_frame})
    print_costs(costs, "to a frame")
    judge("start to first frame", costs["Orrery"].seconds, " s", ceiling=0.5)
