"""What is typed or uploaded in the inspector is never lost or misread, and edits can be undone."""

import pytest
from selenium.webdriver import Keys

from support.harness import by_name, orrery, wait_until
from support.inspector import RULES, chord, retype, save, say
from support.inspector_scene import SHADER

BLUE_SHADER = SHADER.replace("1.0, 0.0, 0.0", "0.0, 0.0, 1.0")


def shader_of(world):
    shaders = world.server.get("/api/shaders")["shaders"]
    return next(shader["source"] for shader in shaders if shader["world"] == world.name)


def show_shader(browser, world):
    browser.visit(f"{world.server.url}/shaders?world={world.name}&name=glow")


def test_unapplied_rules_outlast_everything_but_discard(browser, world):
    def has_draft():
        return browser.wait_for(lambda: browser.value("textarea") == "var mine")

    world.step(2)
    world.show(browser, "?panel=rules")
    browser.find("textarea").send_keys("var mine")
    browser.click("#picture")
    browser.wait_for_text("#body-name", "crate")
    browser.follow("Rules")
    assert has_draft()
    browser.click("#back")
    browser.wait_for(lambda: browser.query.get("tick") == "1")
    browser.driver.refresh()
    assert has_draft()
    browser.click("#now")
    world.command("set_rules", rules=RULES)
    browser.wait_for_text("#verdict", "the text in force has changed")
    assert has_draft()

    browser.click("#discard")
    assert browser.value("textarea") == RULES
    world.command("set_rules", rules="var theirs")
    browser.wait_for(lambda: browser.value("textarea") == "var theirs")


def test_typing_goes_on_in_the_editor_after_apply(browser, world):
    world.show(browser, "?panel=rules&select=crate")
    browser.find("textarea").send_keys("var a")
    browser.click("#apply")
    browser.wait_for_text("#verdict", "Applied")
    browser.press(" = 2 R" + Keys.DELETE)
    assert browser.value("textarea") == "var a = 2 R"
    assert [command["op"] for command in world.commands()] == ["set_rules"] and world.get()["paused"]


def test_tab_indents_and_esc_leaves_the_editor(browser, world):
    world.show(browser, "?panel=rules&select=crate")
    browser.find("textarea").send_keys("a\n")
    browser.press(Keys.TAB + "R" + Keys.DELETE)
    assert browser.value("textarea") == "a\n    R"
    chord(browser, Keys.CONTROL, "a")
    browser.press(Keys.TAB)
    assert browser.value("textarea") == "    a\n        R"
    for _ in range(3):
        chord(browser, Keys.SHIFT, Keys.TAB)
    assert browser.value("textarea") == "a\nR" and world.commands() == []
    browser.press(Keys.ESCAPE + ".")
    browser.wait_for_tick(1)


def test_keys_for_a_field_that_has_gone_are_no_shortcuts(browser, world):
    world.show(browser, "?panel=body&select=crate")
    retype(browser.find("[name=mass]"), "3")
    world.command("remove", body="crate")
    browser.wait_for(lambda: not browser.find_all("[name=mass]"))
    browser.press(".5 ")
    browser.wait_for_text("#toasts", "Press Esc")
    browser.press(Keys.ESCAPE + ">")
    browser.wait_for_tick(10)
    assert world.get()["paused"]
    browser.forgive("status of 400")


def test_rules_typed_in_the_past_go_with_the_fork(browser, world):
    world.step(9)
    world.show(browser, "?panel=rules&tick=5")
    browser.find("textarea").send_keys("var mine")
    browser.click("#fork")
    browser.find(f"#world[data-world='{world.name}-fork']")
    browser.wait_for_text("#verdict", "Not applied yet")
    assert browser.value("textarea") == "var mine"


def test_a_shader_is_kept_through_a_reload_and_offered_after_a_reset(browser, world):
    show_shader(browser, world)
    retype(browser.find("textarea"), BLUE_SHADER.replace("\n", " "))
    typed = browser.value("textarea")
    browser.driver.refresh()
    browser.wait_for_text("#verdict", "Not applied yet")
    browser.click("#apply")
    browser.wait_for_text("#verdict", "Applied")
    assert shader_of(world) == typed

    world.post("/reset")
    browser.wait_for_text(".offer", "the shader glow")
    assert browser.texts("#verdict") == [""] and browser.value("textarea") == SHADER
    browser.answer("Apply again")
    browser.wait_for_text("#verdict", "Applied")
    assert shader_of(world) == typed


def test_reset_offers_to_keep_applied_rules(browser, world):
    world.command("set_rules", rules=RULES)
    world.show(browser)
    for _ in range(2):
        run = world.get()["run"]
        browser.click("#reset")
        browser.wait_for(lambda: int(browser.query.get("run", run)) > run)
    browser.wait_for_text(".offer", "the rules")
    assert world.get("/rules")["source"] == ""
    browser.answer("Apply again")
    wait_until(lambda: world.get("/rules")["source"] == RULES)


def test_the_console_keeps_a_half_typed_line(browser, world):
    world.show(browser, "?select=crate")
    say(browser, "status")
    browser.press("zz" + Keys.TAB + " R" + Keys.DELETE + Keys.UP)
    assert browser.value("#line") == "status"
    browser.press(Keys.DOWN + Keys.DOWN)
    assert browser.value("#line") == "zz R"
    browser.driver.refresh()
    browser.wait_for(lambda: browser.value("#line") == "zz R")
    assert world.commands() == [] and world.get()["paused"]


def test_fields_read_what_was_typed(browser, world):
    world.show(browser, "?panel=body&select=crate")
    retype(browser.find("[name=friction]"), "0.9" + Keys.ESCAPE)
    assert browser.value("[name=friction]") == "0.5"

    retype(browser.find("[aria-label='Position x']"), f"1{Keys.TAB}2{Keys.TAB}3\n")
    wait_until(lambda: len(world.commands()) == 3)
    assert world.body("crate")["position"] == [1, 2, 3] and world.body("crate")["friction"] == 0.5

    retype(browser.find("[name=mass]"), "1,000\n")
    browser.wait_for_text("#toasts", "could be 1000 or 1")
    assert browser.value("[name=mass][aria-invalid]") == "1,000" and world.body("crate")["mass"] == 2
    for text, mass in [("1,000.5", 1000.5), ("0,125", 0.125), ("2,5", 2.5), ("1,000,000", 1e6)]:
        retype(browser.find("[name=mass]"), text + "\n")
        wait_until(lambda: world.body("crate")["mass"] == mass)


def test_angles_typed_one_by_one_give_that_rotation(browser, world):
    world.command("set", body="ramp", euler_deg=[10, 120, 30])
    world.show(browser, "?panel=body&select=crate")
    for axis, angle in zip("xyz", ["10", "120", "30"]):
        field = f"[aria-label='Rotation {axis}']"
        retype(browser.find(field), angle + "\n")
        browser.wait_for(lambda: browser.find(field).get_dom_attribute("value") == angle)
    assert world.body("crate")["rotation"] == pytest.approx(world.body("ramp")["rotation"], abs=1e-6)


def test_undo_and_redo_are_recorded_commands(browser, world):
    def state():
        bodies = by_name(world.get("/state")["bodies"])
        joints = [joint["name"] for joint in world.get("/joints")["joints"]]
        return {name: (body["position"], body["mass"]) for name, body in bodies.items()}, joints

    world.show(browser, "?panel=body&select=door")
    states = [state()]
    for make_edit in [
        lambda: retype(browser.find("[name=mass]"), "9\n"),
        lambda: browser.click("#remove"),
        lambda: say(browser, "spawn pea shape sphere 0.1 mass 1; set ball position 1 1 5"),
    ]:
        make_edit()
        wait_until(lambda: state() != states[-1])
        states.append(state())
    browser.driver.refresh()
    browser.find("#undo:enabled")
    for earlier in reversed(states[:-1]):
        chord(browser, Keys.CONTROL, "z")
        wait_until(lambda: state() == earlier)
    browser.find("#undo:disabled")
    browser.click("#redo")
    wait_until(lambda: state() == states[1])
    world.step(2)
    orrery("verify", save(browser, "recording"))


FAIL_THE_NEXT_EDIT = """
const [status, working] = [arguments[0], fetch];
window.fetch = async (url, options) => {
  if (!String(url).endsWith("/commands") || options?.method !== "POST") return working(url, options);
  window.fetch = working;
  window.failedWith = status;
  if (!status) throw new TypeError("no network");
  return new Response('{"detail": "not now"}', {status, headers: {"Content-Type": "application/json"}});
};"""


def test_an_undo_is_dropped_only_if_it_does_not_fit(browser, world):
    def press(button):
        """By script, since the banner that says that the server is lost moves the toolbar."""
        browser.driver.execute_script("arguments[0].click()", browser.find(f"{button}:enabled"))

    world.show(browser, "?panel=body&select=door")
    mass = world.body("door")["mass"]
    retype(browser.find("[name=mass]"), "9\n")
    for status in 0, 503:
        browser.driver.execute_script(FAIL_THE_NEXT_EDIT, status)
        press("#undo")
        browser.wait_for(lambda: browser.driver.execute_script("return window.failedWith") == status)
    press("#undo")
    browser.find("#redo:enabled")
    assert world.body("door")["mass"] == mass

    browser.driver.execute_script(FAIL_THE_NEXT_EDIT, 400)
    press("#redo")
    browser.find("#redo:disabled")
    assert world.body("door")["mass"] == mass


def test_uploads_ask_before_replacing_and_report_each_refusal(browser, serve, tmp_path):
    server = serve("--paused", "--max-upload-bytes", 100_000)
    server.request("PUT", "/api/files/uploads/b.txt", b"old")
    for name, text in [("a.bin", "x" * 200_000), ("b.txt", "new"), ("c.txt", "last")]:
        (tmp_path / name).write_text(text)

    def upload(*names):
        browser.find("[data-upload]").send_keys("\n".join(str(tmp_path / name) for name in names))

    def stored(name):
        return server.request("GET", f"/api/files/uploads/{name}").body

    browser.visit(f"{server.url}/files/uploads")
    upload("a.bin", "b.txt", "c.txt")
    browser.answer("Skip")
    browser.wait_for_text("#uploads", "Uploaded 1 of 3")
    browser.wait_for_text("#uploads .danger", "a.bin was refused")
    assert (stored("b.txt"), stored("c.txt")) == (b"old", b"last")
    upload("b.txt")
    browser.answer("Replace")
    wait_until(lambda: stored("b.txt") == b"new")
    browser.forgive("status of 412", "status of 413")


@pytest.mark.chromium_only
def test_folders_are_uploaded_made_and_deleted(browser, shared_server, tmp_path):
    def names(path):
        return set(by_name(shared_server.get(f"/api/files/uploads/{path}")["entries"]))

    (tmp_path / "kit" / "parts #1").mkdir(parents=True)
    (tmp_path / "kit" / "parts #1" / "nut.txt").write_text("nut")
    browser.visit(f"{shared_server.url}/files/uploads")
    browser.click("[data-new-folder]")
    browser.find("dialog input").send_keys("shelf\n")
    browser.follow("shelf")
    browser.find("[data-upload-folder$='shelf/']").send_keys(str(tmp_path / "kit"))
    browser.wait_for_text("#uploads", "Uploaded 1 of 1")
    assert names("shelf/kit/parts%20%231") == {"nut.txt"}
    browser.follow("uploads")
    browser.click("[data-delete$=shelf]")
    browser.answer("Delete")
    wait_until(lambda: "shelf" not in names(""))
