"""Captures of MuJoCo and PyBullet, against what each says of its own run. `make test-peers` runs this."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.captures import rows_of
from support.harness import BUILD, EXAMPLES, MAIN, PROJECT, SAMPLES, by_name, orrery_json

pytestmark = pytest.mark.peers

HERE = Path(__file__).parent
PEER_PYTHON = Path(os.environ.get("ORRERY_PEERS", BUILD / "peers")) / "bin" / "python"
HUMANOID = ("mujoco", EXAMPLES / "robots/humanoid.xml")
ARM = ("pybullet", "arm")
RUNS = [
    HUMANOID,
    ("mujoco", HERE / "shapes.xml"),
    *(("mujoco", model) for model in SAMPLES.glob("mjcf/kuka_iiwa_14/scene.xml")),
    ARM,
    ("pybullet", "shapes"),
]
TICKS = 300


def run_peer(*arguments):
    environment = {**os.environ, "PYTHONPATH": str(PROJECT / "python"), "ORRERY_BUILD": str(BUILD)}
    return subprocess.check_output([PEER_PYTHON, *map(str, arguments)], env=environment, text=True)


def run(subject, path, planted=-1):
    output = run_peer(HERE / "captured_runs.py", *subject, path, TICKS, planted)
    return json.loads(output.split("FACTS")[1].split("END")[0])


def rotate(q, v):
    return v + 2 * np.cross(q[:3], np.cross(q[:3], v) + np.multiply(q[3], v))


def name_of(subject):
    return f"{subject[0]}-{Path(subject[1]).stem}"


@pytest.mark.parametrize("subject", RUNS, ids=name_of)
def test_a_capture_holds_what_its_engine_says(subject, tmp_path, serve):
    path = tmp_path / "run.orrery"
    facts = run(subject, path)
    assert facts == run(subject, "-"), "capturing changed the run"
    server = serve(path)
    state = server.get(f"{MAIN}/state")
    bodies = by_name(state["bodies"])
    assert state["tick"] == TICKS
    for name, wanted in facts["bodies"].items():
        found = [
            number
            for key in ("position", "rotation", "velocity", "angular_velocity")
            for number in bodies[name][key]
        ]
        assert found == pytest.approx(wanted, abs=1e-5, rel=1e-5), name
    joints = by_name(server.get(f"{MAIN}/joints")["joints"])
    assert {name: joints[name]["position"] for name in facts["joints"]} == pytest.approx(
        facts["joints"], abs=1e-6
    )

    hits = server.post(f"{MAIN}/raycast", {"rays": [{"from": a, "to": b} for a, b, _ in facts["hits"]]})[
        "hits"
    ]
    assert hits
    for (*_, height), hit in zip(facts["hits"], hits):
        assert hit["point"][2] == pytest.approx(height, abs=0.01), hit["body"]
    [(impulse,)] = rows_of(path, "total(impulse)", f"tick = {TICKS}", "contact_state")
    assert impulse * server.get(MAIN)["rate"] == pytest.approx(facts["load"], rel=1e-4)


@pytest.mark.parametrize("subject", [HUMANOID, ("pybullet", "shapes")], ids=name_of)
def test_a_joints_two_frames_lie_on_one_axis(subject, tmp_path):
    """In the stored scene, which has each body where it stood at tick 0."""
    run(subject, tmp_path / "run.orrery")
    scene = json.loads(rows_of(tmp_path / "run.orrery", "json", table="scene")[0][0])
    bodies = by_name(scene["bodies"])

    def anchor_and_axis(joint, end):
        body, frame = bodies[joint[end]], joint[f"frame_{end}"]
        turn = np.array(body.get("rotation", [0, 0, 0, 1]))
        axis = rotate(np.array(frame.get("rotation", [0, 0, 0, 1])), np.array([1, 0, 0]))
        return [
            *body["position"] + rotate(turn, np.array(frame.get("position", [0, 0, 0]))),
            *rotate(turn, axis),
        ]

    assert len(scene["joints"]) > 15
    for joint in scene["joints"]:
        assert anchor_and_axis(joint, "a") == pytest.approx(anchor_and_axis(joint, "b"), abs=1e-5), joint[
            "name"
        ]


@pytest.mark.parametrize("subject", [HUMANOID, ARM], ids=name_of)
def test_a_planted_change_is_found_at_its_tick(subject, tmp_path):
    first, same, changed = (tmp_path / name for name in ("first", "same", "changed"))
    run(subject, first), run(subject, same), run(subject, changed, planted=117)
    assert orrery_json("diff", first, same)["equal"]
    found = orrery_json("diff", first, changed, status=1)
    assert found["first"]["tick"] == 118
    assert subject == ARM or [cause["tick"] for cause in found["causes"] if "ctrl/" in cause["path"]] == [118]


NAMES_WITH_SLASHES = """
import sys, orrery, pybullet, pybullet_data
pybullet.connect(pybullet.DIRECT)
pybullet.setAdditionalSearchPath(pybullet_data.getDataPath())
names = {pybullet.loadURDF("cartpole.urdf"): name for name in ("left/cart", "left/spare")}
names.update({pybullet.loadURDF("cube_small.urdf"): name for name in ("box", "box/lid")})
names[4] = "box"
with orrery.Capture.from_pybullet(sys.argv[1], names=names) as capture:
    pybullet.loadURDF("cube_small.urdf")
    pybullet.removeBody(3)
    capture.add_tick()
"""


def test_a_slash_in_a_name_confuses_no_other_name(tmp_path, serve):
    run_peer("-c", NAMES_WITH_SLASHES, tmp_path / "run.orrery")
    state = serve(tmp_path / "run.orrery").get(f"{MAIN}/state")
    assert [name for name in by_name(state["bodies"]) if "box" in name] == ["box", "box_2"]
    assert list(by_name(state["joints"])) == [
        f"left/{cart}/{joint}" for cart in ("cart", "spare") for joint in ("slider_to_cart", "cart_to_pole")
    ]
