"""Whatever the inspector lists can be reached, and leads somewhere."""

import io
import subprocess
from urllib.parse import parse_qs, urlsplit

from PIL import Image
from selenium.webdriver import Keys

from support.inspector import retype, say
from support.inspector_scene import box, write_inspector_scene

GROUND = {"name": "ground", "shape": {"type": "plane"}}


def wait_for_picture(browser, selector):
    browser.wait_for(lambda: browser.find(selector).get_property("naturalWidth") > 0)


def test_a_grown_mesh_has_a_preview(browser, new_world):
    plant = {"type": "lsystem", "axiom": "F", "rules": {"F": "F[+F][-F]"}, "iterations": 2}
    world = new_world({"bodies": [{"name": "shrub", "shape": plant}]})
    (mesh,) = (mesh for mesh in world.server.get("/api/meshes")["meshes"] if "shrub" in str(mesh["users"]))
    browser.visit(f"{world.server.url}/meshes/{mesh['id']}?collider=1")
    wait_for_picture(browser, "#turntable")


def test_each_collider_of_a_mesh_can_be_seen(browser, new_world):
    shapes = [{"type": "hull"}, {"type": "mesh"}, {"type": "mesh", "decompose": True}]
    corners = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
    lines = [f"v {x} {y} {z}" for z in (0, 1) for x, y in corners] + ["f 4 3 2 1 6 5", "f 10 11 12 7 8 9"]
    lines += [f"f {i + 1} {(i + 1) % 6 + 1} {(i + 1) % 6 + 7} {i + 7}" for i in range(6)]
    server = new_world().server
    server.request("PUT", "/api/files/uploads/ell.obj", "\n".join(lines).encode())
    new_world({"bodies": [{"shape": {**shape, "file": "uploads:ell.obj"}} for shape in shapes]})
    browser.visit(f"{server.url}/meshes")
    browser.follow("ell.obj")
    pictures = set()
    for choice in ["its hull", "its convex pieces", "its triangles"]:
        browser.follow(choice)
        browser.wait_for_text(".segments [aria-current=true]", choice)
        pictures.add(
            server.request("GET", "/" + browser.find("#turntable").get_dom_attribute("src"), status=200).body
        )
    assert len(pictures) == 3


def test_every_user_of_a_picture_is_named_and_linked(browser, new_world):
    server = new_world().server
    heights = io.BytesIO()
    Image.linear_gradient("L").resize((4, 4)).save(heights, "png")
    server.request("PUT", "/api/files/uploads/heights.png", heights.getvalue())
    hills = {"name": "hills", "shape": {"type": "heightfield", "file": "uploads:heights.png", "size": [4, 4]}}
    new_world({"materials": {"relief": {"texture": "uploads:heights.png"}, "other": {}}, "bodies": [hills]})
    browser.visit(f"{server.url}/textures")
    browser.follow("heights.png")
    browser.wait_for(lambda: browser.texts("aside .chips a") == ["hills", "material relief"])
    browser.follow("relief")
    browser.wait_for(lambda: browser.texts(".tile h2") == ["relief"])


def test_a_view_outlives_the_body_that_it_follows(browser, new_world):
    world = new_world(
        {"bodies": [GROUND, box("car", [50, 0, 1])], "views": [{"name": "chase", "follow": "car"}]}
    )
    world.step(1)
    world.show(browser, "?select=car")
    browser.press(Keys.DELETE)
    browser.wait_for_text("#toasts", "the camera is free")
    world.step(4)
    browser.wait_for_tick(5)
    browser.wait_for(lambda: browser.query.get("target") == "50,0,1")
    browser.click("#reset")
    browser.wait_for(lambda: "target" not in browser.query)
    browser.forgive("status of 404")


def test_a_link_to_a_moment_that_is_not_there_leads_to_the_world(browser, world):
    browser.visit(f"{world.server.url}/worlds/{world.name}?run=9999&tick=3")
    browser.follow("as it is now")
    browser.wait_for_tick(0)
    browser.forgive("status of 404")


def test_events_are_filtered_searched_and_paged(browser, new_world):
    ball = {"name": "ball", "shape": {"type": "sphere", "radius": 0.5}, "mass": 1, "position": [0, 0, 2]}
    world = new_world({"bodies": [GROUND, ball], "rules": "every tick: signal beat"})
    world.step(250)
    first_touch = world.get("/events?type=touch")["events"][0]["tick"]

    def ticks():
        return list(map(int, browser.texts("#events [data-seek]")))

    world.show(browser, "?panel=events&type=signal")
    assert ticks() == list(range(250, 150, -1))
    browser.follow("Next")
    browser.wait_for(lambda: ticks() == list(range(150, 50, -1)))
    browser.follow("First")
    browser.wait_for(lambda: ticks() == list(range(1, 101)))
    browser.choose("[name=type]", "")
    browser.find("#find").send_keys("GROU")
    browser.wait_for(lambda: ticks()[:1] == [first_touch])
    browser.click("#events [data-seek]")
    browser.wait_for_tick(first_touch)


def test_the_console_completes_every_kind_of_name(browser, world):
    world.command("set", body="ball", tags=["bouncy"])
    world.command("set_variable", name="score", value=1)
    world.show(browser)
    for typed, completed in [
        ("motor piv", "motor pivot "),
        ("sco", "score "),
        ("remove #bo", "remove #bouncy "),
        ("abs(ball.spe", "abs(ball.speed "),
        ("pivot.e", "pivot.effort "),
    ]:
        retype(browser.find("#line"), typed + Keys.TAB)
        browser.wait_for(lambda: browser.value("#line") == completed)

    retype(browser.find("#line"), Keys.DELETE)
    say(browser, "status")
    say(browser, "help")
    box, said = browser.find("#transcript").rect, browser.find_all("#transcript .said")[-1].rect
    assert abs(said["y"] - box["y"]) <= 1


def test_the_api_pages_curl_lines_work(browser, serve, tmp_path):
    server = serve(write_inspector_scene(tmp_path), "--paused")
    server.post("/api/worlds/main/fork", {"name": "it's & 100%"})
    server.request("DELETE", "/api/worlds/main")
    browser.visit(f"{server.url}/api")
    lines = [line for line in browser.texts(".copyable pre") if line.startswith(f"curl {server.url}/")]
    reads = [line for line in lines if not any(part in line for part in [" -d ", " -X ", " -T ", "/stream"])]
    unfilled = [line for line in reads if "/ID" in line or "/NAME" in line]
    assert len(unfilled) <= 1 and sum("/series" in line or "/pick" in line for line in reads) == 2
    for line in set(reads) - set(unfilled):
        ran = subprocess.run(
            f"{line} --silent --fail-with-body --noproxy '*'", shell=True, cwd=tmp_path, capture_output=True
        )
        assert ran.returncode == 0, (line, ran.stdout)


def test_a_scenes_writing_keeps_its_size_and_is_not_covered(browser, new_world):
    world = new_world({"bodies": [GROUND], "hud": [{"text": "Score 0", "anchor": "bottom_left"}]})
    world.show(browser)
    # Pictures would shrink if they took this long to come.
    slow = """const send = fetch;
        window.fetch = (...all) => new Promise((go) => setTimeout(go, 200)).then(() => send(...all));"""
    browser.driver.execute_script(slow)
    world.post("/resume")

    def frames():
        return [
            parse_qs(urlsplit(url).query) for url in browser.requests() if "frame.jpg" in url and "aa=" in url
        ]

    browser.wait_for(lambda: len(frames()) >= 5)
    picture, hint = browser.find("#picture").rect, browser.find(".hint.looking").rect
    assert {int(frame["width"][0]) for frame in frames()} == {round(picture["width"])}
    assert hint["height"] > 0 and hint["y"] >= picture["y"] + picture["height"] - 1
