"""The inspector's panel of sensors and actuators, and the loads that it shows."""

from pytest import approx
from selenium.webdriver import Keys
from support.inspector import chord, drag
from support.robots import carts, scene_of
from support.scene_parts import GROUND

ODD_NAME = "<b>&where"


def cart_scene():
    cart = carts(2, actuators=[{"joint": "x0", "control_range": [-5, 5]}], position=[0, 0, 1])
    sensors = [
        {"name": ODD_NAME, "type": "pose", "body": "r/cart0"},
        {
            "name": "scan",
            "type": "lidar",
            "position": [0, 0, 3],
            "euler_deg": [90, 0, 0],
            "rays": 9,
            "fov_deg": 360,
        },
    ]
    presets = {"aside": [{"op": "set_joint", "joint": "r/x0", "position": 4}]}
    return scene_of(cart, bodies=[GROUND], sensors=sensors, presets=presets)


def test_sensors_are_shown_and_plotted_and_presets_apply(browser, new_world):
    world = new_world(cart_scene())
    world.show(browser)
    browser.follow("Readings")
    browser.wait_for_text(".sensor", "0.000, 0.000, 1.000")
    assert "4 of 9 rays hit" in browser.texts(".sensor")[1]
    browser.click("[data-preset=aside]")
    browser.wait_for_text(".sensor", "4.000, 0.000, 1.000")
    browser.follow(ODD_NAME)
    browser.find(".sensor [data-plot] canvas")


def test_a_slider_sets_a_control_that_can_be_undone(browser, new_world):
    world = new_world(cart_scene())
    world.show(browser, "?panel=readings")

    def control():
        return world.get("/readings")["actuators"][0]["control"]

    drag(browser, "[name=control]", (0, 0), (60, 0))
    wanted = approx(float(browser.value("[name=control]")), abs=0.01)
    browser.wait_for(lambda: control() == wanted and float(browser.texts(".actuator output")[0]) == wanted)
    assert control() > 0.5
    chord(browser, Keys.CONTROL, "z")
    browser.wait_for(lambda: control() == 0)


def test_a_joint_shows_its_load(browser, new_world):
    world = new_world(cart_scene())
    world.step(5)
    world.show(browser, "?panel=joints")
    browser.wait_for_text(".joint .load", "19.62 N")
