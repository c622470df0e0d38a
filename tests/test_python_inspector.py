"""What a host program adds to the inspector, as a browser shows it."""

import io

import numpy as np
import orrery
from PIL import Image
from support.scene_parts import GROUND, box

MAGENTA = 0xFF00FF


def shows_magenta(browser):
    pixels = Image.open(io.BytesIO(browser.find("#picture").screenshot_as_png)).convert("RGB")
    red, green, blue = np.asarray(pixels, int).T
    return (np.minimum(red, blue) - green > 100).any()


def test_a_hosts_page_watch_line_and_task_appear_by_themselves(browser):
    with orrery.World({"bodies": [GROUND, box("crate", [0, 0, 3])]}) as world:
        world.add_page("/ticks", "Ticks", lambda page: page.html("<p id='mine'>{} taken</p>", world.tick))
        world.add_task(lambda world: world.watch("<next>", 700 + world.tick))
        world.step(2)
        browser.visit(world.serve() + "/worlds/main?panel=watches")
        browser.wait_for_tick(2)
        browser.wait_for_text("#watches tr", "<next>701")
        browser.find("#watches [data-plot] canvas")

        assert not shows_magenta(browser)
        world.draw_line([0, 0, 0], [0, 0, 3], MAGENTA, ticks=10)
        browser.wait_for(lambda: shows_magenta(browser))

        browser.click("#step")
        browser.wait_for_text("#watches tr", "<next>702")
        browser.follow("Ticks")
        browser.wait_for_text("#mine", "3 taken")
        # The page would log an error if it next asked a server that has gone.
        browser.visit("about:blank")
