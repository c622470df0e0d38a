"""Compares another build of the program, or the same one on another processor, with $ORRERY_BUILD's.

scripts/make/ports.mk names it as $ORRERY_PORT. One that is emulated comes with $ORRERY_EMULATOR, and with
$ORRERY_PORT_CC, which compiles for it.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from made_files import HEIGHTMAPS, MESHES, SOLIDS, heap_of_solids, scene_of_file
from support.harness import EXAMPLES, MAIN, PROJECT, orrery, orrery_json, read_scene, write_scene

pytestmark = pytest.mark.ports

PORT = os.environ.get("ORRERY_PORT", "")
OBJECTS = Path(PORT).parent / "objects"
EMULATOR = os.environ.get("ORRERY_EMULATOR", "")
only_arm64 = pytest.mark.skipif("aarch64" not in EMULATOR, reason="it reads arm64 code")

TEST_SCENES = PROJECT / "tests" / "scenes"
PARTS_OF_SCENES = {"studio.xml", "terrain.json", "bodies-0.2.0.json"}
SCENES = sorted(
    path
    for folder in (EXAMPLES, TEST_SCENES)
    for path in folder.rglob("*")
    if path.suffix in (".json", ".xml", ".urdf")
    and (path.name not in PARTS_OF_SCENES or path.parent.name == "restore")
)
TICKS = 150
FORK_TICK = 120  # a checkpoint's
PATIENCE = 1200  # seconds, for an emulator on a busy machine


@pytest.fixture(scope="session")
def port(tmp_path_factory):
    """A script that runs the port, with a cache of its own so that it does its own importing."""
    folder = tmp_path_factory.mktemp("port")
    script = folder / "orrery"
    command = [PORT]
    if EMULATOR:
        mock = [PROJECT / "tests" / "mocks" / "emulated_self.c", "-o", folder / "self.so"]
        subprocess.run([os.environ["ORRERY_PORT_CC"], "-shared", "-fPIC", *mock], check=True)
        command = [
            *EMULATOR.split(),
            "-E",
            f"LD_PRELOAD={folder}/self.so",
            "-E",
            f"ORRERY_SELF={script}",
            PORT,
        ]
    script.write_text(f'#!/bin/sh\nexport XDG_CACHE_HOME="{folder}"\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)
    return script


def test_the_fingerprint_is_the_same(port):
    assert orrery("--version", program=port).stdout == orrery("--version").stdout


def queries_among(bodies):
    """Rays, casts of every solid and distances, aimed at some of the bodies."""
    chance = np.random.default_rng(1)
    aimed_at = [bodies[i] for i in chance.integers(len(bodies), size=4 * len(SOLIDS))]
    ways = [
        {"from": (body["position"] + way).tolist(), "to": (body["position"] - way).tolist()}
        for body, way in zip(aimed_at, chance.normal(size=(len(aimed_at), 3)) + [0, 0, 3])
    ]
    casts = [{**way, "shape": shape, "euler_deg": [10, 20, 30]} for way, shape in zip(ways, 4 * SOLIDS)]
    nearest = [("closest", {"shape": shape, "position": way["from"]}) for way, shape in zip(ways, SOLIDS)]
    return [("raycast", {"rays": ways, "all": True}), ("shapecast", {"casts": casts}), *nearest]


def fork_and_read(server, tick, ticks):
    """All that can be read of a fork after some steps, as the text that was sent."""
    fork = "/api/worlds/fork"
    server.post(f"{MAIN}/fork", {"name": "fork", "tick": tick, "replay": True})
    server.post(f"{fork}/step", {"ticks": ticks})
    readings = [server.request("GET", f"{fork}/{route}", status=200).text for route in ("state", "contacts")]
    for route, query in queries_among(json.loads(readings[0])["bodies"]):
        readings.append(server.request("POST", f"{fork}/{route}", query, status=200).text)
    return readings


def check_scene(scene, ticks, port, serve, folder):
    recording = folder / "run.orrery"
    last = orrery_json("run", scene, "--ticks", ticks, "--record", recording)
    orrery("verify", recording, "--threads", 2, program=port, timeout=PATIENCE)

    server = serve(recording, program=port, seconds_to_start=PATIENCE)
    theirs = fork_and_read(server, FORK_TICK, TICKS - FORK_TICK)
    assert theirs == fork_and_read(serve(recording), FORK_TICK, TICKS - FORK_TICK)
    if ticks == TICKS:
        assert json.loads(theirs[0])["hash"] == last["hash"]

    # A recording holds its geometry as it was imported, so the scene's own files are read too.
    assert orrery_json("run", scene, "--ticks", 1, program=port) == orrery_json("run", scene, "--ticks", 1)


@pytest.mark.parametrize("scene", SCENES, ids=lambda path: str(path.relative_to(PROJECT)))
def test_a_scene_verifies_forks_and_loads_alike(scene, port, serve, tmp_path):
    test = read_scene(scene).get("test", {}) if scene.suffix == ".json" else {}
    check_scene(scene, max(TICKS, test.get("ticks", 0)), port, serve, tmp_path)


def test_a_heap_of_every_solid_does_too(port, serve, tmp_path):
    check_scene(write_scene(tmp_path, heap_of_solids(tmp_path)), TICKS, port, serve, tmp_path)


@pytest.mark.parametrize("name", [*MESHES, *HEIGHTMAPS])
def test_a_file_gives_the_same_colliders(name, port, tmp_path):
    run = ["run", write_scene(tmp_path, scene_of_file(tmp_path, name)), "--ticks", 5]
    assert orrery_json(*run, program=port) == orrery_json(*run)


@pytest.mark.parametrize("scene", ["demo.json", "arm/scene.json", "testing/throw.json"])
def test_a_committed_baseline_passes_with_its_pictures(scene, port):
    """An emulator takes minutes to compile the shaders of all the examples."""
    orrery("test", EXAMPLES / scene, program=port, timeout=PATIENCE)


def output_of(tool, *arguments):
    command = [f"aarch64-linux-gnu-{tool}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@only_arm64
def test_nothing_comes_from_debians_build_of_bullet():
    """scripts/make/bullet.mk lists the parts that are compiled in its place."""
    assert "btDbvt::insert" in output_of("nm", "--demangle", "--defined-only", PORT)
    assert not re.findall(r".*\bbt[A-Z].*", output_of("nm", "--demangle", "--undefined-only", PORT))


@only_arm64
def test_no_multiplication_is_fused():
    """The renderer asks for some by name, and no trajectory depends on it."""
    objects = [path for path in OBJECTS.rglob("*.o") if "render_offscreen" not in path.parts]
    code = output_of("objdump", "--disassemble", "--no-show-raw-insn", *objects)
    assert "\tfmul\t" in code and not re.findall(r"\t(?:fn?madd|fn?msub|fml[as]|fcmla)\t.*", code)


@only_arm64
@pytest.mark.parametrize(
    "source, lanes, operations",
    [
        ("sim/physics/solver/lanes_narrow.cpp", "4s", "fmul fdiv fsqrt fcmgt zip1"),
        ("sim/physics/robot/recursions_narrow.cpp", "2d", "fmul fadd"),
        ("sim/features/generate/noise.c", "4s", "fmul mul fcvtzs"),
    ],
)
def test_the_lanes_are_neon(source, lanes, operations):
    code = output_of("objdump", "--disassemble", OBJECTS / f"{source}.o")
    for operation in operations.split():
        assert re.search(rf"\t{operation}\tv\d+\.{lanes}", code), operation
