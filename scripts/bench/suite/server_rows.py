"""The server under load, the test runner, long recordings and large folders."""

import json
import math
import os
import random
import selectors
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from suite import scenes
from suite.measure import (
    BUILD,
    MAIN,
    ORRERY,
    PROJECT,
    ROUNDS,
    SAMPLES,
    Client,
    Cost,
    Server,
    cost_to_first_reply,
    full_or_quick,
    median_cost,
    race,
    run,
    serve,
    twice_at_once,
)
from suite.report import compare_sizes, judge, judge_speed_up, peer, print_costs, row

ROUND_TRIPS = full_or_quick(5000, 300)
STEP = Client.encode(f"{MAIN}/step", {"observe": ["joints"]})


def round_trip(server: Server, requests: list[bytes]) -> Cost:
    return server.cost_of(lambda: [server.send(request) for request in requests]).per(len(requests))


def joint_names(server: Server) -> list[str]:
    joints = json.loads(server.get(f"{MAIN}/state"))["joints"][:7]  # any others are fixed
    return [joint["name"] for joint in joints]


def motors(joints: list[str], position: float) -> list[dict[str, object]]:
    return [{"op": "motor", "joint": joint, "position": position} for joint in joints]


def lock_step(path: Path) -> Cost:
    """The targets are set once, so the arm stands still for most of the ticks."""
    with serve(path, "--paused") as server:
        server.post(f"{MAIN}/commands", {"commands": motors(joint_names(server), 0.5)})
        return round_trip(server, [STEP] * ROUND_TRIPS)


def steered_lock_step(path: Path) -> Cost:
    """As from a controller, each step brings a new target for every joint."""
    with serve(path, "--paused") as server:
        joints = joint_names(server)
        targets = (0.5 * math.sin(tick / 40) for tick in range(ROUND_TRIPS))
        steps = ({"commands": motors(joints, target), "observe": ["joints"]} for target in targets)
        return round_trip(server, [Client.encode(f"{MAIN}/step", step) for step in steps])


def echo() -> Cost:
    with subprocess.Popen(
        BUILD / "bench" / "peers" / "echo_server", stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        server = Server(process.pid, int(process.stdout.readline()))
        with server.socket:
            return round_trip(server, [STEP] * ROUND_TRIPS)


@row("arm")
def arm(folder: Path) -> None:
    """A seven-joint arm at 240 Hz: one HTTP step a tick, observing its joints."""
    urdf = SAMPLES / "robots" / "kuka_iiwa" / "model.urdf"
    if not urdf.exists():
        urdf = PROJECT / "examples" / "arm" / "arm.urdf"
        print("  ORRERY_SAMPLES names no folder with the KUKA arm, so this is the example's")
    scene = {
        "rate": 240,
        "substeps": 1,
        "sleep": False,
        "robots": [{"name": "arm", "file": str(urdf), "fixed": True}],
    }
    path = scenes.write(folder, "arm", scene)
    entrants: dict[str, Callable[[], Cost]] = {
        "Orrery": partial(lock_step, path),
        "Orrery, steered": partial(steered_lock_step, path),
        "a bare echo": echo,
        **peer("PyBullet with no socket", "with_pybullet.py", "arm", urdf, ROUND_TRIPS),
    }
    # PyBullet's packages come without its TCP server.
    if port := os.environ.get("ORRERY_PYBULLET_PORT"):
        entrants |= peer("PyBullet over TCP", "with_pybullet.py", "arm", urdf, ROUND_TRIPS // 10, port)
    costs = race(entrants, 3 * ROUNDS)
    print_costs(costs, "a round trip")
    judge("arm, round trips a second", 1 / costs["Orrery"].seconds, "")
    judge("arm, the same with seven commands in each", 1 / costs["Orrery, steered"].seconds, "")
    judge_speed_up("arm", costs, "a bare echo", floor=0.5)
    judge_speed_up("arm", costs, "PyBullet with no socket")
    judge_speed_up("arm", costs, "PyBullet over TCP")


@row("tests")
def tests(folder: Path) -> None:
    """`orrery test` on 64 small scenes."""
    for number in range(64):
        scene = {**scenes.pile(10 + number % 11), "test": {"ticks": full_or_quick(600, 30)}}
        scenes.write(folder, f"test-{number}", scene)
    run(ORRERY, "test", folder, "--update")
    entrants = {f"-j{jobs}": partial(run, ORRERY, "test", folder, "-j", jobs) for jobs in [1, 2]}
    costs = race({**entrants, "two of -j1 at once": partial(twice_at_once, entrants["-j1"])}, 3 * ROUNDS)
    print_costs(costs, "in all")
    judge("64 tests, -j2 against -j1", costs["-j1"].seconds / costs["-j2"].seconds, "x", floor=1.8)
    ceiling = 2 * costs["-j1"].seconds / costs["two of -j1 at once"].seconds
    judge("64 tests, what two separate processes get from this machine", ceiling, "x")


def watch(port: int, seconds: float) -> tuple[int, int]:
    """100 pollers each ask for the state ten times a second, while four viewers take different videos.

    Returns the states and the video frames that came.
    """
    pollers, viewers = ([Client(port) for _ in range(count)] for count in [100, 4])
    frames = states = 0
    with selectors.DefaultSelector() as selector:
        for number, viewer in enumerate(viewers):
            viewer.socket.sendall(Client.encode(f"{MAIN}/stream.mjpeg?fov_deg={40 + number}"))
            selector.register(viewer.socket, selectors.EVENT_READ, viewer)
        start = time.monotonic()
        while (elapsed := time.monotonic() - start) < seconds:
            for key, _ in selector.select(states / 1000 - elapsed):
                frames += key.data.receive().count(b"Orrery-Tick:")
            if states / 1000 <= time.monotonic() - start:
                pollers[states % 100].get(f"{MAIN}/state")
                states += 1
    for client in pollers + viewers:
        client.socket.close()
    return states, frames


@row("live")
def live(folder: Path) -> None:
    """The demo at 60 Hz for a minute, with 100 state pollers and 4 video streams."""
    seconds = full_or_quick(60, 3)
    with serve(PROJECT / "examples" / "demo.json", "--paused") as server:
        server.get(f"{MAIN}/frame.jpg")
        server.post(f"{MAIN}/resume", {})
        states, frames = watch(server.port, seconds)
        client = Server(server.pid, server.port)
        client.post(f"{MAIN}/pause", {})
        status = json.loads(client.get(MAIN))
        late_share = client.metric("orrery_late_ticks_total") / client.metric("orrery_paced_ticks_total")
        print(f"  {status['tick']} ticks, {client.peak_megabytes():.0f} MB at peak")
    print(f"  {states / seconds:.0f} states a second, and {frames / 4 / seconds:.1f} frames for each viewer")
    judge("live, ticks lost", status["lost_ticks"], "", ceiling=0)
    judge("live, ticks that start within 2 ms", 100 * (1 - late_share), " %")


def seek(recording: Path, ticks: int) -> Cost:
    chance = random.Random(1)
    with serve(recording) as server:
        paths = [f"{MAIN}/contacts?tick={chance.randrange(ticks)}" for _ in range(30)]
        return median_cost([server.cost_of(partial(server.get, path)) for path in paths])


def recording_costs(scene: Path, ticks: int) -> dict[str, Cost]:
    recording = scene.with_name(f"{ticks}.orrery")
    costs = {"recording": run(ORRERY, "run", scene, "--ticks", ticks, "--record", recording)}
    costs |= race(
        {
            "verifying": partial(run, ORRERY, "verify", recording),
            "opening": partial(cost_to_first_reply, f"{MAIN}/state", recording),
            "seeking": partial(seek, recording, ticks),
        },
        min(ROUNDS, 3),
    )
    print(f"  {ticks} ticks take {recording.stat().st_size / 2**20:.1f} MB")
    print_costs(costs, "")
    return costs


@row("recording-x10")
def long_recording(folder: Path) -> None:
    """An hour's recording of 20 restless boxes, beside six minutes of it."""
    scene, ticks = scenes.write(folder, "scene", scenes.pile(20)), full_or_quick(21_600, 600)
    short, long = recording_costs(scene, ticks), recording_costs(scene, 10 * ticks)
    for work, cost in long.items():
        judge(f"recording x10, growth in {work}", cost.seconds / short[work].seconds, "x")


@row("folder-x10")
def large_folder(folder: Path) -> None:
    """Listing a folder of 50,000 files beside one of 5,000."""
    count = full_or_quick(5000, 500)
    for size in [count, 10 * count]:
        (folder / str(size)).mkdir()
        for number in range(size):
            (folder / str(size) / f"file-{number}.txt").touch()
    with serve("--paused", "--root", f"bench={folder}") as server:
        for kind, prefix in [("JSON", "/api/files"), ("a page", "/files")]:
            small, large = (partial(server.get, f"{prefix}/bench/{size}") for size in [count, 10 * count])
            compare_sizes(
                f"folder x10 as {kind}",
                partial(server.cost_of, small),
                partial(server.cost_of, large),
                "a listing",
            )
