"""What stands between a request and the renderer: parameters, the queue, sharing, video and previews."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support.harness import MAIN, orrery, wait_until, write_scene
from support.pictures import centroid, decode, fetch, frame_counts, query
from support.recordings import pretend_another_engine_made
from support.scene_parts import tetrahedron

SCENE = {
    "gravity": [0, 0, 0],
    "materials": {"ruby red": {"color": "#ff0000", "unlit": True}},
    "bodies": [
        {
            "name": "top",
            "shape": {"type": "box", "size": [1, 1, 1]},
            "mass": 1,
            "angular_velocity": [0, 0, 2],
        },
        {"name": "wedge", "shape": {"type": "hull", "file": "wedge.obj"}, "position": [3, 0, 0]},
    ],
    "views": [{"name": "main", "eye": [2, -5, 2], "target": [1, 0, 0], "width": 64, "height": 48}],
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    (folder / "wedge.obj").write_text(tetrahedron(2, 0.2, 0.2))
    return write_scene(folder, SCENE)


@pytest.fixture(scope="module")
def server(serve_for_module, scene):
    return serve_for_module(scene, "--paused")


@pytest.fixture
def world(server):
    server.post("/api/worlds", {"name": "trial", "file": "scene:scene.json"})
    yield "/api/worlds/trial"
    server.request("DELETE", "/api/worlds/trial")


class Video:
    def __init__(self, server, path):
        self.last = None
        self.connection = server.connect()
        self.connection.request("GET", path)
        self.reply = self.connection.getresponse()
        assert self.reply.headers["Content-Type"].startswith("multipart/x-mixed-replace"), self.reply.read()

    def next(self):
        """The tick and the bytes of the next frame that is no repeat, or None at the end."""
        while (part := self.next_part()) and part == self.last:
            pass
        self.last = part
        return part

    def next_part(self):
        headers = {}
        while (line := self.reply.readline()) and (line.strip() or "Content-Length" not in headers):
            name, _, value = line.decode().strip().partition(": ")
            headers[name] = value
        if not line:
            return None
        return float(headers["Orrery-Tick"]), self.reply.read(int(headers["Content-Length"]))

    def close(self):
        self.reply.close()
        self.connection.close()


def viewers(server):
    lines = server.request("GET", "/metrics").text.splitlines()
    return sum(float(line.split()[1]) for line in lines if line.startswith("orrery_video_viewers"))


@pytest.mark.parametrize(
    "parameters, named",
    [
        ("width=0", "width must be a whole number from 1 to 8192"),
        ("width=1.5", "width"),
        ("height=8193", "--max-frame-side"),
        ("width=5000&aa=2", "aa"),
        ("aa=3", "aa"),
        ("eye=1,2", "eye"),
        ("eye=1,2,nan", "eye"),
        ("eye=1,2,3&target=1,2,3", "target"),
        ("up=0,0,0", "up"),
        ("fov_deg=180", "fov_deg"),
        ("fov_deg=40&fx=500", "fov_deg"),
        ("fx=-1", "fx"),
        ("near=5&far=1", "near"),
        ("shadows=maybe", "shadows"),
        ("tick=-1", "tick"),
        ("tick=", "tick"),
        ("overlay=contacts,colider", '"colliders"'),
        ("view=mian", '"main"'),
        ("widht=3", "width"),
        ("select=" + "x" * 300, "select"),
    ],
)
@pytest.mark.parametrize("name", ["frame.png", "stream.mjpeg"])
def test_a_bad_parameter_is_named(server, name, parameters, named):
    assert named in server.get(f"{MAIN}/{name}?{parameters}", status=400)["detail"]


@pytest.mark.parametrize(
    "path",
    [
        "frame.png?tick=1",
        "frame.png?run=99",
        "stream.mjpeg?tick=1",
        "targets/none.png",
        "materials/none/preview.png",
    ],
)
def test_what_is_not_there_is_not_found(server, path):
    server.get(f"{MAIN}/{path}", status=404)


def test_replies_name_their_run_and_tick(server, world):
    run = server.post(f"{world}/step", {"ticks": 5})["run"]
    for name in ["frame.png", "frame.jpg", "depth.npy", "ids.npy", "camera.json", "views"]:
        headers = server.request("GET", f"{world}/{name}", status=200).headers
        assert (headers["Orrery-Run"], headers["Orrery-Tick"]) == (str(run), "5")


def test_one_side_keeps_the_shape_of_the_view(server):
    assert fetch(server, "frame.png", width=20).shape == (15, 20, 3)
    assert fetch(server, "frame.jpg", height=9).shape == (9, 12, 3)
    assert fetch(server, "frame.png", width=1, height=1).shape == (1, 1, 3)


def test_identical_requests_share_a_render(server):
    drawn = frame_counts(server)["drawn"]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: server.request("GET", f"{MAIN}/frame.png?width=333"), range(16)))
    assert {(reply.status, reply.body) for reply in replies} == {(200, replies[0].body)}
    assert frame_counts(server)["drawn"] == drawn + 1


def test_an_edit_is_never_hidden_by_an_earlier_frame(server, world):
    for color in [[255, 0, 0], [0, 255, 0], [0, 0, 255]]:
        paint = {"op": "set", "body": "top", "color": [c / 255 for c in color], "material": {"unlit": True}}
        server.post(f"{world}/commands", {"commands": [paint]})
        assert fetch(server, "frame.png", world, target=[0, 0, 0])[24, 32].tolist() == color


def test_a_full_queue_refuses_and_abandoned_frames_are_not_drawn(server):
    before = frame_counts(server)
    clients = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(60)]
    for number, client in enumerate(clients):
        path = f"{MAIN}/frame.jpg?width=1500&aa=2&trail_ticks={number + 1}"
        client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    wait_until(lambda: frame_counts(server)["refused"] > before["refused"])
    refusal = wait_until(lambda: next((head for head in map(peek, clients) if b" 503 " in head), None))
    assert b"Retry-After:" in refusal
    for client in clients:
        client.close()
    wait_until(lambda: server.get("/api/display")["queue"]["waiting"] == 0)
    assert frame_counts(server)["abandoned"] > before["abandoned"]
    assert fetch(server, "frame.png", width=8).shape == (6, 8, 3)


def peek(client):
    try:
        return client.recv(1000, socket.MSG_DONTWAIT | socket.MSG_PEEK)
    except BlockingIOError:
        return b""


def test_viewers_share_one_render_for_each_change(server, world):
    drawn = frame_counts(server)["drawn"]
    videos = [Video(server, f"{world}/stream.mjpeg?fps=240") for _ in range(3)]
    for tick in range(3):
        frames = {video.next() for video in videos}
        assert frames == {(tick, server.request("GET", f"{world}/frame.jpg?tick={tick}").body)}
        if tick < 2:
            server.post(f"{world}/step")
    assert frame_counts(server)["drawn"] == drawn + 3

    for video in videos:
        video.close()
    wait_until(lambda: viewers(server) == 0)
    server.post(f"{world}/step")
    assert frame_counts(server)["drawn"] == drawn + 3


def test_the_last_frame_before_a_lull_comes_twice(server, world):
    """A browser shows a frame only once the next has begun."""
    video = Video(server, f"{world}/stream.mjpeg")
    assert video.next_part() == video.next_part()
    server.post(f"{world}/step")
    assert [video.next_part()[0] for _ in range(2)] == [1, 1]
    video.close()


def test_a_viewer_that_reads_nothing_holds_nobody_up(server, world):
    path = f"{world}/stream.mjpeg?width=400&quality=100&fps=240"
    stalled, watching = Video(server, path), Video(server, path)
    server.post(f"{world}/resume", {"speed": 0})
    ticks = [watching.next()[0] for _ in range(30)]
    assert ticks == sorted(ticks) and ticks[-1] > 0
    stalled.close()
    watching.close()


def test_a_slow_world_is_shown_between_its_ticks(server, world):
    video = Video(server, f"{world}/stream.mjpeg")
    server.post(f"{world}/resume", {"speed": 0.05})
    wait_until(lambda: video.next()[0] % 1)
    video.close()


def test_a_stream_plays_history_to_its_end(server, world):
    server.post(f"{world}/step", {"ticks": 30})
    ticks = [tick for tick, _ in iter(Video(server, f"{world}/stream.mjpeg?tick=10").next, None)]
    assert ticks[0] == 10 and ticks == sorted(ticks) and ticks[-1] == 30


def test_a_stream_is_judged_by_the_moment_that_it_starts_from(server):
    scene = {"bodies": SCENE["bodies"][:1], "views": [{"follow": "top", "eye": [0, -4, 1], "width": 16}]}
    server.post("/api/worlds", {"name": "chase", "scene": scene})
    world = "/api/worlds/chase"
    server.post(f"{world}/step", {"ticks": 2})
    server.post(f"{world}/step", {"commands": [{"op": "remove", "body": "top"}]})
    assert "top" in server.get(f"{world}/stream.mjpeg", status=404)["detail"]
    assert "999" in server.get(f"{world}/stream.mjpeg?run=999", status=404)["detail"]
    video = Video(server, f"{world}/stream.mjpeg?tick=0")
    assert video.next()[0] == 0
    video.close()
    server.request("DELETE", world)


def test_a_viewer_that_leaves_before_its_stream_begins_is_forgotten(server, world):
    for width in range(200, 210):
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            target = f"{world}/stream.mjpeg?width={width}"
            client.sendall(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    fetch(server, "frame.png", world, width=17)
    wait_until(lambda: viewers(server) == 0)


def test_frames_give_way_once_a_world_runs(serve, scene):
    server = serve(scene, "--paused")

    def after_a_frame(width):
        fetch(server, "frame.png", width=width)
        tasks = Path(f"/proc/{server.process.pid}/task").iterdir()
        return {
            (task / "comm").read_text().strip().split("-")[0]: os.getpriority(os.PRIO_PROCESS, int(task.name))
            for task in tasks
        }

    usual = os.getpriority(os.PRIO_PROCESS, 0)
    lower = min(usual + 10, 19)
    assert [after_a_frame(18)[name] for name in ("gl", "encode")] == [usual, usual]
    server.post(f"{MAIN}/resume")
    niceness = after_a_frame(19)
    assert [niceness[name] for name in ("http", "gl", "encode")] == [usual, lower, lower]
    assert niceness.get("llvmpipe", lower) == lower  # on one core it starts no threads
    assert {value for name, value in niceness.items() if name.startswith("world")} == {usual}


def test_a_stream_ends_with_its_world(server, world):
    video = Video(server, f"{world}/stream.mjpeg")
    video.next()
    server.request("DELETE", world)
    assert video.next() is None


def test_a_server_stops_cleanly_with_frames_and_video_under_way(serve, scene, tmp_path):
    server = serve(scene, "--record", tmp_path / "run.orrery")
    video = Video(server, f"{MAIN}/stream.mjpeg")
    video.next()
    clients = [server.connect() for _ in range(6)]
    for number, client in enumerate(clients):
        client.request("GET", f"{MAIN}/frame.png?width={900 + number}")
    assert server.stop() == 0
    assert [path.name for path in tmp_path.iterdir()] == ["run.orrery"]


def test_without_gl_physics_works_and_frames_name_the_package(serve, scene, tmp_path):
    for library in ["libOSMesa.so.8", "libOSMesa.so.6", "libOSMesa.so", "libEGL.so.1", "libEGL.so"]:
        (tmp_path / library).write_text("not a library")
    server = serve(scene, "--paused", env={**os.environ, "LD_LIBRARY_PATH": str(tmp_path)})
    assert server.post(f"{MAIN}/step")["tick"] == 1
    assert "libosmesa6" in server.get(f"{MAIN}/frame.png", status=503)["detail"]
    assert "libosmesa6" in server.get(f"{MAIN}/stream.mjpeg", status=503)["detail"]
    assert not server.get("/api/display")["available"]
    assert fetch(server, "camera.json")["width"] == 64


def test_a_frame_says_when_it_comes_from_another_engines_poses(serve, scene, tmp_path):
    recording = tmp_path / "spin.orrery"
    orrery("run", scene, "--ticks", 12, "--record", recording)
    own = serve(recording)
    exact = own.request("GET", f"{MAIN}/frame.png?tick=9", status=200)
    own.stop()
    pretend_another_engine_made(recording)
    server = serve(recording)
    foreign = server.request("GET", f"{MAIN}/frame.png?tick=9", status=200)
    assert (exact.headers["Orrery-Exact"], foreign.headers["Orrery-Exact"]) == (None, "false")
    assert foreign.body == exact.body
    assert server.request("GET", f"{MAIN}/camera.json?tick=9.5").headers["Orrery-Exact"] == "false"


def test_statistics_count_what_is_in_view_and_list_the_targets(server):
    both = fetch(server, "stats.json")
    one = fetch(server, "stats.json", target=[0, 0, 0], fov_deg=10)
    assert (both["counts"]["models_in_view"], one["counts"]["models_in_view"]) == (2, 1)
    assert "opaque" in [entry["name"] for entry in both["passes"]]
    assert server.get("/api/display")["last_frame"]["counts"] == one["counts"]
    for target in both["targets"]:
        assert fetch(server, f"targets/{target['name']}.png").shape == (target["height"], target["width"], 3)


def test_the_renderers_memory_is_a_metric(server):
    fetch(server, "frame.png", width=400, height=300)
    lines = server.request("GET", "/metrics").text.splitlines()
    [line] = [line for line in lines if line.startswith('orrery_memory_bytes{subsystem="renderer"}')]
    assert float(line.split()[1]) >= 400 * 300 * 4


def test_a_material_preview_is_a_ball_of_it(server):
    red = (fetch(server, "materials/ruby%20red/preview.png", width=64) == [255, 0, 0]).all(axis=-1)
    assert centroid(red) == pytest.approx([31.5, 31.5], abs=0.2) and 0.45 < red.mean() < np.pi / 4


def test_a_mesh_preview_turns(server):
    mesh = server.get("/api/meshes")["meshes"][0]["id"]

    def preview(**parameters):
        path = f"/api/meshes/{mesh}/preview.png{query(width=64, pitch_deg=0, **parameters)}"
        return decode(server.request("GET", path, status=200).body)

    def width_of(picture):
        return (picture != picture[0, 0]).any(axis=(0, 2)).sum()

    assert width_of(preview(yaw_deg=0)) > 50 and 2 < width_of(preview(yaw_deg=90)) < 12
    assert (preview(up_axis="z") == preview()).all() and (preview(up_axis="y") != preview()).any()
    assert (preview(collider=1) != preview()).any()
    server.get(f"/api/meshes/{'0' * 32}/preview.png", status=404)
