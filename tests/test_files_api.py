"""Files, uploads, the lists of assets, and the server's own metrics."""

import io
import json
import os
import re
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

from support.harness import MAIN, by_name, write_scene
from support.scene_parts import tetrahedron

FILES = "/api/files/scene"
DIGITS = b"0123456789"
PIXELS = np.random.default_rng(1).integers(0, 256, (4, 8, 4), dtype=np.uint8)
BOX = {"type": "box", "size": [1, 1, 1]}


@pytest.fixture(scope="module")
def server(serve_for_module, tmp_path_factory):
    outside = tmp_path_factory.mktemp("files")
    (outside / "secret.txt").write_text("outside the root")
    folder = outside / "root"
    (folder / "sorted" / "zone").mkdir(parents=True)
    for age, (name, size) in enumerate([("a10", 1), ("a9", 3), ("b", 2)]):
        (folder / "sorted" / name).write_bytes(b"x" * size)
        os.utime(folder / "sorted" / name, (0, 1000 - age))
    for name in ["digits.bin", ".hidden", "page.html", "drawing.svg", "script.js", "100% #1 é?.txt"]:
        (folder / name).write_bytes(DIGITS)
    (folder / "escape.txt").symlink_to(outside / "secret.txt")
    (folder / "tetrahedron.obj").write_text(tetrahedron(1, 2, 3))
    Image.fromarray(PIXELS).save(folder / "noise.png")
    bodies = [
        {"name": "direct", "shape": BOX, "texture": "noise.png"},
        {"name": "indirect", "shape": BOX, "material": "noisy"},
        {"name": "rock", "shape": {"type": "hull", "file": "tetrahedron.obj"}},
    ]
    scene = {"materials": {"noisy": {"texture": "noise.png"}}, "bodies": bodies}
    return serve_for_module(write_scene(folder, scene), "--paused")


def picture(server, path):
    return np.asarray(Image.open(io.BytesIO(server.request("GET", path, status=200).body)).convert("RGBA"))


def user_names(asset):
    return {user["name"] for user in asset["users"]}


@pytest.mark.parametrize(
    "query, names",
    [
        ("", "zone a9 a10 b"),
        ("?sort=size&descending=1", "zone a9 b a10"),
        ("?sort=modified", "zone b a9 a10"),
        ("?offset=1&limit=2", "a9 a10"),
    ],
)
def test_listing_order(server, query, names):
    listing = server.get(f"{FILES}/sorted{query}")
    assert [entry["name"] for entry in listing["entries"]] == names.split()
    assert listing["total"] == 4


def test_odd_names_are_listed_and_served(server):
    entry = by_name(server.get(FILES)["entries"])["100% #1 é?.txt"]
    assert (entry["type"], entry["size"]) == ("file", 10)
    assert server.request("GET", f"{FILES}/{quote(entry['name'])}").body == DIGITS


@pytest.mark.parametrize("path", [".hidden", "escape.txt", "../secret.txt", "%2e%2e%2fsecret.txt"])
def test_nothing_hidden_or_outside_is_served(server, path):
    assert path not in by_name(server.get(FILES)["entries"])
    for prefix in [FILES, "/files/scene"]:
        assert server.request("GET", f"{prefix}/{path}").status in (403, 404)


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", "script.js"])
def test_active_content_is_served_as_text(server, name):
    headers = server.request("GET", f"{FILES}/{name}", status=200).headers
    assert headers["Content-Type"].startswith("text/plain")
    assert "sandbox" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "wanted, status, span, body",
    [
        ("2-4", 206, "2-4/10", b"234"),
        ("7-", 206, "7-9/10", b"789"),
        ("-2", 206, "8-9/10", b"89"),
        ("-99", 206, "0-9/10", DIGITS),
        ("8-99999999999999999999999", 206, "8-9/10", b"89"),
        ("10-", 416, "*/10", None),
        ("-0", 416, "*/10", None),
        ("4-2", 200, None, DIGITS),
        ("0-1,4-5", 200, None, DIGITS),
    ],
)
def test_ranges(server, wanted, status, span, body):
    reply = server.request("GET", f"{FILES}/digits.bin", headers={"Range": f"bytes={wanted}"}, status=status)
    assert reply.headers["Content-Range"] == (span and f"bytes {span}")
    assert body is None or reply.body == body


def test_a_download_ends_when_its_client_leaves_or_its_file_shrinks(serve, tmp_path):
    size = 1 << 30
    with open(tmp_path / "large.bin", "wb") as file:
        file.truncate(size)
    server = serve("--paused", "--idle-seconds", 1, "--root", f"data={tmp_path}")

    def start_download():
        connection = server.connect()
        connection.request("GET", "/api/files/data/large.bin")
        reply = connection.getresponse()
        assert reply.length == size and reply.read(1 << 20) == bytes(1 << 20)
        return connection, reply

    for _ in range(20):
        start_download()[0].close()
    connection, reply = start_download()
    os.truncate(tmp_path / "large.bin", 0)
    assert sum(map(len, iter(lambda: reply.read(1 << 20), b""))) < size // 2
    connection.close()
    server.get("/healthz")


def test_conditional_requests(server):
    path = f"{FILES}/digits.bin"
    headers = server.request("GET", path).headers
    for condition, status in [
        ({"If-None-Match": headers["ETag"]}, 304),
        ({"If-Modified-Since": headers["Last-Modified"]}, 304),
        ({"If-Modified-Since": "Sun, 06 Nov 1994 08:49:37 GMT"}, 200),
        ({"If-None-Match": '"other"', "If-Modified-Since": headers["Last-Modified"]}, 200),
        ({"Range": "bytes=0-0", "If-Range": headers["ETag"]}, 206),
        ({"Range": "bytes=0-0", "If-Range": '"other"'}, 200),
    ]:
        server.request("GET", path, headers=condition, status=status)


def test_an_upload_becomes_a_world(server):
    path = "/api/files/uploads/mine/scene.json"
    server.request("PUT", path, b"", status=201)
    assert server.request("GET", path, status=200).body == b""
    stored = server.request("PUT", path, {"bodies": [{"name": "mine", "shape": BOX}]}, status=200).json
    server.post("/api/worlds", {"name": "uploaded", "file": stored["file"]})
    assert server.get("/api/worlds/uploaded/state")["bodies"][0]["name"] == "mine"
    server.request("PUT", f"{FILES}/new.txt", b"x", status=405)
    server.request("PUT", "/api/files/uploads/%2e%2e/new.txt", b"x", status=403)


def test_textures(server):
    (texture,) = server.get("/api/textures")["textures"]
    assert (texture["width"], texture["height"], texture["mip_levels"]) == (8, 4, 4)
    assert user_names(texture) == {"direct", "indirect", "noisy"}
    path = f"/api/textures/{texture['id']}.png"
    assert np.array_equal(picture(server, path), PIXELS)
    assert np.array_equal(picture(server, path + "?channel=a")[..., 0], PIXELS[..., 3])
    halved = np.floor(PIXELS.reshape(2, 2, 4, 2, 4).mean(axis=(1, 3)) + 0.5)
    assert np.array_equal(picture(server, path + "?thumbnail=4"), halved)
    assert np.array_equal(picture(server, f"{FILES}/noise.png?thumbnail=4"), halved)
    server.get("/api/textures/nonsense.png", status=404)


def test_meshes_and_materials(server):
    (mesh,) = server.get("/api/meshes")["meshes"]
    assert (mesh["triangles"], mesh["closed"], mesh["bounds"]) == (4, True, [[0, 0, 0], [1, 2, 3]])
    assert [(collider["hulls"], collider["points"]) for collider in mesh["colliders"]] == [(1, 4)]
    assert user_names(mesh) == {"rock"}
    (material,) = server.get("/api/materials")["materials"]
    assert user_names(material) == {"indirect"}


def test_metrics_are_prometheus_text(server):
    def read_samples():
        text = server.request("GET", "/metrics", status=200).text
        described = re.findall(r"^# TYPE (\w+) (?:counter|gauge)$", text, re.M)
        assert len(described) == len(set(described))
        samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
        for name in samples:
            assert re.fullmatch(r'(\w+)(\{\w+="[^"]*"(,\w+="[^"]*")*\})?', name)[1] in described
        return samples

    refusals = 'orrery_http_requests_total{status="4xx"}'
    server.get("/nowhere", status=404)
    before = float(read_samples()[refusals])
    server.get("/nowhere", status=404)
    assert float(read_samples()[refusals]) == before + 1


def test_trace_names_stages_and_threads(server):
    server.post(f"{MAIN}/step", {"ticks": 3})
    events = server.get("/api/trace")["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert len(spans) >= 3 and all(span["dur"] >= 0 for span in spans)
    assert {span["tid"] for span in spans} & {event["tid"] for event in events if event["ph"] == "M"}


def test_openapi_references_resolve(server):
    api = server.get("/openapi.json")
    references = set(re.findall(r'"\$ref": "#/components/(\w+)/([^"]+)"', json.dumps(api)))
    assert len(references) > 1
    for section, name in references:
        assert name in api["components"][section]
