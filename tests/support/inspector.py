"""What the inspector's tests do to worlds and pages."""

import io
from urllib.parse import quote

from PIL import Image
from selenium.webdriver import ActionChains, Keys

from support.harness import by_name

RULES = "var landed = 0\nwhen ball touches ground: landed = 1"


class World:
    """One world of a server, through the API."""

    def __init__(self, server, name="main"):
        self.server, self.name = server, name
        self.path = f"/api/worlds/{quote(name, safe='')}"

    def get(self, route=""):
        return self.server.get(self.path + route)

    def post(self, route, body=None, **options):
        return self.server.post(self.path + route, body, **options)

    def step(self, ticks):
        self.post("/step", {"ticks": ticks})

    def command(self, op, **keys):
        self.post("/commands", {"commands": [{"op": op, **keys}]})

    def body(self, name):
        return self.get(f"/bodies/{quote(name, safe='')}")

    def body_names(self):
        return set(by_name(self.get("/state")["bodies"]))

    def commands(self):
        return [command for batch in self.get("/commands")["batches"] for command in batch["commands"]]

    def picture(self, route):
        return Image.open(io.BytesIO(self.server.request("GET", self.path + route, status=200).body)).convert(
            "RGB"
        )

    def show(self, browser, query="", tick=None):
        """Opens its page, and waits for the first picture."""
        browser.visit(f"{self.server.url}/worlds/{quote(self.name, safe='')}{query}")
        browser.find("#picture[data-tick]" if tick is None else f"#picture[data-tick='{tick}']")


def retype(field, text):
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys(text)


def drag(browser, selector, start, by):
    """`start` is from the element's middle."""
    actions = ActionChains(browser.driver, duration=20)
    actions.move_to_element_with_offset(browser.find(selector), *start)
    actions.click_and_hold().move_by_offset(*by).release().perform()


def fits_the_window(browser):
    page = browser.find("html")
    return page.get_property("scrollWidth") <= page.get_property("clientWidth")


def chord(browser, *keys):
    """Presses the last key while the others are held."""
    actions = ActionChains(browser.driver)
    for key in keys[:-1]:
        actions.key_down(key)
    actions.send_keys(keys[-1])
    for key in keys[:-1]:
        actions.key_up(key)
    actions.perform()


def save(browser, entry):
    """Gives the file that an entry of the Save menu downloads."""
    browser.click(".menu:has(#save-snapshot) summary")
    return browser.download(f"#save-{entry}")


def say(browser, line):
    """Runs a line in the console, and gives its answer."""
    count = len(browser.texts("#transcript > :not(.said)"))
    browser.find("#line").send_keys(line + "\n")
    return browser.wait_for(lambda: browser.texts("#transcript > :not(.said)")[count:])[0]
