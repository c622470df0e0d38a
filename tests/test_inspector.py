"""The inspector in a browser: its everyday jobs. What a gesture did is checked through the API."""

import io
import math
import subprocess
import time
from urllib.parse import quote

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from support.harness import EXAMPLES, MAIN, ORRERY, by_name, orrery, orrery_json, read_scene, wait_until
from support.inspector import RULES, drag, fits_the_window, retype, save
from support.inspector_scene import ODD_BODY, ODD_FILES, SHADER, write_inspector_scene


@pytest.fixture
def scene(tmp_path):
    return write_inspector_scene(tmp_path)


@pytest.fixture
def server(serve, scene):
    return serve(scene, "--paused")


def open_world(browser, server, query="", tick=0):
    browser.visit(f"{server.url}/worlds/main{query}")
    browser.wait_for_tick(tick)


def body(server, name):
    return server.get(f"{MAIN}/bodies/{quote(name, safe='')}")


def body_names(server):
    return set(by_name(server.get(f"{MAIN}/state")["bodies"]))


def middle_pixel(png):
    image = Image.open(io.BytesIO(png)).convert("RGB")
    return image.getpixel((image.width // 2, image.height // 2))


def vector(text):
    return [float(part) for part in text.split(",")]


def test_step_play_pause_and_reset(browser, server):
    open_world(browser, server)
    browser.click("#step")
    browser.wait_for_tick(1)
    browser.press(">")
    browser.wait_for_tick(11)
    browser.wait_for_text("#clock", server.get(f"{MAIN}/state")["hash"])

    browser.choose("#speed", "2")
    browser.click("#play")
    browser.wait_for_text("#state", "Running")
    wait_until(lambda: server.get(MAIN)["tick"] > 11)
    browser.press(" ")
    browser.wait_for_text("#state", "Paused")
    assert server.get(MAIN)["speed"] == 2
    browser.wait_for_tick(server.get(MAIN)["tick"])

    browser.click("#reset")
    browser.wait_for_tick(0)
    assert server.get(MAIN)["run"] == 2


def test_pick_edit_place_and_remove(browser, serve, scene, tmp_path):
    server = serve(scene, "--paused", "--record", tmp_path / "edits.orrery")
    open_world(browser, server)
    browser.click("#picture")
    browser.wait_for_text("#body-name", "crate")

    retype(browser.find("[name=friction]"), "0.125\n")
    wait_until(lambda: body(server, "crate")["friction"] == 0.125)
    retype(browser.find("[aria-label='Position z']"), "0.75\n")
    wait_until(lambda: body(server, "crate")["position"] == [0, 0, 0.75])
    retype(browser.find("[name=mass]"), "heavy\n")
    browser.wait_for_text("#toasts", "Mass must be a number")

    before = body_names(server)
    browser.click(".menu.changes summary")
    browser.click("[data-place=sphere]")
    drag(browser, "#picture", (-150, 100), (0, 0))
    (placed,) = wait_until(lambda: body_names(server) - before)
    assert body(server, placed)["position"][0] < -0.5

    browser.click("#remove")
    wait_until(lambda: "crate" not in body_names(server))
    browser.click("#step")
    browser.wait_for_tick(1)
    browser.visit("about:blank")
    assert server.stop() == 0
    orrery("verify", tmp_path / "edits.orrery")


def test_drag_a_body_to_push_it(browser, server):
    def commands():
        return [batch["commands"][0] for batch in server.get(f"{MAIN}/commands")["batches"]]

    def pull():
        actions = ActionChains(browser.driver, duration=20).move_to_element(browser.find("#picture"))
        actions.click_and_hold().move_by_offset(80, 0).perform()
        browser.wait_for(browser.find(".hint.pushing").is_displayed)
        return ActionChains(browser.driver)

    open_world(browser, server, "?panel=joints")
    pull().send_keys(Keys.ESCAPE).release().perform()
    pull().release().perform()
    browser.wait_for_text("#toasts", "Pushed crate")
    x, y, z = body(server, "crate")["velocity"]
    assert x > 0.5 and abs(y) < 1e-3 and abs(z) < 1e-3
    assert len(commands()) == 1 and "at" in commands()[0]

    # The crate leaves the point where it was grabbed.
    held = pull()
    server.post(f"{MAIN}/step", {"ticks": 30})
    browser.wait_for_text("#clock", "0.50 s")
    held.release().perform()
    wait_until(lambda: len(commands()) == 2)
    assert "at" not in commands()[1] and "eye" not in browser.query

    drag(browser, "#picture", (-150, 150), (80, 0))
    browser.wait_for(lambda: "eye" in browser.query)
    assert len(commands()) == 2


@pytest.mark.chromium_only
def test_a_click_picks_what_the_picture_shows(browser, server):
    open_world(browser, server)
    # From here on no picture arrives, as if the server were slow to draw.
    hold_frames = """const send = fetch;
        window.fetch = (url, options) => (/frame/.test(url) ? new Promise(() => {}) : send(url, options));"""
    browser.driver.execute_script(hold_frames)
    server.post(f"{MAIN}/commands", {"commands": [{"op": "set", "body": "crate", "position": [9, 9, 1]}]})
    server.post(f"{MAIN}/resume")
    browser.wait_for_text("#state", "Running")
    browser.click("#picture")
    assert browser.wait_for(lambda: browser.query.get("select")) == "crate"


def test_logging_in_keeps_the_link(browser, serve, scene, tmp_path):
    (tmp_path / ".token").write_text("the+right/one")
    server = serve(scene, "--paused", "--token-file", tmp_path / ".token")
    browser.visit(f"{server.url}/worlds/main?panel=body&select={quote(ODD_BODY, safe='')}")
    browser.find("[name=token]").send_keys("the-wrong-one\n")
    browser.wait_for_text(".detail", "not this server's token")
    browser.find("[name=token]").send_keys("the+right/one\n")
    browser.wait_for_text("#body-name", ODD_BODY)
    browser.visit("about:blank")
    browser.forgive("status of 401")


def test_a_link_reproduces_the_view(browser, server):
    server.post(f"{MAIN}/step", {"ticks": 40})
    open_world(browser, server, "?tick=20&select=ball", tick=20)
    drag(browser, "#picture", (0, -100), (100, 0))
    eye = vector(browser.wait_for(lambda: browser.query.get("eye")))
    target = vector(browser.query["target"])
    assert eye[0] < -1 and eye[2] == pytest.approx(3.5, abs=1e-3)
    assert math.dist(eye, target) == pytest.approx(math.hypot(6, 3), abs=1e-3)

    browser.press("+")
    browser.wait_for(lambda: math.dist(vector(browser.query["eye"]), target) < 6)
    browser.click("#settings summary")
    browser.click("[name=overlay][value=colliders]")
    browser.press(Keys.ESCAPE)
    browser.wait_for(lambda: browser.query.get("overlay") == "colliders")

    pictures = []
    for _ in range(2):
        browser.click("#clock")
        browser.wait_for_tick(20)
        pictures.append(browser.find("#picture").screenshot_as_png)
        browser.visit(browser.driver.current_url)
    assert pictures[0] == pictures[1]


def test_scrub_fork_and_compare(browser, server):
    server.post(f"{MAIN}/step", {"ticks": 100})
    open_world(browser, server, "?panel=body&select=ball", tick=100)
    browser.find("[data-plot] canvas")
    browser.click("#scrubber")
    browser.wait_for_tick(50)
    retype(browser.find("#tick"), "30\n")
    browser.wait_for_tick(30)
    browser.wait_for_text("#state", "History")
    height = server.get(f"{MAIN}/bodies/ball?tick=30")["position"][2]
    field = "[aria-label='Position z']:disabled"
    browser.wait_for(lambda: float(browser.find(field).get_attribute("value")) == round(height, 3))
    assert server.get(MAIN)["tick"] == 100

    browser.click("#fork")
    browser.find("#world[data-world=main-fork]")
    browser.wait_for_tick(30)
    assert server.get("/api/worlds/main-fork/state")["hash"] == server.get(f"{MAIN}/state?tick=30")["hash"]
    server.post("/api/worlds/main-fork/step", {"ticks": 90})
    browser.wait_for_tick(120)
    browser.choose("[name=beside]", "1")
    browser.wait_for_text("#other-caption", "Run 1 · tick 100")

    # The toolbar has wrapped by now.
    browser.click(".menu:has(#save-snapshot) summary")
    assert browser.find("#save-snapshot").rect["x"] >= 0 and fits_the_window(browser)

    server.post(f"{MAIN}/reset")
    open_world(browser, server, "?run=1&tick=5", tick=5)
    browser.find("#scrubber[max='100']")


def test_save_what_is_shown(browser, server):
    server.post(f"{MAIN}/step", {"ticks": 30})
    open_world(browser, server, tick=30)
    browser.press("<")
    browser.choose("[name=show]", "ids")
    browser.wait_for_tick(20)

    snapshot = Image.open(save(browser, "snapshot"))
    wanted = server.request("GET", f"{MAIN}/ids.png?tick=20&width={snapshot.width}&height={snapshot.height}")
    assert snapshot.tobytes() == Image.open(io.BytesIO(wanted.body)).tobytes()
    saved = by_name(read_scene(save(browser, "scene"))["bodies"])
    assert saved["ball"]["position"] == server.get(f"{MAIN}/bodies/ball?tick=20")["position"]
    assert orrery_json("verify", save(browser, "recording"))["runs"][0]["ticks"] == 30


def test_search_odd_names_and_motors(browser, server):
    open_world(browser, server)
    browser.press("/")
    browser.press("50%")
    browser.wait_for(lambda: browser.texts("#bodies tbody a") == [ODD_BODY])
    # A click would go to the middle of the name, which is cut off before that.
    browser.find("#bodies tbody a").send_keys(Keys.ENTER)
    browser.wait_for_text("#body-name", ODD_BODY)
    retype(browser.find("[name=mass]"), "7\n")
    wait_until(lambda: body(server, ODD_BODY)["mass"] == 7)

    browser.follow("Joints")
    slider = browser.find("[data-motor=pivot]")
    drag(browser, "[data-motor=pivot]", (0, 0), (60, 0))
    browser.find("[data-motor-off]")
    target = float(slider.get_attribute("value"))
    (joint,) = server.post(f"{MAIN}/step", {"ticks": 240, "observe": ["joints"]})["joints"]
    assert target > 0.5 and joint["position"] == pytest.approx(target, abs=0.05)


def test_console(browser, server):
    open_world(browser, server)
    browser.press("`")
    browser.press("impu")
    browser.wait_for_text("#completions", "impulse")
    browser.press(Keys.TAB + "ba")
    browser.wait_for_text("#completions", "ball")
    browser.press(Keys.TAB + "0 0 2\n")
    wait_until(lambda: body(server, "ball")["velocity"] == [0, 0, 2])
    browser.press(Keys.UP + "\n")
    wait_until(lambda: body(server, "ball")["velocity"] == [0, 0, 4])
    browser.press("help\n")
    browser.wait_for_text("#transcript", "spawn")
    browser.press("remove nobody\n")
    browser.wait_for_text("#transcript .error", "nobody")
    browser.forgive("/console")


def test_edit_rules(browser, server):
    open_world(browser, server, "?panel=rules")
    retype(browser.find("textarea"), RULES.replace("touches", "tuoches"))
    browser.click("#apply")
    browser.wait_for_text(".problems", "tuoches")
    assert browser.texts(".gutter .faulty") == ["2"]
    browser.forgive("status of 400")

    retype(browser.find("textarea"), RULES)
    browser.click("#apply")
    browser.wait_for_text("#toasts", "in force")
    server.post(f"{MAIN}/step", {"ticks": 60})
    browser.wait_for(lambda: browser.texts("#variables td") == ["landed", "1"])
    browser.follow("landed")
    browser.find("#variables canvas")


def test_play_the_platformer_and_replay_it(browser, serve, tmp_path):
    server = serve(EXAMPLES / "platformer.json", "--paused", "--record", tmp_path / "game.orrery")
    (player,) = server.get(f"{MAIN}/rules")["players"]
    start = body(server, player)["position"]
    open_world(browser, server)
    browser.click("#control")
    browser.wait_for_text("#state", "Running")
    browser.wait_for_text(".hint.playing", "WASD moves · Q and R turn · Space jumps · E grabs")
    ActionChains(browser.driver).key_down("w").perform()
    wait_until(lambda: math.dist(body(server, player)["position"][:2], start[:2]) > 0.5)
    ActionChains(browser.driver).key_up("w").send_keys(" ").send_keys(Keys.ESCAPE).perform()

    def inputs():
        return [batch["commands"][0] for batch in server.get(f"{MAIN}/commands")["batches"]]

    wait_until(lambda: len(inputs()) == 4)
    held = [(sent["axes"]["y"], sent["buttons"]) for sent in inputs()]
    assert held == [(1, []), (0, []), (0, ["jump"]), (0, [])]
    browser.visit("about:blank")
    assert server.stop() == 0
    orrery("verify", tmp_path / "game.orrery")


def test_the_keys_drive_and_steer_the_car(browser, serve):
    server = serve(EXAMPLES / "driving/scene.json", "--paused")
    start = body(server, "car/chassis")["position"]
    open_world(browser, server)
    browser.click("#control")
    browser.wait_for_text("#state", "Running")
    assert browser.texts(".hint.playing") == ["The rules read WASD, Space, F · Esc stops"]
    ActionChains(browser.driver).key_down("w").key_down("a").perform()
    wait_until(lambda: body(server, "car/chassis")["position"][1] > start[1] + 1)
    ActionChains(browser.driver).key_up("w").key_up("a").send_keys(Keys.ESCAPE).perform()


@pytest.mark.chromium_only
def test_mouse_and_gamepad_become_input(browser, server):
    def is_held(buttons, **axes):
        sent = [batch["commands"][0] for batch in server.get(f"{MAIN}/commands")["batches"]]
        return sent and sent[-1]["buttons"] == buttons and axes.items() <= sent[-1]["axes"].items()

    open_world(browser, server)
    browser.press("g")
    browser.wait_for_text("#state", "Running")
    picture = browser.find("#picture")
    actions = ActionChains(browser.driver, duration=20)
    actions.move_to_element_with_offset(picture, picture.size["width"] // 4, 0).click_and_hold().perform()
    wait_until(lambda: is_held(["fire"], turn=0.5))
    ActionChains(browser.driver).release().perform()

    # Headless Chromium has no devices, so this stands in for one. Its second stick is at rest, but not at 0.
    pad = {"axes": [0.5, -1, 0.05, 0], "buttons": [{"pressed": True}]}
    browser.driver.execute_script("navigator.getGamepads = () => [null, arguments[0]]", pad)
    wait_until(lambda: is_held(["jump"], x=0.5, y=1, turn=0))
    browser.press(Keys.ESCAPE)
    wait_until(lambda: is_held([], x=0, y=0))


@pytest.mark.chromium_only
def test_pinch_zooms(browser, server):
    open_world(browser, server)
    for kind, spread in [("touchStart", 40), ("touchMove", 80), ("touchEnd", None)]:
        fingers = [{"x": 300 + side * spread, "y": 250} for side in (-1, 1) if spread]
        browser.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    wanted = pytest.approx(math.hypot(6, 3) / 2, abs=0.01)
    browser.wait_for(lambda: "eye" in browser.query)
    browser.wait_for(lambda: math.dist(*(vector(browser.query[end]) for end in ["eye", "target"])) == wanted)


def test_says_when_the_server_is_gone_and_reconnects(browser, server, scene):
    open_world(browser, server)
    assert server.stop() == 0
    browser.wait_for(browser.find("#offline").is_displayed)
    command = [ORRERY, "serve", scene, "--paused", "--port", str(server.port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as again:
        try:
            browser.wait_for(lambda: not browser.find("#offline").is_displayed())
            server.post(f"{MAIN}/step", {"ticks": 5})
            browser.wait_for_tick(5)
            browser.visit("about:blank")
        finally:
            again.terminate()
    browser.forgive("ERR_CONNECTION", "status of 503")


def test_break_and_mend_a_shader(browser, server):
    def crate_colour():
        return middle_pixel(server.request("GET", f"{MAIN}/frame.png", status=200).body)

    red = crate_colour()
    assert red[0] > 2 * red[2]
    browser.visit(f"{server.url}/shaders")
    retype(browser.find("textarea"), SHADER.replace("vec3(1.0", "vec3(oops"))
    browser.click("#apply")
    browser.wait_for_text(".problems", "oops")
    assert browser.texts(".gutter .faulty") == ["2"] and crate_colour() == red
    browser.forgive("status of 400")

    retype(browser.find("textarea"), SHADER.replace("1.0, 0.0, 0.0", "0.0, 0.0, 1.0"))
    browser.click("#apply")
    browser.wait_for_text("#verdict", "Applied")
    blue = crate_colour()
    assert blue[2] > 2 * blue[0] and browser.texts(".gutter .faulty") == []


def test_browse_files_and_galleries(browser, server, scene):
    for name in ODD_FILES:
        browser.visit(f"{server.url}/files/scene")
        browser.follow(name)
        browser.wait_for_text("textarea", f"inside {name}")

    browser.follow("Textures")
    browser.follow("orange #1.png")
    browser.wait_for(lambda: browser.find(".showcase img").get_property("naturalWidth") == 8)
    browser.follow(ODD_BODY)
    browser.wait_for_text("#body-name", ODD_BODY)

    browser.follow("Meshes")
    browser.follow("wedge.obj")
    browser.find("#turntable").send_keys(Keys.LEFT)
    browser.find("#turntable[src^='blob:']")

    browser.visit(f"{server.url}/files/uploads")
    browser.find("[data-upload]").send_keys(str(scene.parent / "wedge.obj"))
    browser.click("[data-open='uploads:wedge.obj']")
    browser.find("#world[data-world=wedge]")
    browser.wait_for_tick(0)


@pytest.mark.chromium_only
def test_every_page_fits_a_phone(browser, server):
    browser.visit(server.url)
    links = [link.get_attribute("href") for link in browser.find_all(".top nav a")]
    server.post(f"{MAIN}/step", {"ticks": 2})
    links.append(f"{server.url}/worlds/main?tick=1&panel=body&select=ball")
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    try:
        for link in links:
            browser.visit(link)
            if "/worlds" in link:
                browser.find("#picture[data-tick]")
            assert fits_the_window(browser), link
    finally:
        browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_stats_and_log_follow_the_server(browser, server):
    browser.visit(f"{server.url}/stats")
    server.post(f"{MAIN}/resume")
    browser.wait_for_text(".chart h2", "Tick time")
    browser.wait_for(lambda: set(browser.texts(".chart:first-child .legend b")) - {"0", "—"})

    browser.follow("Log")
    browser.find("#lines")
    server.post(f"{MAIN}/resume", {"speed": 1e6})
    browser.wait_for_text("#lines", "cannot keep up")


def metric(server, name):
    return sum(entry["value"] for entry in server.get("/api/stats")["metrics"] if entry["name"] == name)


@pytest.mark.chromium_only
def test_a_hidden_tab_asks_for_nothing(browser, server):
    open_world(browser, server)
    assert metric(server, "orrery_http_streams") == 1
    browser.driver.minimize_window()
    try:
        wait_until(lambda: metric(server, "orrery_http_streams") == 0)
        before = metric(server, "orrery_http_requests_total")
        server.post(f"{MAIN}/resume")
        time.sleep(4)  # longer than any of the page's timers
        server.post(f"{MAIN}/pause")
        assert metric(server, "orrery_http_requests_total") == before + 3
    finally:
        browser.driver.set_window_size(1100, 760)
    browser.wait_for_tick(server.get(MAIN)["tick"])


@pytest.mark.chromium_only
def test_five_tabs_change_no_hash(browser, server, scene):
    first = browser.driver.current_window_handle
    queries = ["", "?overlay=contacts,trails", "?show=depth", "?panel=body&select=ball", "?panel=events"]
    for query in queries:
        browser.driver.switch_to.new_window("window")
        browser.driver.set_window_size(500, 500)
        open_world(browser, server, query)
    assert metric(server, "orrery_http_streams") == 5
    server.post(f"{MAIN}/resume")
    wait_until(lambda: server.get(MAIN)["tick"] >= 90)
    server.post(f"{MAIN}/pause")
    for handle in set(browser.driver.window_handles) - {first}:
        browser.driver.switch_to.window(handle)
        browser.wait_for_tick(server.get(MAIN)["tick"])
        browser.driver.close()
    browser.driver.switch_to.window(first)
    assert server.get(f"{MAIN}/state?tick=90")["hash"] == orrery_json("run", scene, "--ticks", 90)["hash"]


def test_a_recording_plays_on_a_read_only_server(browser, serve, scene, tmp_path):
    orrery("run", scene, "--ticks", 30, "--record", tmp_path / "old.orrery")
    server = serve(tmp_path / "old.orrery", "--read-only")
    open_world(browser, server, "?panel=body&select=ball&tick=0")
    assert not any(browser.find(selector).is_displayed() for selector in ["#reset", "#fork", "#control"])
    assert not browser.find("[name=mass]").is_enabled()
    browser.click("#play")
    browser.wait_for_tick(30)
    browser.wait_for_text("#state", "Recorded")


def test_orbit_from_straight_above(browser, server):
    open_world(browser, server)
    browser.choose("[name=view]", "above")
    browser.click("#clock")
    browser.press(Keys.UP * 3 + Keys.LEFT * 3)
    browser.wait_for(lambda: vector(browser.query.get("eye", "0"))[0] > 1)
    assert math.hypot(*vector(browser.query["eye"])) == pytest.approx(12, abs=1e-2)
    assert "up" not in browser.query


def test_a_removed_world_says_so(browser, server):
    open_world(browser, server)
    server.request("DELETE", MAIN)
    browser.wait_for_text("#problem", "no world")
    assert not browser.find("#offline").is_displayed()
    browser.visit(server.url)
    browser.wait_for_text(".empty", "No worlds")
    browser.forgive("status of 404")


def test_save_a_cutout_a_sheet_and_an_animation(browser, server):
    server.post(f"{MAIN}/step", {"ticks": 30})
    open_world(browser, server, "?run=1&tick=22&select=ball", tick=22)
    cutout = Image.open(save(browser, "cutout"))
    assert [cutout.getpixel((cutout.width // 2, cutout.height // 2))[3], cutout.getpixel((0, 0))[3]] == [
        255,
        0,
    ]
    sheet = Image.open(save(browser, "sheet"))
    assert sheet.width / sheet.height == pytest.approx(4 / 3 * cutout.width / cutout.height, rel=0.02)
    assert Image.open(save(browser, "gif")).n_frames == 12
    assert save(browser, "glb").read_bytes() == server.request("GET", f"{MAIN}/run.glb?ticks=0:22").body
    assert browser.texts("#toasts > *") == []


def test_choose_a_clip(browser, serve):
    server = serve(EXAMPLES / "rendering" / "animation.json", "--paused")
    open_world(browser, server, "?select=greeter&panel=body")
    browser.click("[data-clip=wave]")
    browser.click("[data-clip=wave][aria-pressed=true]")
    browser.find("[data-clip=wave][aria-pressed=false]")
    browser.click("[data-clip=run]")
    browser.find("[data-clip=run][aria-pressed=true]")
    assert [clip["name"] for clip in server.get(f"{MAIN}/bodies/greeter")["clips"] if clip["weight"]] == [
        "run"
    ]
