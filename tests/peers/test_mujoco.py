"""MJCF models against MuJoCo itself: our own, and any samples. `make test-peers` runs this."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from pytest import approx
from support.harness import BUILD, MAIN, PROJECT, SAMPLES, Server, by_name
from support.robots import ROBOTS, control, matrix_of, run

pytestmark = pytest.mark.peers

PEER_PYTHON = Path(os.environ.get("ORRERY_PEERS", BUILD / "peers")) / "bin" / "python"
MODELS = [
    *sorted(ROBOTS.glob("*.xml")),
    *sorted((PROJECT / "tests" / "scenes" / "mjcf").glob("*.xml")),
    *sorted(SAMPLES.glob("mjcf/gymnasium/*.xml")),
    *sorted(SAMPLES.glob("mjcf/*/scene*.xml")),
]


class Comparison:
    """One model in MuJoCo, and in a server that is at the same random state."""

    def __init__(self, model, folder):
        shutil.copytree(model.parent, folder, dirs_exist_ok=True, copy_function=os.symlink)
        self.folder, self.file = folder, folder / model.name
        script = Path(__file__).with_name("mujoco_reference.py")
        self.mujoco = json.loads(subprocess.check_output([PEER_PYTHON, script, self.file], cwd=folder))
        self.server = Server(folder / "probe.xml", "--paused")

    def ask(self, question, **body):
        """The answer, and MuJoCo's index for each of its coordinates."""
        answer = self.server.post(f"{MAIN}/kinematics/{question}", body)
        names = self.mujoco["coordinates"]
        columns = [next(i for i, pair in enumerate(names) if each in pair) for each in answer["coordinates"]]
        return answer, columns

    def robots(self):
        return self.server.get(f"{MAIN}/scene")["robots"]


@pytest.fixture(scope="module", params=MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def both(request, tmp_path_factory):
    comparison = Comparison(request.param, tmp_path_factory.mktemp("model"))
    try:
        comparison.server.post(f"{MAIN}/commands", {"commands": [{"op": "preset", "name": "probe"}]})
        yield comparison
    finally:
        comparison.server.stop()


def within(expected, share):
    """Of the largest entry."""
    return approx(np.array(expected), abs=share * np.abs(expected).max())


def test_masses_and_poses(both):
    for name, expected in both.mujoco["bodies"].items():
        body = both.server.get(f"{MAIN}/bodies/{quote(name, safe='')}?contacts=0")
        rotation = matrix_of(body["rotation"])
        assert body["position"] == approx(expected["position"], abs=1e-4), name
        assert rotation == approx(np.array(expected["rotation"]), abs=1e-4), name
        if expected["moves"] and expected["mass"] > 0:
            axes = rotation @ matrix_of(body["inertia_rotation"])
            assert body["mass"] == approx(expected["mass"], rel=1e-4), name
            assert body["position"] + rotation @ body["center_of_mass"] == approx(
                expected["center"], abs=1e-4
            )
            assert axes @ np.diag(body["inertia"]) @ axes.T == within(expected["inertia"], 1e-4), name


def test_mass_matrices_and_jacobians(both):
    for robot in both.robots():
        answer, columns = both.ask("mass_matrix", robot=robot["name"])
        expected = np.array(both.mujoco["mass_matrix"])[np.ix_(columns, columns)]
        scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
        assert answer["mass_matrix"] / scale == approx(expected / scale, abs=1e-4)
        for name in {link["name"] for link in robot["links"]} - {"world"}:
            jacobian = np.array(both.mujoco["bodies"][name]["jacobian"])[:, columns]
            assert both.ask("jacobian", link=name)[0]["jacobian"] == within(jacobian, 1e-4), name


def test_joints_have_the_same_settings(both):
    assert both.server.get(MAIN)["rate"] == approx(1 / both.mujoco["timestep"], rel=1e-15)
    joints = by_name(both.server.get(f"{MAIN}/joints")["joints"])
    for name, settings in both.mujoco["joints"].items():
        for key, value in settings.items():
            assert joints[name][key] == approx(value, rel=1e-6), (name, key)


def test_geoms_touch_in_the_same_way(both, serve):
    scene = serve(both.file, "--paused").get(f"{MAIN}/scene")
    for body in scene.get("bodies", []) + [link for robot in scene["robots"] for link in robot["links"]]:
        geoms = [each for each in both.mujoco["geoms"] if each["body"] == body["name"]]
        geoms = [each for each in geoms if each["contype"] or each["conaffinity"]]
        parts = body.get("contact", [])
        if not geoms:
            continue
        for geom, part in zip(geoms, parts if isinstance(parts, list) else [parts] * len(geoms), strict=True):
            part = {"margin": 0, "condim": 6, "contype": 1, "conaffinity": 1, "friction": 0.5, **body, **part}
            part["friction"] = [part.get(f"{kind}friction", 0) for kind in ("", "spinning_", "rolling_")]
            for key in geom.keys() - {"body"}:
                assert part[key] == approx(geom[key], rel=1e-6), (body["name"], key)


def test_driven_motion_and_what_sensors_read_of_it(both):
    driven = both.mujoco["driven"]
    commands = [{"op": "preset", "name": "start"}]
    commands += [control(values, tick=tick) for tick, values in enumerate(driven["controls"])]
    state = run(both.folder, {"include": "probe.xml", "commands": commands}, len(driven["controls"]))
    assert {name: state.joints[name]["position"] for name in driven["joints"]} == approx(
        driven["joints"], abs=0.01
    )
    for name, position in driven["positions"].items():
        assert state.bodies[name]["position"] == approx(position, abs=0.01), name
    for sensor, read in zip(state.document["sensors"], driven["sensors"], strict=True):
        if read is not None:
            expected = np.roll(read["value"], -1 if sensor["type"] == "rotation" else 0)
            tolerance = 0.01 + 0.05 * np.abs(expected).max() + read["change_in_a_step"]
            assert sensor["value"] == approx(expected, abs=tolerance), sensor
