"""`orrery.World`, in this process and on a server: the same tests run on both."""

import gc
import io
import json
import pickle
import threading
import urllib.error
import urllib.request

import numpy as np
import orrery
import pytest
from orrery.testing import check_baseline
from PIL import Image
from support import harness
from support.harness import EXAMPLES, orrery_json, wait_until, write_scene
from support.processes import unsanitized
from support.programs import python
from support.scene_parts import GROUND, ball, box, tetrahedron

PENDULUM = {"name": "pivot", "type": "hinge", "b": "bob", "anchor": [4, 0, 3], "axis": [0, 1, 0]}
SCENE = {"bodies": [GROUND, box("crate", [0, 0, 3]), ball("bob", [5, 0, 3], 0.2)], "joints": [PENDULUM]}
KICK = {"op": "impulse", "body": "crate", "impulse": [1, 0, 0]}
ABOVE = {"eye": [0, 0, 10], "target": [0, 0, 0], "up": [0, 1, 0], "width": 33, "height": 25}


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


@pytest.fixture(params=["local", "remote"])
def world(request, server):
    if request.param == "local":
        opened = orrery.World(SCENE)
    else:
        opened = orrery.connect(server.url, server.post("/api/worlds", {"scene": SCENE})["name"])
    with opened:
        yield opened


@pytest.fixture
def local():
    with orrery.World(SCENE) as opened:
        yield opened


def fetch(url):
    with urllib.request.urlopen(url) as reply:
        return reply.read().decode()


def test_the_program_gives_the_same_hash_for_the_same_commands(world, tmp_path):
    world.step(10)
    world.step(50, commands=[{**KICK, "impulse": np.array([1, 0, 0], np.float32)}])
    scene = write_scene(tmp_path, {**SCENE, "commands": [{**KICK, "tick": 10}]})
    assert (world.tick, world.time) == (60, 1)
    assert world.hash == orrery_json("run", scene, "--ticks", 60)["hash"] == world.hashes(60)[0]
    world.apply(KICK)
    assert world.hash is None


def test_bodies_follow_the_world_and_snapshots_do_not(world):
    crate, before = world.bodies["crate"], world.snapshot()
    world.step(30)
    assert crate.velocity == pytest.approx([0, 0, -9.81 / 2], abs=0.05)
    assert crate.position[2] == pytest.approx(3 - 9.81 / 8, abs=0.05)
    assert before.bodies["crate"].position.tolist() == [0, 0, 3] and before.tick == 0
    assert list(world.bodies) == ["ground", "crate", "bob"] and "crate" in world.bodies
    assert world.snapshot(0).hash == before.hash
    crate.position[2] = 99
    assert crate.position[2] < 3


def test_arrays_hold_the_numbers_of_the_state_document(world):
    world.step(40, KICK)
    for moment, state in (world, world.state()), (world.snapshot(7), world.state(tick=7)):
        for key, array in [
            ("position", moment.body_positions),
            ("rotation", moment.body_rotations),
            ("velocity", moment.body_velocities),
            ("angular_velocity", moment.body_angular_velocities),
        ]:
            assert np.array_equal(array, np.array([body[key] for body in state["bodies"]], np.float32))
        assert moment.joint_positions.tolist() == [np.float32(state["joints"][0]["position"])]
        assert moment.joints["pivot"].velocity == np.float32(state["joints"][0]["velocity"]) != 0


def test_a_fork_goes_on_exactly_and_a_reset_replays(world):
    world.step(30)
    world.step(30, KICK)
    with world.fork(30) as plain, world.fork(10, replay=True) as again:
        plain.step(30)
        again.step(50)
        assert again.hash == world.hash != plain.hash
    end, run = world.hash, world.run
    world.reset(replay=True)
    world.step(60)
    assert world.hash == end and world.run > run


def test_a_saved_world_verifies_and_opens_again(world, tmp_path):
    world.step(45, KICK)
    world.save(tmp_path / "run.orrery")
    harness.orrery("verify", tmp_path / "run.orrery")
    with orrery.World(tmp_path / "run.orrery", run=world.run) as past, past.fork() as present:
        assert (past.tick, past.hash) == (45, world.hash)
        with pytest.raises(orrery.Error, match="is a recording"):
            past.step()
        present.step(5)
        world.step(5)
        assert present.hash == world.hash


def test_pictures_and_rays_agree_on_what_lies_below(world):
    frame, depth, ids = world.frame(**ABOVE), world.depth(**ABOVE), world.ids(**ABOVE)
    assert (frame.shape, frame.dtype, depth.shape) == ((25, 33, 3), np.uint8, (25, 33))
    assert depth[12, 16] == pytest.approx(6.5, abs=1e-3) and ids[12, 16] == world.bodies["crate"].id
    assert world.normals(**ABOVE)[12, 16] == pytest.approx([0, 0, -1], abs=1e-3)
    assert world.raycast([0, 0, 10], [0, 0, 0])["point"] == pytest.approx([0, 0, 3.5], abs=1e-3)
    assert [hit and hit["body"] for hit in world.raycast([0, 0, 10], [[0, 0, 0], [0, 0, 9]])] == [
        "crate",
        None,
    ]
    png = Image.open(io.BytesIO(world.request("GET", "frame.png", **ABOVE)))
    assert np.array_equal(np.asarray(png.convert("RGB")), frame)
    assert world.frame(background="transparent", hide="ground", **ABOVE)[[0, 12], [0, 16], 3].tolist() == [
        0,
        255,
    ]
    assert world._repr_png_().startswith(b"\x89PNG")


def test_a_scan_gives_the_hits_of_the_route(world):
    world.step(5)
    ends = np.random.default_rng(1).uniform([-2, -2, -1], [6, 2, 5], (4, 50, 3))
    for options in [{}, {"ignore": ["ground"]}, {"only": ["b*", "crate"]}, {"tick": 0}]:
        hits = world.scan([2, 0, 4], ends, **options)
        assert hits.shape == (4, 50) and 0 < np.count_nonzero(hits["id"]) < 200
        for hit, told in zip(hits.flat, world.raycast([2, 0, 4], ends.reshape(-1, 3).astype("f"), **options)):
            told = told or {"id": 0, "point": [0] * 3, "normal": [0] * 3, "fraction": 1}
            assert all(np.array_equal(hit[key], np.float32(told[key])) for key in hit.dtype.names)
    assert len(world.scan(np.zeros((0, 3)), [0, 0, 0])) == 0
    for start in [[0, 0], np.zeros((2, 3)), [0, 0, np.nan]]:
        with pytest.raises(orrery.Error):
            world.scan(start, np.zeros((3, 3)))


def test_solids_are_cast_overlapped_and_measured(world):
    marble = {"type": "sphere", "radius": 0.25}
    world.step(60)
    assert world.shapecast(marble, [0, 0, 10], [0, 0, 0], tick=0)["fraction"] == pytest.approx(
        0.625, abs=1e-4
    )
    assert world.shapecast("crate", None, [0, 0, 9]) is None
    assert world.overlap(marble, [0.6, 0, 0.1]) == ["ground", "crate"]
    assert world.overlap("crate", [5, 0, 3], tick=0) == ["bob"]
    assert world.closest("crate", "bob", tick=0)["distance"] == pytest.approx(4.3, abs=1e-4)
    assert world.closest(marble, position=[0, 9, 9], max_distance=1) is None


def test_events_and_contacts_are_those_of_the_api(world):
    world.step(60)
    [touch, *_] = world.events(type="touch")
    assert {touch["a"], touch["b"]} == {"ground", "crate"} and touch["tick"] == pytest.approx(43, abs=1)
    assert world.contacts() and not world.contacts(tick=5)


def test_events_come_from_every_page_unless_there_is_a_limit():
    with orrery.World({"rules": "every tick: " + "signal s; " * 1000}) as world:
        world.step(101)  # a page has 100,000
        assert len(world.events(limit=None)) == 101_000
        assert len(world.events(limit=1000)) == 1000


@pytest.mark.parametrize(
    "act, code, message",
    [
        (
            lambda world: world.step(1, [KICK, {"op": "remove", "body": "crat"}]),
            "INVALID",
            'did you mean "crate"',
        ),
        (lambda world: world.step(1, {**KICK, "impulse": [np.nan, 0, 0]}), "INVALID", "NaN"),
        (lambda world: world.step(1, np.zeros(8)), "INVALID", "commands: expected a dict"),
        (lambda world: world.apply(json.dumps(KICK)), "INVALID", "commands: expected a dict"),
        (lambda world: world.apply({**KICK, "impulse": 1}), "INVALID", r"^(commands)?\[0\]\.impulse: "),
        (lambda world: world.post("console", line="crate.z +"), "INVALID", "^line 1, column 10: "),
        (lambda world: world.step(1, KICK, [0, np.nan]), "INVALID", "controls: number 1 is NaN"),
        (lambda world: world.step(1, KICK, [[0]]), "INVALID", r"controls: .* shape \(1, 1\)"),
        (lambda world: world.step(1, KICK, ["0.5"]), "INVALID", "controls: expected real numbers"),
        (lambda world: world.raycast([0, 0], [0, 0, 1]), "INVALID", "arrays of points"),
        (lambda world: world.step(-1), "INVALID", "ticks"),
        (lambda world: world.step(2**32), "INVALID", "ticks"),
        (lambda world: world.step(1.5), "INVALID", "whole"),
        (lambda world: world.apply({"op": object()}), "INVALID", "JSON"),
        (lambda world: world.state(tick=5), "NOT_FOUND", "not reached tick 5"),
        (lambda world: world.snapshot(5), "NOT_FOUND", "not reached tick 5"),
        (lambda world: world.fork(5), "NOT_FOUND", "not reached tick 5"),
        (lambda world: world.frame(widht=5), "INVALID", "width"),
        (lambda world: world.bodies["crat"], "NOT_FOUND", 'did you mean "crate"'),
    ],
)
def test_bad_input_is_an_error_that_changes_nothing(world, act, code, message):
    before = world.hash
    with pytest.raises(orrery.Error, match=message) as caught:
        act(world)
    assert pickle.loads(pickle.dumps(caught.value)).code.name == code
    assert world.hash == before


def test_a_route_may_hold_any_name_and_a_query_of_its_own(world):
    world.step(2, {"op": "spawn", "body": ball("café au lait", [9, 0, 3], 0.2)})
    assert world.get("bodies/café au lait")["name"] == "café au lait"
    speeds = world.get("series", body="crate", field="speed")
    assert speeds["values"] == pytest.approx([0, 9.81 / 60, 9.81 / 30], abs=1e-3)
    assert world.get("series?body=crate", field="speed") == speeds


def test_inverse_kinematics_brings_the_hand_to_its_target():
    target = np.array([0.3, 0.2, 0.3])
    with orrery.World(orrery.model("arm")) as arm:
        joints = arm.kinematics("inverse", link="hand", position=target)["joints"]
        arm.apply([{"op": "set_joint", "joint": name, "position": angle} for name, angle in joints.items()])
        assert arm.bodies["hand"].position == pytest.approx(target, abs=1e-4)


def test_a_connection_follows_a_name_to_another_world(server):
    server.post("/api/worlds", {"name": "reused", "scene": SCENE})
    with orrery.connect(server.url, "reused") as client:
        assert len(client.bodies) == 3
        client.request("DELETE", "")
        server.post("/api/worlds", {"name": "reused", "scene": {"bodies": [GROUND]}})
        assert len(client.bodies) == 1


@pytest.mark.parametrize(
    "url, token, words",
    [("http://[", None, "a URL"), ("http://127.0.0.1:x", None, "a URL"), (None, "secret\n", "token")],
)
def test_a_bad_address_or_token_is_an_error(server, url, token, words):
    with pytest.raises(orrery.Error, match=words) as caught:
        orrery.connect(url or server.url, token=token)
    assert caught.value.code.name == "INVALID" and "secret" not in str(caught.value)


def test_a_closed_world_refuses_calls(world):
    snapshot = world.snapshot()
    world.close()
    with pytest.raises(orrery.Error, match="closed"):
        world.step()
    assert len(snapshot.bodies) == 3


def test_an_error_has_the_words_of_the_command_line(tmp_path):
    for path in write_scene(tmp_path, {"bodies": [{"mas": 1}]}), tmp_path / "absent.json":
        with pytest.raises(orrery.Error) as caught:
            orrery.World(path, record=tmp_path / "never.orrery")
        assert str(caught.value) in harness.orrery("run", path, "--ticks", 1, status=2).stderr
    assert not (tmp_path / "never.orrery").exists()


def test_a_recording_verifies_once_its_world_is_closed_though_a_fork_lives_on(tmp_path):
    path = tmp_path / "run.orrery"
    with orrery.World(SCENE, record=path) as first:
        first.step(40, KICK)
        other = first.fork(30)
    harness.orrery("verify", path)
    other.step(20)
    del other
    gc.collect()
    assert [file.name for file in tmp_path.iterdir()] == ["run.orrery"]
    assert harness.orrery("sql", path, "select count(*) from run where finished").stdout.split()[-1] == "2"
    with pytest.raises(orrery.Error, match="exists"):
        orrery.World(SCENE, record=path)


def test_files_are_found_from_the_scenes_folder_and_meshes_are_parsed(tmp_path, monkeypatch):
    (tmp_path / "rock.obj").write_text(tetrahedron(1, 2, 3.25))
    rock = {"name": "rock", "shape": {"type": "mesh", "file": "rock.obj"}, "mass": 1}
    monkeypatch.chdir(tmp_path)
    with orrery.World(write_scene(".", {})) as from_file, orrery.World({"bodies": [rock]}) as from_dict:
        monkeypatch.chdir("/")
        from_file.apply({"op": "spawn", "body": rock})
        assert from_file.get("bodies/rock")["inertia"] == from_dict.get("bodies/rock")["inertia"]


def test_a_world_knows_its_own_files_after_the_host_has_changed_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = write_scene(tmp_path, SCENE)
    with orrery.World(scene.name, record="run.orrery") as world:
        monkeypatch.chdir("/")
        with pytest.raises(orrery.Error, match="cannot record over"):
            world.save(scene)
        with pytest.raises(orrery.Error, match="still writing"):
            world.request("GET", "/api/files/scene/run.orrery")
    assert json.loads(scene.read_text()) == SCENE


def test_options_reach_the_core():
    with orrery.World(EXAMPLES / "pile.json", seed=7, threads=2) as seeded, seeded.fork(seed=7) as same:
        assert seeded.hash == same.hash != orrery.World(EXAMPLES / "pile.json").hash
    with pytest.raises(orrery.Error, match="max-bodies"):
        orrery.World(SCENE, limits={"max_bodies": 2})
    with orrery.World(SCENE, history_bytes=1) as cramped, pytest.raises(orrery.Error, match="history-budget"):
        cramped.step(10**7)


def test_a_world_without_history_has_only_its_present(local):
    with orrery.World(SCENE, history=False) as forgetful:
        forgetful.step(1000)
        with forgetful.fork() as fork:
            fork.step(10, KICK)
            local.step(1000)
            local.step(10, KICK)
            assert fork.hash == local.hash
        with pytest.raises(orrery.Error, match="no history"):
            forgetful.state(tick=1)


def test_worlds_work_from_several_threads(local):
    def work():
        with local.fork(0) as fork:
            for _ in range(20):
                fork.step(3, KICK)
                local.step()
            hashes.append((fork.hash, fork.frame(**ABOVE).tobytes()))

    hashes = []
    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(hashes) == 4 and len(set(hashes)) == 1 and local.tick == 80


def test_a_long_step_lets_other_threads_run_and_a_close_ends_it(local):
    def step():
        with pytest.raises(orrery.Error, match="ended the step") as caught:
            local.step(10**9)
        endings.append(caught.value)

    endings = []
    thread = threading.Thread(target=step)
    thread.start()
    wait_until(lambda: local.tick > 0)
    local.close()
    thread.join()
    assert endings


@pytest.mark.parametrize("preparation", ["", "world.add_task(lambda world: None)"])
def test_ctrl_c_ends_a_step_and_leaves_the_world_usable(preparation):
    printed = python(
        f"""
import orrery, os, signal, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)
world = orrery.World({SCENE!r})
{preparation}
def interrupt():
    while world.tick < 100:
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
try:
    world.step(10**9)
except KeyboardInterrupt:
    tick = world.tick
    world.step(5)
    print(world.tick - tick)
"""
    )
    assert printed == "5\n"


def test_a_child_of_fork_goes_on_with_inherited_worlds_and_draws_its_own(tmp_path):
    printed = python(
        f"""
import multiprocessing, orrery
world = orrery.World({SCENE!r}, record="parent.orrery")
world.step(20)
world.serve()
picture = world.frame(**{ABOVE!r}).tobytes()
def work(ticks):
    own = orrery.World({SCENE!r})
    own.step(20)
    same_picture = own.frame(**{ABOVE!r}).tobytes() == picture
    own.step(ticks)
    world.step(ticks)
    return own.hash, world.hash, same_picture
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    results = pool.map(work, [30, 30], chunksize=1)
world.step(30)
print(results == [(world.hash, world.hash, True)] * 2 or results)
""",
        cwd=tmp_path,
    )
    assert printed == "True\n"
    assert [file.name for file in tmp_path.iterdir()] == ["parent.orrery"]
    harness.orrery("verify", tmp_path / "parent.orrery")


def test_a_child_of_fork_never_reads_a_state_that_its_parent_had_read():
    printed = python(
        f"""
import orrery, os
world = orrery.World({SCENE!r})
world.step(10)
assert world.tick == 10
for steps in range(1, 5):
    if os.fork() == 0:
        for _ in range(steps):
            world.step()
        os._exit(world.tick)
    os.write(1, b"%d " % os.waitstatus_to_exitcode(os.wait()[1]))
"""
    )
    assert printed == "11 12 13 14 "


def test_a_child_of_fork_exits_cleanly_and_holds_on_to_nothing_of_the_parents(tmp_path):
    printed = python(
        f"""
import multiprocessing, orrery, os, sys
world = orrery.World({SCENE!r}, record="run.orrery")
world.frame(width=8)
port = int(world.serve().rpartition(":")[2])
for draws in False, True:
    if os.fork() == 0:
        sys.exit(len(world.frame(width=8, height=7)) if draws else 3)
    os.write(1, b"%d " % os.waitstatus_to_exitcode(os.wait()[1]))
with multiprocessing.get_context("fork").Pool(1):
    world.close()
    orrery.World({{}}, record="run.orrery", overwrite=True).serve(port)
""",
        cwd=tmp_path,
    )
    assert printed == "3 7 "


@unsanitized
def test_running_out_of_memory_stops_one_world_and_not_the_program():
    pea = {"shape": {"type": "sphere", "radius": 0.5}, "mass": 1}
    grid = {"count": [8, 50, 50], "spacing": 0.55}
    crowd = {"templates": {"pea": pea}, "place": [{"template": "pea", "grid": grid}]}
    printed = python(
        f"""
import orrery, resource
modest = orrery.World({SCENE!r})
greedy, batch = orrery.World({crowd!r}, history=False), orrery.WorldBatch({crowd!r}, 1)
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (16 << 20), -1))
for hungry in greedy, batch:
    try:
        hungry.step()
    except orrery.Error as error:
        print(error.code.name)
modest.step(5)
print(modest.tick, greedy.status()["halted"], batch.halted[0])
"""
    )
    assert printed == "MEMORY\nMEMORY\n5 True True\n"


def test_tasks_run_at_their_divisors_and_the_run_verifies_without_them(local, tmp_path):
    def hover(world):
        seen.append(world.tick)
        assert world.raycast([0, 0, 10], [0, 0, 0])["body"] == "crate"
        world.apply({"op": "set", "body": "crate", "velocity": [0, 0, 3 - world.bodies["crate"].position[2]]})
        assert world.hash is None

    seen = []
    assert local.add_task(hover, every=10) == "hover"
    local.step(25)
    with orrery.connect(local.serve()) as client:
        client.step(10)
    local.resume(0)
    wait_until(lambda: len(seen) > 6)
    local.remove_task("hover")
    count = len(seen)
    local.step(20)
    assert seen == list(range(0, 10 * count, 10))
    local.save(tmp_path / "run.orrery")
    harness.orrery("verify", tmp_path / "run.orrery")
    assert len(local.get("commands")["batches"]) == count


def test_a_task_that_raises_stops_the_step(local, caplog):
    local.add_task(lambda world: 1 / (5 - world.tick))
    with pytest.raises(ZeroDivisionError):
        local.step(10)
    assert local.tick == 5
    local.resume()
    wait_until(lambda: local.status()["paused"])
    assert "stopped the world at tick 5" in local.status()["problem"] and "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("act", ["step", "fork", "reset", "pause", "close", "stop_serving"])
def test_a_task_cannot_pull_its_world_from_under_itself(local, act):
    local.add_task(lambda world: getattr(world, act)())
    with pytest.raises(orrery.Error, match="task"):
        local.step()
    assert local.tick == 0


def test_a_step_that_is_refused_leaves_its_commands_out(local):
    local.add_task(lambda world: world.step(1, KICK))
    with pytest.raises(orrery.Error, match="task"):
        local.step()
    assert local.get("commands")["batches"] == []


def test_a_task_that_has_read_a_page_is_still_a_task(local):
    local.add_page("/plain", "Plain", lambda page: page.html("<p>Read</p>"))
    with orrery.World(SCENE) as other:

        def read_and_close(world):
            assert b"<p>Read</p>" in world.request("GET", "/plain")
            other.close()

        local.add_task(read_and_close)
        with pytest.raises(orrery.Error, match="cannot close"):
            local.step()


def test_a_page_cannot_stop_the_server_that_waits_for_it(local):
    local.add_page("/stop", "Stop", lambda page: local.stop_serving())
    url = local.serve(allowed_hosts="game.test")
    with pytest.raises(urllib.error.HTTPError) as caught:
        fetch(url + "/stop")
    assert b"cannot stop serving" in caught.value.read()
    assert "Stop" in fetch(urllib.request.Request(url, headers={"Host": "game.test"}))


def test_a_tolerance_that_nothing_could_exceed_is_refused(local, tmp_path):
    with pytest.raises(orrery.Error, match="tolerance"):
        check_baseline(local, tmp_path / "run.orrery", tolerance=np.nan)


def test_the_inspector_shows_a_hosts_pages_and_all_of_its_worlds(local):
    def write(page):
        page.html("<p id='mine'>{} at {z:.1f}</p>", page.query("who"), z=local.bodies["crate"].position[2])

    local.add_page("/game/crate", "The <crate>", write)
    local.add_page("/broken", "Broken", lambda page: 1 / 0)
    url = local.serve()
    assert "The &lt;crate&gt;" in fetch(url)
    assert "<p id='mine'>&lt;b&gt; at 3.0</p>" in fetch(f"{url}/game/crate?who=%3Cb%3E")
    with pytest.raises(urllib.error.HTTPError) as caught:
        fetch(f"{url}/broken")
    assert caught.value.code == 500 and b"ZeroDivisionError" in caught.value.read()
    with orrery.World({}, beside=local, name="other"), local.fork(name="what-if"):
        names = [status["name"] for status in json.loads(fetch(f"{url}/api/worlds"))["worlds"]]
    assert names == ["main", "other", "what-if"]
    local.stop_serving()
    with pytest.raises(orrery.Error, match="no reply"):
        orrery.connect(url)


def test_a_served_world_is_guarded_as_a_server_is(local):
    token = "a-token-that-is-long-enough"
    url = local.serve(token=token, read_only=True)
    with pytest.raises(orrery.Error) as caught:
        orrery.connect(url)
    assert caught.value.code == orrery.ErrorCode.FORBIDDEN
    with orrery.connect(f"{url}/login?token={token}") as client:
        local.step(3)
        assert client.hash == local.hash
        with pytest.raises(orrery.Error, match="read-only"):
            client.step()


def test_watches_are_plotted_and_recorded_but_change_no_hash(local, tmp_path):
    local.add_task(lambda world: world.watch("<score>", world.tick * 2))
    local.step(10)
    with orrery.World(SCENE) as plain:
        plain.step(10)
        assert local.hash == plain.hash and "watches" not in plain.state()
    page = fetch(f"{local.serve()}/worlds/main?panel=watches")
    assert "&lt;score&gt;" in page and 'data-plot="watch=%3Cscore%3E"' in page
    local.save(tmp_path / "run.orrery")
    harness.orrery("verify", tmp_path / "run.orrery")
    with orrery.World(tmp_path / "run.orrery") as past:
        assert past.get("series", watch="<score>")["values"] == [None, *range(0, 20, 2)]


def test_debug_lines_show_at_once_last_their_ticks_and_stay_in_the_past(local):
    def has_line(**parameters):
        return (local.frame(**ABOVE, **parameters) == [255, 0, 255]).all(axis=2).any()

    assert not has_line()
    local.draw_line([-3, 0, 0], [3, 0, 0], color=0xFF00FF, ticks=2)
    assert has_line() and not has_line(hud=False)
    local.step(300)
    assert [has_line(tick=tick) for tick in (1, 2, 3, 300)] == [True, True, False, False]
    plain = local.frame()
    local.draw_text("héllo")
    assert (local.frame() != plain)[:30, :60].any()
    local.clear_drawing()
    assert np.array_equal(local.frame(), plain)
