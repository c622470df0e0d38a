"""What the inspector shows is what it saves, forks and links."""

import shutil

from PIL import Image, ImageChops

from support.harness import by_name, orrery, orrery_json
from support.inspector import World, retype, save, say


def edit_height(browser, world, height):
    retype(browser.find("[aria-label='Position z']"), f"{height}\n")
    browser.wait_for_text("#clock", "edited")
    assert world.body("crate")["position"][2] == height


def wait_for_height(browser, height):
    browser.wait_for(lambda: browser.value("[aria-label='Position z']") == str(height))


def open_upload(new_world, server, file):
    server.request("PUT", f"/api/files/uploads/{file.name}", file.read_bytes())
    return new_world(file=f"uploads:{file.name}")


def test_edits_made_while_paused_are_forked_and_saved(browser, world, new_world):
    world.step(10)
    world.show(browser, "?panel=body&select=crate")
    edit_height(browser, world, 4)
    recording = save(browser, "recording")
    browser.click("#fork")
    browser.find(f"#world[data-world='{world.name}-fork']")
    assert World(world.server, f"{world.name}-fork").body("crate")["position"][2] == 4

    open_upload(new_world, world.server, recording).show(browser, "?panel=body&select=crate", tick=10)
    wait_for_height(browser, 4)
    browser.wait_for_text("#state", "Recorded")


def test_a_saved_recording_opens_on_the_run_that_was_shown(browser, world, serve, tmp_path):
    world.step(7)
    first = world.get()["run"]
    second = world.post("/reset")["run"]
    world.step(3)
    world.show(browser, tick=3)
    saved = World(serve(shutil.move(save(browser, "recording"), tmp_path)))
    assert saved.get()["run"] == 1

    saved.show(browser)
    browser.find(f"#picture[data-run='{second}'][data-tick='3']")
    browser.click("#back")
    browser.wait_for_tick(2)
    browser.click("#now")
    browser.find(f"#picture[data-run='{second}'][data-tick='3']")
    browser.choose("#run-menu", str(first))
    browser.find(f"#picture[data-run='{first}'][data-tick='7']")


def test_a_link_keeps_its_moment_after_a_reset(browser, world):
    world.step(20)
    run = str(world.get()["run"])
    world.show(browser, "?panel=body&select=crate")
    edit_height(browser, world, 4)
    browser.wait_for(lambda: browser.query.get("run") == run)
    of_the_end = browser.driver.current_url
    browser.click("#back")
    browser.wait_for(lambda: browser.query.get("tick") == "19")
    of_a_tick = browser.driver.current_url

    later = world.post("/reset")["run"]
    world.step(30)
    browser.find(f"#run-menu [value='{later}']")
    assert browser.driver.current_url == of_a_tick
    browser.visit(of_a_tick)
    browser.find(f"#picture[data-run='{run}'][data-tick='19']")
    browser.visit(of_the_end)
    browser.find(f"#picture[data-run='{run}'][data-tick='20']")
    wait_for_height(browser, 4)
    browser.click("#now")
    browser.find(f"#picture[data-run='{later}'][data-tick='30']")


def test_recordings_links_each_run_to_its_own_history(browser, serve, tmp_path):
    (tmp_path / "scene.json").write_text("{}")
    orrery("run", tmp_path / "scene.json", "--ticks", 5, "--record", tmp_path / "other.orrery")
    server = serve(tmp_path / "scene.json", "--paused")
    World(server).step(9)
    server.post("/api/worlds", {"name": "other", "file": "scene:other.orrery"})
    server.request("DELETE", "/api/worlds/main")

    browser.visit(f"{server.url}/recordings")
    for link, ticks in [(".heading [download]", 9), (".opened [download]", 5)]:
        assert orrery_json("verify", browser.download(link))["runs"][0]["ticks"] == ticks
    server.request("DELETE", "/api/worlds/other")
    browser.click("[data-open-run='1']")
    browser.find("#picture[data-tick='9']")


def test_the_console_answers_for_the_moment_shown(browser, world):
    world.step(30)
    world.show(browser, "?tick=0")
    assert say(browser, "ball.z") == "3"
    for line in ["remove ball", "step", "reset"]:
        assert "the past cannot be changed" in say(browser, line)
    assert world.commands() == [] and world.get()["tick"] == 30
    say(browser, "fork early")
    assert World(world.server, "early").get()["tick"] == 0
    browser.forgive("status of 409")


def test_a_saved_scene_opens_where_it_lands(browser, world):
    world.step(5)
    world.show(browser)
    scene = save(browser, "scene")
    assert not orrery_json("check", scene).get("warnings")
    opened = by_name(orrery_json("run", scene, "--ticks", 0)["bodies"])
    assert opened["door"]["position"] == world.body("door")["position"]


def test_a_side_by_side_snapshot_has_both_runs(browser, world):
    first = world.get()["run"]
    world.post("/reset")
    world.command("remove", body="crate")
    world.show(browser, f"?ghost={first}&beside=1")
    browser.wait_for_text("#other-caption", f"Run {first}")
    both = Image.open(save(browser, "snapshot")).convert("RGB")
    width, height = both.width // 2, both.height
    for index, run in enumerate([world.get()["run"], first]):
        wanted = world.picture(f"/frame.png?run={run}&width={width}&height={height}&aa=2")
        half = both.crop((index * width, 0, (index + 1) * width, height))
        assert ImageChops.difference(half, wanted).getbbox() is None
    assert both.getpixel((width // 2, height // 2)) != both.getpixel((3 * width // 2, height // 2))
