"""Stepping at one substep, against stock Bullet. Only Orrery hashes and records every tick."""

import json
from functools import partial
from pathlib import Path

from suite import scenes, stock_bullet
from suite.measure import MAIN, ORRERY, Client, Cost, full_or_quick, race, run, serve
from suite.report import compare_sizes, judge, judge_speed_up, peer, print_costs, row

# By then the field's resting boxes are asleep in both engines.
SETTLING_TICKS = 180


def whole_run(path: Path, ticks: int, *options: object) -> Cost:
    """From the program's start to its end, with loading and the closing of the recording."""
    cost = run(
        ORRERY, "run", path, "--ticks", ticks, "--record", path.with_suffix(".orrery"), "--force", *options
    )
    return cost.per(ticks)


def step_and_flush(client: Client, ticks: int) -> None:
    client.post(f"{MAIN}/step", {"ticks": ticks})
    client.post(f"{MAIN}/flush", {})


def settled_run(path: Path, ticks: int) -> Cost:
    """One long step, in a server whose world has settled."""
    with serve(path, "--paused", "--record", path.with_suffix(".orrery"), "--force") as server:
        step_and_flush(server, SETTLING_TICKS)
        return server.cost_of(partial(step_and_flush, server, ticks)).per(ticks)


@row("pile-one-substep")
def pile(folder: Path) -> None:
    """1,000 boxes fall into a heap, at one substep a tick as in stock Bullet."""
    scene, ticks = scenes.pile(1000), full_or_quick(600, 100)
    path = scenes.write(folder, "pile", scene)
    costs = race(
        {
            "Orrery": partial(whole_run, path, ticks),
            "Orrery, one thread": partial(whole_run, path, ticks, "--threads", 1),
            "stock Bullet": partial(stock_bullet.tick_cost, scene, 0, ticks),
            **peer("PyBullet", "with_pybullet.py", "step", path, ticks),
        }
    )
    print_costs(costs, "a tick")
    judge_speed_up("pile at one substep", costs, "stock Bullet", floor=1)
    judge_speed_up("pile at one substep", costs, "PyBullet")
    judge("pile at one substep, memory", costs["Orrery"].peak_megabytes, " MB", ceiling=60)


@row("field")
def field(folder: Path) -> None:
    """10,000 resting boxes with 100 awake, once the rest have gone to sleep."""
    count, ticks = full_or_quick((10_000, 1200), (2000, 120))
    scene = scenes.field(count)
    costs = race(
        {
            "Orrery": partial(settled_run, scenes.write(folder, "field", scene), ticks),
            "Orrery, the 100 alone": partial(
                settled_run, scenes.write(folder, "awake", scenes.field(100)), ticks
            ),
            "stock Bullet": partial(stock_bullet.tick_cost, scene, SETTLING_TICKS, ticks),
        }
    )
    print_costs(costs, "a tick")
    judge_speed_up("field", costs, "stock Bullet", floor=5)
    judge(
        "field, cost against its awake bodies alone",
        costs["Orrery"].seconds / costs["Orrery, the 100 alone"].seconds,
        "x",
    )


def last_contacts(scene: Path) -> int:
    """In the recording that `whole_run` left."""
    with serve(scene.with_suffix(".orrery")) as server:
        last_tick = json.loads(server.get(f"{MAIN}/runs"))["runs"][0]["ticks"]
        return len(json.loads(server.get(f"{MAIN}/contacts?tick={last_tick}"))["contacts"])


@row("pile-x10")
def large_pile(folder: Path) -> None:
    """10,000 piled boxes beside 1,000."""
    count, ticks = full_or_quick((1000, 600), (250, 60))
    large = scenes.pile(10 * count)
    paths = scenes.write(folder, "small", scenes.pile(count)), scenes.write(folder, "large", large)
    costs = race(
        {
            "Orrery, a tenth": partial(whole_run, paths[0], ticks),
            "Orrery": partial(whole_run, paths[1], ticks),
            "stock Bullet, a tenth": partial(stock_bullet.tick_cost, scenes.pile(count), 0, ticks),
            "stock Bullet": partial(stock_bullet.tick_cost, large, 0, ticks),
        },
        rounds=1,
    )
    print_costs(costs, "a tick")
    judge_speed_up("pile x10", costs, "stock Bullet")
    for name in ["Orrery", "stock Bullet"]:
        growth = costs[name].seconds / costs[f"{name}, a tenth"].seconds
        judge(f"pile x10, growth in time of {name}", growth, "x")
    judge("pile x10, growth in contact points", last_contacts(paths[1]) / last_contacts(paths[0]), "x")


@row("field-x10")
def large_field(folder: Path) -> None:
    """100,000 resting boxes beside 10,000, each with 100 awake."""
    count, ticks = full_or_quick((10_000, 1200), (500, 120))
    small, large = (scenes.write(folder, str(size), scenes.field(size)) for size in [count, 10 * count])
    compare_sizes(
        "field x10, loading", partial(whole_run, small, 1), partial(whole_run, large, 1), "to tick 1"
    )
    compare_sizes(
        "field x10, settled", partial(settled_run, small, ticks), partial(settled_run, large, ticks), "a tick"
    )
