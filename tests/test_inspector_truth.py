"""The inspector says what is so: about the server, the runs, and what it can do."""

import re
import signal

import pytest
from PIL import ImageChops
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from support.harness import orrery, wait_until, write_scene
from support.inspector import World, drag, say
from support.inspector_scene import box

GROUND = {"name": "ground", "shape": {"type": "plane"}}


@pytest.mark.chromium_only
def test_a_suspended_server_is_said_to_be_offline(browser, serve):
    world = World(serve())
    phone = {"width": 390, "height": 600, "deviceScaleFactor": 1, "mobile": False}
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    world.show(browser)
    browser.wait_for_text("#state", "Running")
    browser.driver.execute_script("scrollTo(0, 300)")
    world.server.process.send_signal(signal.SIGSTOP)
    try:
        browser.wait_for_text("#state", "Offline")
        top = "return [scrollY, document.querySelector('#offline').getBoundingClientRect().top]"
        scrolled, banner_top = browser.driver.execute_script(top)
        assert scrolled > 100 and banner_top == 0
    finally:
        world.server.process.send_signal(signal.SIGCONT)
        browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.wait_for_text("#state", "Running")


def test_a_restart_leaves_nothing_of_the_old_server(browser, serve, tmp_path):
    first = World(serve("--paused"))
    first.post("/fork", {"name": "other"})
    first.step(9)
    first.show(browser, "?tick=5&ghost=2")
    assert first.server.stop() == 0
    scene = write_scene(tmp_path, {"views": [{"name": "new view"}]})
    serve(scene, "--paused", "--port", str(first.server.port))
    browser.wait_for_text("#view-menu", "new view")
    browser.wait_for_tick(0)
    browser.wait_for_text("#state", "Paused")
    assert not any(browser.find(menu).is_displayed() for menu in ["#world-menu", "#ghost-menu"])
    browser.forgive("ERR_CONNECTION", "status of 503", "status of 404")


def test_a_world_that_takes_a_removed_ones_name_is_shown(browser, new_world):
    world = new_world({"bodies": [GROUND]})
    world.show(browser)
    world.server.request("DELETE", world.path)
    browser.wait_for_text("#state", "Removed")
    new_world(name=world.name, file="scene:scene.json").step(3)
    browser.wait_for_tick(3)
    browser.wait_for_text("#state", "Paused")
    browser.forgive("status of 404")


def test_warnings_about_an_opened_file_reach_the_log(browser, world):
    scene = {"bodies": [box("bare", [0, 0, 0], texture="absent.png")]}
    world.server.request("PUT", "/api/files/uploads/warned/warned.json", scene)
    browser.visit(f"{world.server.url}/files/uploads/warned")
    browser.click("[data-open]")
    browser.wait_for_text("#toasts", "absent.png")
    browser.follow("Log")
    browser.wait_for_text("#lines", "absent.png")


def test_refused_rules_show_in_the_rules_panel(browser, world):
    world.command("set_rules", rules="var a\nevery tick: impulse ground 0 0 1")
    world.step(3)
    world.show(browser, "?panel=rules")
    (refusal,) = browser.wait_for(lambda: browser.texts("#refusals li"))
    assert "tick 3" in refusal and "line 2" in refusal
    world.command("set_rules", rules="var a")
    browser.wait_for(lambda: not browser.texts("#refusals li"))


def test_the_ghost_stays_past_its_end_and_the_right_pane_takes_the_pointer(browser, world):
    world.step(2)
    first = world.get()["run"]
    world.post("/reset")
    world.command("remove", body="crate")
    world.step(10)
    world.show(browser, f"?ghost={first}&tick=8")
    browser.wait_for_text("#caption", f"Run {first} · tick 2, where it ends")
    assert any("ghost_stays=1" in url for url in browser.requests())
    haunted, plain = (
        world.picture(f"/frame.png?tick=8{more}") for more in [f"&ghost={first}&ghost_stays=1", ""]
    )
    assert ImageChops.difference(haunted, plain).getpixel((80, 60)) != (0, 0, 0)

    browser.choose("#beside-menu", "1")
    browser.find("#other-picture[data-tick='2']")
    browser.click("#other-picture")
    browser.wait_for(lambda: browser.query.get("select") == "crate")
    drag(browser, "#other-picture", (0, -100), (60, 0))
    browser.wait_for(lambda: "eye" in browser.query)


def test_a_plot_keeps_a_spike_and_need_not_reach_zero(browser, new_world):
    world = new_world({"rules": "var level = 1000\nevery tick: level = 1000\nwhen tick == 301: level = 1008"})
    world.step(600)
    assert set(world.get("/series?variable=level&points=150")["values"]) == {1000}
    world.show(browser, "?panel=rules&variable=level")
    label = browser.find("#variables canvas").get_dom_attribute("aria-label")
    low, high = map(float, re.search(r"from (\S+) to (\S+)", label).groups())
    assert 990 <= low <= 1000 and 1008 <= high <= 1020


def test_stats_tell_worlds_apart(browser, new_world):
    busy, idle = new_world(), new_world()
    browser.visit(f"{busy.server.url}/stats")
    busy.post("/resume")

    def tick_times():
        names, values = (browser.texts(f".chart:first-child .legend {part}") for part in ["span", "b"])
        return {name.removesuffix(value): value for name, value in zip(names, values)}

    browser.wait_for(lambda: tick_times().get(busy.name, "—") != "—")
    assert tick_times()[idle.name] == "—"


def test_display_follows_its_world(browser, world):
    browser.visit(f"{world.server.url}/display?world={world.name}")
    browser.find(".tile img")
    world.command("set_stage", views=[{"name": "main", "eye": [0, -9, 3]}, {"name": "another"}])
    browser.wait_for_text(".tile h2", "another")
    browser.find(".tile img[src^='blob:']")


@pytest.mark.parametrize("ending", ["reload", "scrub"])
def test_a_held_key_is_let_go(browser, world, ending):
    def held():
        return [command["axes"]["y"] for command in world.commands()]

    world.step(50)
    world.show(browser)
    browser.click("#control")
    browser.wait_for_text("#state", "Running")
    ActionChains(browser.driver).key_down("w").perform()
    try:
        wait_until(lambda: held() == [1])
        browser.driver.refresh() if ending == "reload" else browser.click("#scrubber")
        wait_until(lambda: held() == [1, 0])
    finally:
        ActionChains(browser.driver).key_up("w").perform()


@pytest.mark.parametrize("means", ["button", "console"])
def test_a_long_step_can_be_paused(browser, new_world, means):
    world = new_world({"bodies": [GROUND]})
    world.show(browser)
    browser.find("#line").send_keys("step 100000000\n" + ("pause\n" if means == "console" else ""))
    if means == "button":
        browser.wait_for_text("#state", "Stepping")
        browser.click("#play[aria-label=Pause]")
    browser.wait_for_text("#transcript", "ended the step")
    browser.wait_for_text("#state", "Paused")
    assert not world.get()["stepping"]
    browser.forgive("status of 409")


def test_a_slider_shows_the_target_in_force(browser, world):
    world.command("set_rules", rules="after 2 ticks: motor pivot position -1")
    world.show(browser, "?panel=joints")
    drag(browser, "[data-motor=pivot]", (0, 0), (60, 0))

    def shows_target():
        target = world.get("/joints")["joints"][0]["motor"].get("target", 0)
        shown = [*browser.texts(".joint output"), browser.value("[data-motor=pivot]")]
        return list(map(float, shown)) == pytest.approx([target, target], abs=1e-3) and target

    assert browser.wait_for(shows_target) > 0.5
    world.step(5)
    browser.wait_for_text("#toasts", "has set it to -1")
    assert browser.wait_for(shows_target) == -1


def test_the_view_menu_says_when_the_camera_is_free(browser, new_world):
    world = new_world(
        {"bodies": [GROUND, box("car", [0, 0, 1])], "views": [{"name": "nose", "mount": "car"}]}
    )
    world.show(browser)
    ActionChains(browser.driver).scroll_from_origin(
        ScrollOrigin.from_element(browser.find("#picture")), 0, 99
    ).perform()
    browser.wait_for(lambda: "eye" in browser.query)
    assert browser.chosen("#view-menu") == "Free camera"
    browser.choose("#view-menu", "")
    browser.wait_for(lambda: "eye" not in browser.query)
    assert browser.chosen("#view-menu") == "View: nose"


def test_a_recording_offers_no_edits(browser, shared_server, new_world, tmp_path):
    scene = {
        "shaders": {"plain": {"source": "void surface(inout Surface s) {}"}},
        "bodies": [box("a", [0, 0, 0])],
    }
    orrery("run", write_scene(tmp_path, scene), "--ticks", 3, "--record", tmp_path / "done.orrery")
    shared_server.request("PUT", "/api/files/uploads/done.orrery", (tmp_path / "done.orrery").read_bytes())
    world = new_world(file="uploads:done.orrery")
    world.show(browser, "?panel=rules&select=a")
    assert browser.find("#fork").is_displayed() and not browser.find_all("#apply")
    assert not any(
        browser.find(part).is_displayed() for part in ["#reset", "#control", "#undo", ".menu.edits"]
    )
    browser.press(Keys.DELETE)
    browser.wait_for_text("#toasts", "A recording cannot be changed")
    assert say(browser, "remove a").startswith("a recording cannot be changed")
    browser.visit(f"{shared_server.url}/shaders?world={world.name}&name=plain")
    assert browser.find("textarea").get_property("readOnly") and not browser.find_all("#apply")
    browser.forgive("status of 409")
