"""Each stated limit at its default: what is just within it works, and what is far past it is refused.

All run under caps on memory and CPU time. For a refusal the caps are far too small to do the work.
"""

import json
import socket
import struct
import zlib

import pytest
from PIL import Image
from support.harness import MAIN, orrery, orrery_json, wait_until, write_scene
from support.processes import allow_descriptors, capped

QUICK = {"mebibytes": 200, "cpu_seconds": 5}
BOX = {"shape": {"type": "box", "size": [1, 1, 1]}}


def refusal(*arguments):
    return orrery(*arguments, status=2, **capped(**QUICK)).stderr


@pytest.fixture
def server(serve):
    return serve("--paused", "--threads", 2, **capped(mebibytes=400, cpu_seconds=20))


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


def head(path, *lines):
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", "Content-Type: application/json", *lines]
    return "\r\n".join([*lines, "", ""]).encode()


def test_a_request_of_16_mib_is_taken_and_a_terabyte_is_refused_unread(server):
    server.request("POST", f"{MAIN}/step", b"{}".ljust(16 << 20), status=200)
    with connect(server) as client:
        client.sendall(head(f"{MAIN}/step", f"Content-Length: {1 << 40}"))
        reply = client.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 413") and b"--max-request-bytes" in reply


def test_a_chunked_request_with_no_end_is_cut_off(server):
    chunk = b"100000\r\n" + b" " * 0x100000 + b"\r\n"
    with connect(server) as client, pytest.raises(ConnectionError):
        client.sendall(head(f"{MAIN}/step", "Transfer-Encoding: chunked"))
        for _ in range(1024):
            client.sendall(chunk)
    assert server.get(f"{MAIN}/state")["tick"] == 0


def test_json_depth(tmp_path, server):
    def nested(depth):
        return b'{"title": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"

    scene = tmp_path / "scene.json"
    for depth, is_too_deep in [(64, False), (65, True), (5_000_000, True)]:
        scene.write_bytes(nested(depth))
        detail = server.request("POST", f"{MAIN}/step", nested(depth)).json["detail"]
        for message in [refusal("run", scene, "--ticks", 1), detail]:
            assert ("limit of 64" in message) == is_too_deep, message


def grid_of_boxes(folder, count):
    place = {"template": "box", "grid": {"count": count, "spacing": [2, 2, 2]}}
    return write_scene(folder, {"templates": {"box": {**BOX, "mass": 1}}, "place": [place], "substeps": 1})


@pytest.mark.long
def test_200_000_bodies_step_and_one_more_is_refused(tmp_path, serve):
    scene = grid_of_boxes(tmp_path, [500, 400, 1])
    server = serve(scene, "--paused", **capped(mebibytes=3000, cpu_seconds=120))
    server.post(f"{MAIN}/step", {"ticks": 2})
    assert server.get(f"{MAIN}/bodies?limit=1")["total"] == 200_000
    refused = server.post(f"{MAIN}/commands", {"commands": [{"op": "spawn", "body": BOX}]}, status=413)
    assert "--max-bodies" in refused["detail"]


def test_a_billion_bodies_are_refused(tmp_path):
    assert "--max-bodies" in refusal("run", grid_of_boxes(tmp_path, [1000, 1000, 1000]), "--ticks", 1)


def test_256_worlds_step_and_no_more_are_made(serve):
    server = serve("--paused", "--threads", 2, **capped(mebibytes=1000, cpu_seconds=20))
    for i in range(1, 256):
        server.post("/api/worlds", {"name": f"w{i}", "scene": {"bodies": [BOX]}})
        assert server.post(f"/api/worlds/w{i}/step")["tick"] == 1
    for i in range(256, 600):
        assert (
            "--max-worlds" in server.post("/api/worlds", {"name": f"w{i}", "scene": {}}, status=413)["detail"]
        )


def test_1000_connections_are_served_and_more_are_told_why_not(server):
    def ask(client):
        client.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return client.recv(4096)

    allow_descriptors(2048)
    clients = [connect(server) for _ in range(1000)]
    assert all(ask(client).startswith(b"HTTP/1.1 200") for client in clients)
    for _ in range(2000):
        with connect(server) as extra:
            reply = ask(extra) + extra.makefile("rb").read()
        assert reply.startswith(b"HTTP/1.1 503") and b"--max-connections" in reply
    for client in clients:
        client.close()
    wait_until(lambda: server.request("GET", "/healthz").status == 200)


@pytest.mark.long
def test_a_frame_of_8192_a_side_is_drawn(tmp_path):
    scene, frame = write_scene(tmp_path, {"bodies": [BOX]}), tmp_path / "frame.png"
    orrery("render", scene, "--width", 8192, "--height", 8192, "-o", frame, **capped(3000, 120))
    assert Image.open(frame).size == (8192, 8192)


def test_a_huge_frame_is_refused(tmp_path, server):
    scene = write_scene(tmp_path, {"bodies": [BOX]})
    for side in [8193, 1_000_000]:
        assert "8192" in refusal("render", scene, "--width", side, "--height", side, "-o", tmp_path / "x.png")
        reply = server.request("GET", f"{MAIN}/frame.png?width={side}&height={side}", status=400)
        assert "--max-frame-side" in reply.json["detail"]
    scene = write_scene(tmp_path, {"views": [{"name": "main", "width": 1_000_000}]})
    assert "8192" in refusal("run", scene, "--ticks", 1)


def write_black_png(path, side, rows):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((1 + (side + 7) // 8) * rows), 1))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))
    return path


@pytest.mark.long
def test_an_image_of_16384_a_side_loads(tmp_path):
    report = orrery_json("check", write_black_png(tmp_path / "big.png", 16384, 16384), **capped(3000, 120))
    assert (report["width"], report["height"]) == (16384, 16384)


@pytest.mark.parametrize("side", [16385, 1_000_000])
def test_a_huge_image_is_refused(tmp_path, side):
    assert "--max-image-side" in refusal("check", write_black_png(tmp_path / "huge.png", side, 1))


def write_fans(path, triangles):
    """An OBJ file of triangles in pairs, all on the same four vertices."""
    with path.open("wb") as file:
        file.write(b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n")
        for _ in range(triangles // 200_000):
            file.write(b"f 1 2 3 4\n" * 100_000)
    return path


@pytest.mark.long
def test_20_million_triangles_load(tmp_path):
    mesh = write_fans(tmp_path / "big.obj", 20_000_000)
    assert orrery_json("check", mesh, timeout=1200, **capped(12000, 300))["triangles"] == 20_000_000


def test_an_obj_past_the_limit_is_refused_without_being_held(tmp_path):
    mesh = write_fans(tmp_path / "huge.obj", 20_200_000)
    with mesh.open("ab") as file:
        file.truncate(300 << 20)
    try:
        assert "--max-triangles" in refusal("check", mesh)
    finally:
        mesh.unlink()


def gltf_of_one_triangle_repeated(count, uri=None):
    """Its buffer is all zeros: three positions, then a byte for each corner."""
    document = {
        "asset": {"version": "2.0", "generator": 'a "test" }'},
        "buffers": [{"byteLength": 36 + 3 * count, **({"uri": uri} if uri else {})}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 36},
            {"buffer": 0, "byteOffset": 36, "byteLength": 3 * count},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 3 * count, "type": "SCALAR"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    return json.dumps(document).encode()


def write_with_zeros(path, start, zeros):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(len(start) + zeros)
    return path


def test_gltf_and_collada_past_the_limit_are_refused_without_being_held(tmp_path):
    count = 100_000_000
    size = 36 + 3 * count
    write_with_zeros(tmp_path / "huge.bin", b"", size)
    (tmp_path / "huge.gltf").write_bytes(gltf_of_one_triangle_repeated(count, "huge.bin"))

    text = gltf_of_one_triangle_repeated(count).ljust(1000)
    head = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON")
    write_with_zeros(tmp_path / "huge.glb", head + text + struct.pack("<I4s", size, b"BIN"), size)

    # No one list of faces is over the limit. What would follow them is never looked at.
    faces = '<triangles count="15000000"><p>0 1 2</p></triangles><polylist count="15000000"><p>'
    start = f"<COLLADA><library_geometries><geometry><mesh><float_array>{'0 ' * 500_000}</float_array>{faces}"
    write_with_zeros(tmp_path / "huge.dae", start.encode(), size)

    for name in "huge.gltf", "huge.glb", "huge.dae":
        assert "--max-triangles" in refusal("check", tmp_path / name), name


def test_a_header_that_promises_a_billion_triangles_is_refused(tmp_path):
    (tmp_path / "huge.ply").write_text(
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nelement face 1000000000\n"
        "property list uchar int vertex_indices\nend_header\n"
    )
    (tmp_path / "huge.stl").write_bytes(bytes(80) + struct.pack("<I", 1_000_000_000))
    assert "--max-triangles" in refusal("check", tmp_path / "huge.ply")
    assert "1000000000 triangles" in refusal("check", tmp_path / "huge.stl")


def test_a_file_of_a_terabyte_is_refused(tmp_path):
    mesh = tmp_path / "sparse.obj"
    with mesh.open("wb") as file:
        file.truncate(1 << 40)
    try:
        assert "--max-file-bytes" in refusal("check", mesh)
    finally:
        mesh.unlink()


def test_l_system_symbols(tmp_path):
    def plant(iterations):
        """Its word has 1 + 9 * 10 ** iterations symbols."""
        shape = {
            "type": "lsystem",
            "axiom": "F" + "A" * 9,
            "rules": {"A": "A" * 10},
            "iterations": iterations,
        }
        return write_scene(tmp_path, {"bodies": [{"shape": shape}]})

    orrery("run", plant(6), "--ticks", 1, **capped(**QUICK))
    assert "--max-symbols" in refusal("run", plant(60), "--ticks", 1)
