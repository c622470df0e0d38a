"""The kinematics routes, against the textbook formulas of an arm of two point masses in a vertical plane."""

import numpy as np
import pytest
from pytest import approx
from support.harness import MAIN, by_name, write_scene
from support.robots import G, State, hinge, link, robot, scene_of

L1, L2, M1, M2, ARMATURE = 0.7, 0.4, 3, 2, 0.05
ANGLES = [0.6, 0.9]
UP = {"axis": [0, -1, 0]}  # so that a positive angle lifts X toward Z


@pytest.fixture(scope="module")
def server(serve_for_module, tmp_path_factory):
    elbow = hinge("elbow", type="revolute", limits=[0, 2], position=[L1, 0, 0], **UP)
    arm = robot(
        link("upper", "base", hinge("shoulder", armature=ARMATURE, **UP), M1, center_of_mass=[L1, 0, 0]),
        link("lower", "upper", elbow, M2, center_of_mass=[L2, 0, 0]),
        joints={"shoulder": ANGLES[0], "elbow": ANGLES[1]},
    )
    started = serve_for_module(write_scene(tmp_path_factory.mktemp("arm"), scene_of(arm)), "--paused")
    started.post(f"{MAIN}/step", {"ticks": 150})
    return started


def ask(server, question, status=None, **body):
    return server.post(f"{MAIN}/kinematics/{question}", body, status=status)


def tip(a, b):
    return np.array([L1 * np.cos(a) + L2 * np.cos(a + b), 0, L1 * np.sin(a) + L2 * np.sin(a + b)])


def mass_matrix(_, b):
    outer, cross = M2 * L2**2, M2 * L1 * L2 * np.cos(b)
    return np.array(
        [[(M1 + M2) * L1**2 + outer + 2 * cross + ARMATURE, outer + cross], [outer + cross, outer]]
    )


def weight(a, b):
    outer = M2 * G * L2 * np.cos(a + b)
    return np.array([(M1 + M2) * G * L1 * np.cos(a) + outer, outer])


@pytest.fixture(params=["past", "now", "list", "names"])
def where(request, server):
    """Keys that pick a configuration, and its angles."""
    joints = State(server.get(f"{MAIN}/state")).joints
    now = [joints["r/shoulder"]["position"], joints["r/elbow"]["position"]]
    return {
        "past": ({"tick": 0}, ANGLES),
        "now": ({}, now),
        "list": ({"positions": [-1, 0.25]}, [-1, 0.25]),
        "names": ({"joints": {"elbow": 1.5}}, [now[0], 1.5]),
    }[request.param]


def test_poses_jacobians_and_inertia(server, where):
    keys, (a, b) = where
    forward = ask(server, "forward", **keys)
    assert forward["coordinates"] == ["r/shoulder", "r/elbow"]
    assert by_name(forward["links"])["r/lower"]["position"] == approx(
        [L1 * np.cos(a), 0, L1 * np.sin(a)], abs=1e-6
    )
    x, _, z = tip(a, b)
    rows = [[-z, -L2 * np.sin(a + b)], [0, 0], [x, L2 * np.cos(a + b)], [0, 0], [-1, -1], [0, 0]]
    jacobian = ask(server, "jacobian", link="r/lower", point=[L2, 0, 0], **keys)["jacobian"]
    assert jacobian == approx(np.array(rows), abs=1e-6)
    assert ask(server, "mass_matrix", **keys)["mass_matrix"] == approx(mass_matrix(a, b), abs=1e-5)


def test_gravity_compensation_and_inverse_dynamics(server, where):
    keys, (a, b) = where
    assert ask(server, "gravity", **keys)["efforts"] == approx(weight(a, b), abs=1e-4)
    u, v, accelerations = 2, -3, [5, 7]
    coriolis = M2 * L1 * L2 * np.sin(b) * np.array([-2 * u * v - v * v, u * u])
    efforts = ask(server, "inverse_dynamics", velocities=[u, v], accelerations=accelerations, **keys)[
        "efforts"
    ]
    assert efforts == approx(mass_matrix(a, b) @ accelerations + coriolis + weight(a, b), abs=1e-4)


def test_inverse_kinematics_takes_the_elbow_that_the_limits_allow(server):
    target = tip(0.8, -1.1)
    found = ask(server, "inverse", link="lower", point=[L2, 0, 0], position=list(target))
    assert found["reached"] and found["joints"]["r/elbow"] == approx(1.1, abs=1e-3)
    assert tip(*found["positions"]) == approx(target, abs=1e-4)


def test_inverse_kinematics_comes_nearest_to_what_is_out_of_reach(server):
    found = ask(server, "inverse", link="lower", point=[L2, 0, 0], position=[0, 0, 2])
    assert not found["reached"] and found["distance"] == approx(2 - L1 - L2, abs=1e-3)


def test_inverse_kinematics_leaves_held_joints_alone(server):
    goal = {"link": "lower", "point": [L2, 0, 0], "tick": 0, "hold": ["shoulder"]}
    assert ask(server, "inverse", **goal, position=list(tip(0.6, 1.7)))["positions"] == approx(
        [0.6, 1.7], abs=1e-3
    )
    found = ask(server, "inverse", **goal, position=list(tip(0, 1)))
    assert not found["reached"] and found["positions"][0] == approx(0.6)


def test_asking_changes_nothing(server):
    before = server.get(f"{MAIN}/state")
    ask(server, "inverse", link="lower", position=[0, 0, L1])
    ask(server, "inverse_dynamics", positions=[1, 1], velocities=[4, 4])
    assert server.get(f"{MAIN}/state") == before
    server.post(f"{MAIN}/fork", {"name": "untouched", "tick": 0})
    hashes = [server.post(f"{MAIN}/step")["hash"]]
    hashes += [server.post("/api/worlds/untouched/step", {"ticks": before["tick"] + 1})["hash"]]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize(
    "question, body, status, cause",
    [
        ("forward", {"positions": [1]}, 400, "has 2"),
        ("forward", {"robot": "s"}, 400, "robot"),
        ("forward", {"joints": {"elbo": 1}}, 400, "elbow"),
        ("forward", {"tick": 9999}, 404, "tick"),
        ("jacobian", {"link": "r/lowr"}, 400, "r/lower"),
        ("inverse", {"link": "lower"}, 400, "position"),
    ],
)
def test_a_bad_question_names_its_cause(server, question, body, status, cause):
    assert cause in ask(server, question, status, **body)["detail"]
