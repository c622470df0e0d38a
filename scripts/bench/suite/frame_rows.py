"""Frames as JPEG over HTTP, against the peers' bare frames, which are neither encoded nor sent."""

from functools import partial
from pathlib import Path

from suite import scenes
from suite.measure import (
    MAIN,
    PROJECT,
    ROUNDS,
    Cost,
    cost_to_first_reply,
    full_or_quick,
    median_cost,
    race,
    serve,
)
from suite.report import compare_sizes, judge, judge_speed_up, peer, print_costs, row

FRAMES = full_or_quick(40, 7)


def served_frames(path: Path, shadows: int) -> Cost:
    """Every body moves between frames, in a step that is not timed."""
    with serve(path, "--paused") as server:
        fetch = partial(server.get, f"{MAIN}/frame.jpg?shadows={shadows}")
        fetch()
        costs = []
        for _ in range(FRAMES):
            server.post(f"{MAIN}/step", {})
            costs.append(server.cost_of(fetch))
        return median_cost(costs)


def compare_grid(folder: Path, kind: str, targets: list[tuple[float, float]]) -> None:
    """`targets` are the must and the aim against MuJoCo, without shadows and with them."""
    path = scenes.write(folder, kind, scenes.grid(1000, kind))
    for shadows, (must, aim) in enumerate(targets):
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
        judge_speed_up(what, costs, "tuned MuJoCo", must, aim)
        judge_speed_up(what, costs, "PyBullet", must=10, aim=25)


@row("boxes")
def boxes(folder: Path) -> None:
    """A grid of 1,000 boxes at 640 by 480."""
    compare_grid(folder, "boxes", [(1, 1.5), (1.8, 2.5)])


@row("spheres")
def spheres(folder: Path) -> None:
    """A grid of 1,000 spheres at 640 by 480."""
    compare_grid(folder, "spheres", [(2, 3), (3.5, 5)])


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


@row("start")
def start(folder: Path) -> None:
    """From starting the demo's server to holding its first frame, with the caches on disk warm."""
    first_frame = partial(cost_to_first_reply, f"{MAIN}/frame.png", PROJECT / "examples" / "demo.json")
    first_frame()
    costs = race({"Orrery": first_frame})
    print_costs(costs, "to a frame")
    judge("start to first frame", costs["Orrery"].seconds, " s", must=0.5, less_is_better=True)
