"""The whole job on real files: a duck, a spider and a bunny are dropped, served, seen and recorded."""

import shutil

import numpy as np
import pytest

from support.harness import MAIN, SAMPLES, by_name, needs_samples, orrery_json, write_scene
from support.pictures import decode, fetch

pytestmark = needs_samples

# The file of each, and a scale that makes it about a metre across.
MODELS = {
    "duck": ("duck/duck.obj", 0.6),
    "spider": ("spider/spider.obj", 0.008),
    "bunny": ("stanford-bunny.obj", 6),
}
# The spider has a fifth, which none of its faces use.
TEXTURES = ["duck/duckCM.png"] + [
    f"spider/{name}.jpg" for name in ["SpiderTex", "drkwood2", "engineflare1", "wal67ar_small"]
]
REST_TICK = 300


def dropped(name, x):
    file, scale = MODELS[name]
    shape = {"type": "hull", "file": file, "up": "y", "scale": scale}
    return {"name": name, "shape": shape, "density": 300, "position": [x, 0, 0.8]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for name in ["duck", "spider"]:
        shutil.copytree(SAMPLES / "obj" / name, folder / name)
    shutil.copy(SAMPLES / "obj" / "stanford-bunny.obj", folder)
    return folder


@pytest.fixture(scope="module")
def server(serve_for_module, folder):
    ground = {"name": "ground", "shape": {"type": "plane"}}
    scene = {
        "bodies": [ground, dropped("duck", -1.5), dropped("spider", 0), dropped("bunny", 1.5)],
        "views": [{"name": "main", "eye": [0, -4.5, 2], "target": [0, 0, 0.4]}],
    }
    server = serve_for_module(write_scene(folder, scene), "--paused")
    server.post(f"{MAIN}/step", {"ticks": REST_TICK})
    return server


def lowest_vertex(path, scale, body):
    """The least height of any vertex in an OBJ file whose Y is up, on that body."""
    lines = path.read_text(errors="replace").splitlines()
    stored = np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)
    x, y, z, w = body["rotation"]
    up_in_body = [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)]
    return body["position"][2] + (stored[:, [0, 2, 1]] * [1, -1, 1] * scale @ up_in_body).min()


@pytest.mark.parametrize("name", MODELS)
def test_each_comes_to_rest_with_its_lowest_vertex_on_the_ground(server, folder, name):
    body = server.get(f"{MAIN}/bodies/{name}")
    file, scale = MODELS[name]
    assert body["sleeping"]
    assert lowest_vertex(folder / file, scale, body) == pytest.approx(0, abs=0.005)


def test_the_browser_shows_all_three_with_their_textures(server, browser):
    browser.visit(f"{server.url}/worlds/main")
    browser.wait_for_tick(REST_TICK)
    shown = decode(browser.find("#picture").screenshot_as_png)
    ids = fetch(server, "ids.npy", width=shown.shape[1], height=shown.shape[0])
    bodies = by_name(server.get(f"{MAIN}/state")["bodies"])
    pixels = {name: shown[ids == bodies[name]["id"]] for name in MODELS}
    assert all(len(own) > ids.size / 500 for own in pixels.values())
    # No body has a colour of its own, so the yellow and the brown are the files'.
    red, green, blue = np.median(pixels["duck"], axis=0)
    assert min(red, green) > blue + 80
    red, _, blue = np.median(pixels["spider"], axis=0)
    assert blue < red < 130
    for name in MODELS:
        browser.wait_for_text("main", name)


def test_the_gallery_shows_their_textures(server, browser, folder):
    textures = server.get("/api/textures")["textures"]
    browser.visit(f"{server.url}/textures")
    for file in TEXTURES:
        (texture,) = [texture for texture in textures if texture["name"].endswith(file)]
        served = decode(server.request("GET", f"/api/textures/{texture['id']}.png", status=200).body)
        assert np.abs(served - decode((folder / file).read_bytes())).mean() < 1
        image = browser.find(f"img[src*='{texture['id']}']")
        browser.wait_for(lambda: image.get_property("naturalWidth") > 0)


def test_the_listing_leads_to_their_files(server, browser, folder):
    browser.visit(f"{server.url}/files")
    browser.follow("scene")
    browser.wait_for_text("main", "stanford-bunny.obj")
    browser.follow("spider")
    for path in (folder / "spider").iterdir():
        browser.wait_for_text("main", path.name)
    for file, _ in MODELS.values():
        assert server.request("GET", f"/api/files/scene/{file}").body == (folder / file).read_bytes()


def test_the_recording_verifies_away_from_the_files(server, tmp_path):
    copy = tmp_path / "samples.orrery"
    copy.write_bytes(server.request("GET", f"{MAIN}/recording", status=200).body)
    (run,) = orrery_json("verify", copy)["runs"]
    assert run["ok"] and run["ticks"] == REST_TICK
