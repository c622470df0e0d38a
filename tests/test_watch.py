"""--watch: saved files take effect as recorded commands, and broken ones change nothing."""

import io
import json

import pytest
from PIL import Image
from support.harness import MAIN, orrery_json, wait_until, write_scene
from support.scene_parts import ball, tetrahedron
from support.served_scenes import adrift, command, step

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
VIEW = {"name": "main", "eye": [0, -0.01, 3], "target": [0, 0, 0], "width": 16, "height": 16}


def png(color):
    out = io.BytesIO()
    Image.new("RGB", (4, 4), color).save(out, "PNG")
    return out.getvalue()


def mesh_of_size(size):
    return tetrahedron(size, size, size).encode()


def save_in_place(path, contents):
    path.write_bytes(contents)


def save_by_renaming(path, contents):
    path.with_name(".swap").write_bytes(contents)
    path.with_name(".swap").replace(path)


def strongest_color(server, query=""):
    frame = server.request("GET", f"{MAIN}/frame.png{query}", status=200)
    pixel = Image.open(io.BytesIO(frame.body)).convert("RGB").getpixel((8, 8))
    return (RED, GREEN, BLUE)[pixel.index(max(pixel))]


def wait_for_log(server, text, count=1):
    wait_until(lambda: server.log.count(text) >= count, seconds=20)


def test_a_saved_texture_is_recorded_and_the_past_keeps_the_old_one(serve, tmp_path):
    texture, recording = tmp_path / "skins" / "skin.png", tmp_path / "watched.orrery"
    texture.parent.mkdir()
    texture.write_bytes(png(RED))
    scene = adrift(bodies=[ball("ball", [0, 0, 0], texture="skins/skin.png")], views=[VIEW])
    server = serve(write_scene(tmp_path, scene), "--paused", "--watch", "--record", recording)
    for count, (save, color) in enumerate([(save_in_place, GREEN), (save_by_renaming, BLUE)], 1):
        step(server, 5)
        save(texture, png(color))
        wait_for_log(server, "reloaded skins/skin.png", count)
        assert strongest_color(server) == color

    save_in_place(texture, png(RED)[:30])
    wait_for_log(server, "keeping the old skins/skin.png")
    step(server, 5)
    assert [batch["tick"] for batch in server.get(f"{MAIN}/commands")["batches"]] == [5, 10]
    assert server.stop() == 0
    texture.unlink()
    assert orrery_json("verify", recording)["ok"]
    replayed = serve(recording)
    assert [strongest_color(replayed, f"?tick={tick}") for tick in (5, 6, 15)] == [RED, GREEN, BLUE]


def paint(color):
    return "void surface(inout Surface s) { s.color.rgb = vec3(%d, %d, %d) / 255.0; }" % color


def test_a_shader_that_does_not_compile_is_refused_from_a_file_and_from_a_request(serve, tmp_path):
    (tmp_path / "paint.glsl").write_text(paint(RED))
    painted = ball("ball", [0, 0, 0], material={"shader": "paint"})
    scene = adrift(bodies=[painted], views=[VIEW], shaders={"paint": {"file": "paint.glsl"}})
    server = serve(write_scene(tmp_path, scene), "--paused", "--watch")
    broken = "void surface(inout Surface s) { s.color.rgb = no_such_color; }"
    refusal = command(server, {"op": "set_stage", "shaders": {"paint": {"source": broken}}}, status=400)
    assert "no_such_color" in refusal["detail"]
    save_in_place(tmp_path / "paint.glsl", broken.encode())
    wait_for_log(server, "no_such_color")
    assert strongest_color(server) == RED and server.get(f"{MAIN}/commands")["batches"] == []

    save_in_place(tmp_path / "paint.glsl", paint(GREEN).encode())
    wait_for_log(server, "reloaded paint.glsl")
    assert strongest_color(server) == GREEN


def test_a_flat_mesh_reloads_with_its_material_file(serve, tmp_path):
    quad = "mtllib floor.mtl\nusemtl top\nv -9 -9 0\nv 9 -9 0\nv 9 9 0\nv -9 9 0\nf 1 2 3 4\n"
    (tmp_path / "floor.obj").write_text(quad)
    (tmp_path / "floor.mtl").write_text("newmtl top\nKd 1 0 0\n")
    scene = {"bodies": [{"shape": {"type": "mesh", "file": "floor.obj"}}], "views": [VIEW]}
    server = serve(write_scene(tmp_path, scene), "--paused", "--watch")
    save_by_renaming(tmp_path / "floor.mtl", b"newmtl top\nKd 0 0 1\n")
    wait_for_log(server, " floor.obj")
    assert strongest_color(server) == BLUE, server.log


def test_saved_meshes_change_the_physics_and_survive_a_reset(serve, tmp_path):
    def wedge(name, x):
        (tmp_path / f"{name}.obj").write_bytes(mesh_of_size(1))
        shape = {"type": "hull", "file": f"{name}.obj"}
        return {"name": name, "shape": shape, "density": 6, "position": [x, 0, 0]}

    server = serve(write_scene(tmp_path, adrift(bodies=[wedge("first", 0)])), "--paused", "--watch")
    command(server, {"op": "spawn", "body": wedge("spawned", 9)})
    for name in "first", "spawned":
        save_by_renaming(tmp_path / f"{name}.obj", mesh_of_size(2))
        wait_for_log(server, f"reloaded {name}.obj")
        assert server.get(f"{MAIN}/bodies/{name}")["mass"] == pytest.approx(8, rel=1e-4)
    assert server.post(f"{MAIN}/reset")["body_count"] == 1
    assert server.get(f"{MAIN}/bodies/first")["mass"] == pytest.approx(8, rel=1e-4)


def test_a_changed_scene_starts_a_new_run_and_a_broken_one_does_not(serve, tmp_path):
    scene = write_scene(tmp_path, adrift())
    server = serve(scene, "--watch")
    save_in_place(scene, b'{"bodies": [}')
    wait_for_log(server, "keeping the old scene.json")
    assert "scene.json:1:" in server.log and server.get(MAIN)["run"] == 1

    wedge = {"shape": {"type": "hull", "file": "later/wedge.obj"}}
    save_by_renaming(scene, json.dumps(adrift(bodies=[wedge, ball("ball", [0, 0, 5])])).encode())
    wait_for_log(server, "later/wedge.obj")
    (tmp_path / "later").mkdir()
    save_in_place(tmp_path / "later" / "wedge.obj", mesh_of_size(1))
    wait_for_log(server, "reloaded scene.json")
    status = server.get(MAIN)
    assert (status["run"], status["body_count"], status["paused"]) == (2, 2, False)
    assert len(server.get(f"{MAIN}/state?run=1")["bodies"]) == 1


def test_saved_rules_take_over_in_the_same_run(serve, tmp_path):
    rules = tmp_path / "count.rules"
    rules.write_text("var count\nevery tick: count += 1\n")
    server = serve(write_scene(tmp_path, adrift(rules={"file": "count.rules"})), "--paused", "--watch")
    step(server, 10)
    save_by_renaming(rules, b"var count\nevery tick: count +=\n")
    wait_for_log(server, "count.rules:2:")
    save_by_renaming(rules, b"var count\nevery tick: count += 100\n")
    wait_for_log(server, "reloaded count.rules")
    assert step(server, 3, observe=["variables"])["variables"] == {"count": 310}
    assert server.get(f"{MAIN}/series?variable=count&from=9")["values"] == [9, 10, 110, 210, 310]


def test_a_saved_heightmap_moves_the_ground(serve, tmp_path):
    def height():
        rays = [{"from": [0.1, 0.2, 9], "to": [0.1, 0.2, -9]}]
        return server.post(f"{MAIN}/raycast", {"rays": rays})["hits"][0]["point"][2]

    (tmp_path / "land.png").write_bytes(png((51, 51, 51)))
    land = {"shape": {"type": "heightfield", "file": "land.png", "size": [4, 4]}}
    server = serve(write_scene(tmp_path, {"bodies": [land]}), "--paused", "--watch")
    before = height()
    save_in_place(tmp_path / "land.png", png((153, 153, 153)))
    wait_for_log(server, "reloaded land.png")
    assert height() == pytest.approx(3 * before, rel=1e-3) and before > 0


def test_a_saved_include_starts_a_new_run(serve, tmp_path):
    def kit(name, **keys):
        return json.dumps({"bodies": [ball(name, [0, 0, 0])], **keys}).encode()

    (tmp_path / "parts").mkdir()
    save_in_place(tmp_path / "parts" / "outer.json", kit("outer", include=["inner.json"]))
    save_in_place(tmp_path / "parts" / "inner.json", kit("inner"))
    server = serve(write_scene(tmp_path, {"include": ["parts/outer.json"]}), "--paused", "--watch")
    for count, save in enumerate([save_by_renaming, save_in_place], 1):
        save(tmp_path / "parts" / "inner.json", kit(f"inner{count}"))
        wait_for_log(server, "reloaded scene.json", count)
        state = server.get(f"{MAIN}/state")
        assert state["run"] == count + 1
        assert {body["name"] for body in state["bodies"]} == {"outer", f"inner{count}"}


def test_a_saved_robot_starts_a_new_run_and_its_mesh_reloads(serve, tmp_path):
    def robot(mass):
        return f"""<robot name="r"><link name="base">
            <inertial><mass value="{mass}"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>
            </inertial><collision><geometry><mesh filename="part.obj"/></geometry></collision>
            </link></robot>""".encode()

    def height():
        rays = [{"from": [0.1, 0.1, 9], "to": [0.1, 0.1, -9]}]
        return server.post(f"{MAIN}/raycast", {"rays": rays})["hits"][0]["point"][2]

    save_in_place(tmp_path / "part.obj", mesh_of_size(1))
    save_in_place(tmp_path / "r.urdf", robot(2))
    scene = write_scene(tmp_path, {"robots": [{"name": "r", "file": "r.urdf"}]})
    server = serve(scene, "--paused", "--watch")
    save_by_renaming(tmp_path / "r.urdf", robot(5)[:40])
    wait_for_log(server, "keeping the old")
    save_by_renaming(tmp_path / "r.urdf", robot(5))
    wait_for_log(server, "reloaded")
    assert (server.get(MAIN)["run"], server.get(f"{MAIN}/bodies/r%2Fbase")["mass"]) == (2, 5)

    assert height() == pytest.approx(0.8, abs=0.05)
    save_by_renaming(tmp_path / "part.obj", mesh_of_size(2))
    wait_for_log(server, "reloaded", 2)
    assert height() == pytest.approx(1.8, abs=0.05)


def picture_scene(*textures):
    """The main view looks at the first texture."""
    bodies = [ball(f"b{i}", [9 * i, 0, 0], texture=texture) for i, texture in enumerate(textures)]
    return {"bodies": bodies, "views": [VIEW]}


def test_a_half_written_file_is_not_read_when_its_neighbours_are_saved(serve, tmp_path):
    save_in_place(tmp_path / "skin.png", png(RED))
    save_in_place(tmp_path / "game.rules", b"var a = 1\n")
    scene = {**picture_scene("skin.png"), "rules": {"file": "game.rules"}}
    server = serve(write_scene(tmp_path, scene), "--paused", "--watch")
    with open(tmp_path / "game.rules", "wb", buffering=0) as rules:
        rules.write(b"var a = 2\n")
        save_in_place(tmp_path / "skin.png", png(GREEN))
        wait_for_log(server, "reloaded skin.png")
        write_scene(tmp_path, {**scene, "seed": 5})
        save_in_place(tmp_path / "skin.png", png(BLUE))
        wait_for_log(server, "reloaded skin.png", 2)
        assert server.get(f"{MAIN}/rules")["source"] == "var a = 1\n"
        rules.write(b"var b = 3\n")
    wait_for_log(server, "reloaded scene.json")
    assert server.get(MAIN)["variables"] == {"a": 2, "b": 3} and server.get(MAIN)["seed"] == 5


@pytest.mark.parametrize("swap", ["renamed link", "new link", "link behind a link", "folder"])
def test_a_swapped_folder_anywhere_on_the_path_is_noticed(serve, tmp_path, swap):
    for name, color in [("one", RED), ("two", GREEN)]:
        (tmp_path / "store" / name / "maps").mkdir(parents=True)
        save_in_place(tmp_path / "store" / name / "maps" / "skin.png", png(color))
    for folder in ["scene", "art"]:
        (tmp_path / folder).mkdir()
    current, latest = tmp_path / "art" / "current", tmp_path / "store" / "latest"
    latest.symlink_to("one")
    current.symlink_to("../store/latest")
    scene = write_scene(tmp_path / "scene", picture_scene("../art/current/maps/skin.png"))
    server = serve(scene, "--paused", "--watch")
    if swap == "new link":
        current.unlink()
        wait_for_log(server, "keeping the old")
        current.symlink_to("../store/two")
    elif swap == "folder":
        (tmp_path / "store" / "one").rename(tmp_path / "store" / "old")
        (tmp_path / "store" / "two").rename(tmp_path / "store" / "one")
    else:
        (tmp_path / "link").symlink_to(tmp_path / "store" / "two")
        (tmp_path / "link").replace(current if swap == "renamed link" else latest)
    wait_for_log(server, "reloaded")
    assert strongest_color(server) == GREEN
    save_in_place(current / "maps" / "skin.png", png(BLUE))
    wait_for_log(server, "reloaded", 2)


def test_a_swapped_link_under_a_root_is_noticed(serve, tmp_path):
    for name, color in [("one", RED), ("two", GREEN)]:
        (tmp_path / name).mkdir()
        save_in_place(tmp_path / name / "skin.png", png(color))
    (tmp_path / "current").symlink_to("one")
    server = serve(write_scene(tmp_path, picture_scene("scene:current/skin.png")), "--paused", "--watch")
    (tmp_path / "link").symlink_to("two")
    (tmp_path / "link").replace(tmp_path / "current")
    wait_for_log(server, "reloaded")
    assert strongest_color(server) == GREEN
