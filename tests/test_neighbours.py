"""No world or client takes a server from the others."""

import os
import signal
import socket
import subprocess

import pytest
from support.harness import MAIN, ORRERY, orrery_json, wait_until, write_scene
from support.processes import (
    allow_descriptors, capped, comes_to_rest, count_descriptors, cpu_seconds_used, unsanitized,
)
from support.scene_parts import GROUND, ball, box
from support.served_scenes import adrift, command, create, send_without_waiting, step


def test_clients_that_send_half_a_request_and_close_are_released(serve):
    allow_descriptors(1024)
    server = serve("--paused", "--max-connections", 100, "--idle-seconds", 3600)
    before = count_descriptors(server.process)
    post = f"POST {MAIN}/step HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    halves = ["GET /hea", post, post + "Content-Length: 99\r\n\r\n{"]
    # Each one's bytes and its close are then there together.
    server.process.send_signal(signal.SIGSTOP)
    for i in range(600):
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.sendall(halves[i % 3].encode())
    server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: server.request("GET", "/healthz").status == 200, seconds=20)
    wait_until(lambda: count_descriptors(server.process) < before + 9, seconds=20)


def test_a_client_that_has_only_finished_sending_gets_its_reply(serve):
    with socket.create_connection(("127.0.0.1", serve("--paused").port), timeout=60) as client:
        client.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        client.shutdown(socket.SHUT_WR)
        assert client.makefile("rb").readline().startswith(b"HTTP/1.1 200")


def snake(joints):
    link = """<link name="l{0}"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>
        <collision><geometry><sphere radius="0.05"/></geometry></collision></link>"""
    joint = """<joint name="j{0}" type="revolute"><parent link="l{1}"/><child link="l{0}"/>
        <origin xyz="0.1 0 0"/><axis xyz="0 1 0"/><limit lower="-0.1" upper="0.1"/></joint>"""
    parts = [link.format(0), *(link.format(i) + joint.format(i, i - 1) for i in range(1, joints + 1))]
    return f'<robot name="snake">{"".join(parts)}</robot>'


@pytest.fixture(params=["robot", "heap"])
def endless_tick(request, serve, tmp_path):
    """A server whose world has taken three ticks and a command, after which one tick takes many seconds."""
    (tmp_path / "snake.urdf").write_text(snake(1000))
    scene = {"bodies": [GROUND, ball("ball", [0, 50, 3])], "substeps": 64, "iterations": 1000, "sleep": False}
    server = serve(write_scene(tmp_path, scene), "--paused", "--record", tmp_path / "run.orrery")
    step(server, 3)
    if request.param == "robot":
        robot = {"name": "snake", "file": "scene:snake.urdf", "position": [0, 0, 0.04]}
        command(server, {"op": "spawn", "robot": robot})
    else:
        places = [(x * 0.9, y * 0.9, 0.45 + z * 0.9) for x in range(14) for y in range(14) for z in range(14)]
        bodies = [box(f"b{i}", place, velocity=[0, 0, -40]) for i, place in enumerate(places)]
        command(server, *({"op": "spawn", "body": body} for body in bodies))
    return server


def begin_tick(server, route="resume"):
    before = cpu_seconds_used(server.process)
    connection = send_without_waiting(server, f"{MAIN}/{route}", {})
    wait_until(lambda: cpu_seconds_used(server.process) > before + 0.1)
    return connection


def test_a_pause_abandons_a_long_tick_and_keeps_the_last_good_one(endless_tick, tmp_path):
    server = endless_tick
    before = server.get(f"{MAIN}/state")
    stepping = begin_tick(server, "step")
    status = server.post(f"{MAIN}/pause")
    assert (status["tick"], status["paused"], status["halted"]) == (3, True, False)
    assert stepping.getresponse().status == 409
    assert server.get(f"{MAIN}/state") == before

    others = [body["name"] for body in before["bodies"][2:]]
    is_robot = others[0].startswith("snake")
    removals = [{"robot": "snake"}] if is_robot else [{"body": name} for name in others]
    step(server, 2, commands=[{"op": "remove", **removal} for removal in removals])
    assert server.stop() == 0
    assert orrery_json("verify", tmp_path / "run.orrery")["runs"][0]["ticks"] == 5


@pytest.mark.parametrize("endless_tick", ["robot"], indirect=True)
@pytest.mark.parametrize("ending", ["reset", "delete", "leave", "stop"])
def test_a_long_tick_ends_when_nobody_wants_it(endless_tick, tmp_path, ending):
    server = endless_tick
    client = begin_tick(server, "step" if ending == "leave" else "resume")
    if ending == "reset":
        assert server.post(f"{MAIN}/reset")["tick"] == 0
    elif ending == "delete":
        server.request("DELETE", MAIN, status=204)
    client.close()
    if ending != "stop":
        wait_until(lambda: comes_to_rest(server.process), seconds=20)
    assert server.stop() == 0
    assert orrery_json("verify", tmp_path / "run.orrery")["runs"][0]["ticks"] == 3


@pytest.mark.parametrize("subcommand", ["run", "render"])
def test_a_signal_ends_a_long_tick_of_any_subcommand(tmp_path, subcommand):
    (tmp_path / "snake.urdf").write_text(snake(1000))
    spawn = {"op": "spawn", "tick": 3, "robot": {"name": "s", "file": "snake.urdf", "position": [0, 0, 0.04]}}
    scene = {"bodies": [GROUND], "commands": [spawn], "substeps": 64, "iterations": 1000}
    path = write_scene(tmp_path, scene)
    flags = {
        "run": ["--ticks", "9", "--record", "run.orrery"],
        "render": ["--tick", "9", "-o", "frame.png"],
    }
    process = subprocess.Popen([ORRERY, subcommand, path, *flags[subcommand]], cwd=tmp_path)
    try:
        wait_until(lambda: process.poll() is not None or cpu_seconds_used(process) > 0.4)
        assert process.poll() is None
        process.terminate()
        assert process.wait(10) > 0
    finally:
        process.kill()
    if subcommand == "run":
        assert orrery_json("verify", tmp_path / "run.orrery")["runs"][0]["ticks"] == 3


def crowd(count, spacing):
    grid = {"count": [count // 2500, 50, 50], "spacing": spacing}
    pea = {"shape": {"type": "sphere", "radius": 0.5}, "mass": 1}
    return {"templates": {"pea": pea}, "place": [{"template": "pea", "grid": grid}]}


def refusal(server, path, body):
    return server.post(path, body, status=503)["detail"]


@unsanitized
def test_running_out_of_memory_refuses_a_request_or_stops_one_world(serve, tmp_path):
    server = serve(write_scene(tmp_path, adrift()), "--threads", 2, **capped(300, cpu_seconds=120))
    assert "out of memory" in refusal(server, "/api/worlds", {"scene": crowd(200_000, 2)})
    assert "out of memory" in refusal(server, f"{MAIN}/commands", b"[" + b"{}," * 5_000_000 + b"{}]")

    greedy = create(server, "greedy", crowd(20_000, 0.55))
    before = server.get(greedy)["hash"]
    assert "out of memory" in refusal(server, f"{greedy}/step", {})
    status = server.get(greedy)
    assert (status["tick"], status["hash"]) == (0, before) and "out of memory" in status["problem"]
    server.request("DELETE", greedy, status=204)

    step(server, 5, world=create(server, "modest", crowd(2500, 2)))
    tick = server.get(MAIN)["tick"]
    wait_until(lambda: server.get(MAIN)["tick"] > tick)
    server.post(f"{MAIN}/flush")


@unsanitized
@pytest.mark.parametrize("name", ["huge.json", "huge.png"])
def test_a_file_that_does_not_fit_in_memory_is_refused(serve, tmp_path, name):
    server = serve(write_scene(tmp_path, {}), "--paused", **capped(300, cpu_seconds=120))
    (tmp_path / name).touch()
    os.truncate(tmp_path / name, 1 << 30)
    assert "out of memory" in refusal(server, "/api/worlds", {"file": f"scene:{name}"})


@unsanitized
def test_a_frame_that_does_not_fit_in_memory_is_refused(serve, tmp_path):
    server = serve(write_scene(tmp_path, adrift()), "--paused", **capped(450, cpu_seconds=120))
    small = server.request("GET", f"{MAIN}/depth.npy?width=64", status=200).body
    for name, side in [("normals.npy", 8000), ("normals.npy", 3500), ("depth.png", 4500)]:
        assert "out of memory" in server.get(f"{MAIN}/{name}?width={side}&height={side}", 503)["detail"]
    assert server.request("GET", f"{MAIN}/depth.npy?width=64&shadows=0", status=200).body == small


def plant(iterations, **keys):
    shape = {"type": "lsystem", "axiom": "F", "rules": {"F": "FF"}, "iterations": iterations, "step": 0.001}
    return {"bodies": [{"visual": {"shape": {**shape, **keys}}}]}


@unsanitized
def test_a_plant_that_does_not_fit_in_memory_is_refused(serve):
    server = serve("--paused", **capped(300, cpu_seconds=120))
    for scene in [plant(23), plant(17, radius=0.01, solid_radius=1, sides=64)]:
        assert "out of memory" in refusal(server, "/api/worlds", {"scene": scene})
    create(server, "modest", plant(8, radius=0.01))


@unsanitized
def test_an_export_that_does_not_fit_in_memory_is_refused(serve, tmp_path):
    # A tiled texture is baked into a mesh for each size.
    shapes = [{"type": "sphere", "radius": 1 + i / 1e4} for i in range(6000)]
    balls = [
        {"name": f"ball{i}", "visual": {"shape": shape, "material": "tiled"}}
        for i, shape in enumerate(shapes)
    ]
    scene = {"materials": {"tiled": {"texture": {"type": "checker"}, "tile": 1}}, "bodies": balls}
    server = serve(write_scene(tmp_path, scene), "--paused", **capped(300, cpu_seconds=120))
    one = server.request("GET", f"{MAIN}/run.glb?only=ball1", status=200).body
    assert "out of memory" in server.get(f"{MAIN}/run.glb", 503)["detail"]
    assert server.request("GET", f"{MAIN}/run.glb?only=ball1", status=200).body == one


@unsanitized
@pytest.mark.parametrize("route", ["state?tick=0", "step"])
def test_replies_that_do_not_fit_in_memory_are_refused(serve, tmp_path, route):
    names = [f"{i}{'x' * 100}" for i in range(200)]
    grid = {"count": [1, 10, 10], "spacing": 2}
    places = [{"template": "pea", "name": name, "grid": grid} for name in names]
    scene = {**crowd(2500, 2), "place": places}
    server = serve(write_scene(tmp_path, scene), "--paused", **capped(200, cpu_seconds=120))

    # A reply that its client does not read stays in memory.
    unread = []
    while not unread or unread[-1].status == 200:
        connection = server.connect()
        if route == "step":
            body = b'{"ticks": 0, "observe": ["bodies"]}'
            connection.request("POST", f"{MAIN}/step", body, {"Content-Type": "application/json"})
        else:
            connection.request("GET", f"{MAIN}/{route}")
        unread.append(connection.getresponse())
    detail = unread[-1].read().decode()
    assert "out of memory" in detail and ("carried out" in detail) == (route == "step")
    assert "out of memory" in server.get(f"{MAIN}/scene", 503)["detail"]

    for reply in unread:
        reply.close()
    wait_until(lambda: server.request("GET", f"{MAIN}/state").status == 200)


@unsanitized
@pytest.mark.parametrize("name", ["dense.ply", "dense.gltf", "small.obj"])
def test_a_mesh_that_does_not_fit_in_memory_is_not_called_damaged(serve, tmp_path, name):
    server = serve(write_scene(tmp_path, {}), "--paused", **capped(200, cpu_seconds=120))
    vertices = 6_000_000
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\n"
    header += "".join(f"property uchar {key}\n" for key in ["x", "y", "z", "red", "nx"])
    header += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    contents = {
        "dense.ply": header + "\0" * 5 * vertices + "\3" + "\0" * 12,
        "dense.gltf": '{"asset": {"version": "2.0"}, "nodes": [' + "{}," * 1_000_000 + "{}]}",
        "small.obj": "mtllib huge.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    }
    (tmp_path / name).write_text(contents[name])
    (tmp_path / "huge.mtl").touch()
    os.truncate(tmp_path / "huge.mtl", 1 << 30)
    detail = refusal(server, "/api/worlds", {"file": f"scene:{name}"})
    assert "out of memory" in detail and "damaged" not in detail


def test_a_batch_of_stage_changes_takes_memory_and_time_by_its_length(serve):
    server = serve("--paused", **capped(400, cpu_seconds=20))
    commands = []
    for i in range(8000):
        commands.append({"op": "set_stage", "materials": {f"m{i}": {"color": [i / 8000, 0, 0]}}})
        commands.append({"op": "spawn", "body": box(f"b{i}", [2 * i, 0, 0], material=f"m{i}")})
    command(server, *commands)
    assert len(server.get(f"{MAIN}/scene")["materials"]) == 8000
    in_use = command(server, *commands[:8:2], {"op": "set_stage", "materials": {"m7": None}}, status=400)
    assert '"b7"' in in_use["detail"]


def test_a_batch_of_removals_takes_time_by_its_length(serve, tmp_path):
    (tmp_path / "snake.urdf").write_text(snake(2))
    robots = [{"name": f"r{i}", "file": "snake.urdf", "position": [0, i, 0]} for i in range(8000)]
    server = serve(write_scene(tmp_path, {"robots": robots}), "--paused", **capped(2000, cpu_seconds=20))
    command(server, *({"op": "remove", "robot": f"r{i}"} for i in range(1, 8000)))
    state = step(server, observe=["bodies", "joints"])
    assert [part["name"] for part in state["bodies"] + state["joints"]] == [
        f"r0/{name}" for name in ["l0", "l1", "l2", "j1", "j2"]
    ]


def test_a_world_that_outgrows_a_temporary_recording_is_paused_and_the_others_go_on(serve, tmp_path):
    server = serve(write_scene(tmp_path, adrift()), "--history-budget", 1)
    hog = create(server, "hog", {"bodies": [GROUND, box("box", [0, 0, 0.5])]})
    server.post(f"{hog}/resume", {"speed": 0})
    assert "--history-budget" in wait_until(lambda: server.get(hog)["problem"], seconds=30)
    assert len(server.request("GET", f"{hog}/recording", status=200).body) < 3 << 20
    server.post(f"{hog}/step", status=413)
    assert not server.get(MAIN)["paused"] and server.get(f"{hog}/state?tick=777")["tick"] == 777
    server.post(f"{hog}/reset")
    step(server, 100, world=hog)
