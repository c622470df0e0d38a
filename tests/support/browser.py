"""Drives headless Chromium and Firefox for the inspector's tests."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from selenium import webdriver
from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    NoSuchElementException,
    StaleElementReferenceException,
)
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from support.firefox import start_firefox

# These start processes that no test needs, and draw parts of the browser's own window.
COSTLY_FEATURES = [
    "BackForwardCache",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
]
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-site-isolation-trials",
    "--process-per-site",
    "--in-process-gpu",
    "--disable-software-rasterizer",
    "--enable-features=NetworkServiceInProcess2",
    "--force-prefers-reduced-motion",
    f"--disable-features={','.join(COSTLY_FEATURES)}",
]
PATIENCE_SECONDS = 60


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} is not on PATH; `scripts/setup long` installs it"
    return path


class Browser:
    def __init__(self, driver, downloads, read_errors):
        self.driver = driver
        self.downloads = downloads
        self.read_errors = read_errors
        self.errors = []

    def visit(self, url):
        self.driver.get(url)

    def wait_for(self, condition):
        """Returns the first true value of `condition()`. Elements may come, go or be hidden meanwhile."""
        ignored = [
            NoSuchElementException,
            StaleElementReferenceException,
            ElementNotInteractableException,
            ElementClickInterceptedException,
        ]
        return WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05, ignored).until(lambda _: condition())

    def find(self, selector):
        return self.wait_for(lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
        # Firefox gives nothing if the page goes meanwhile.
        return self.driver.execute_script(script, selector) or []

    def wait_for_text(self, selector, text):
        self.wait_for(lambda: any(text in found for found in self.texts(selector)))

    def click(self, selector):
        self.wait_for(lambda: self.driver.find_element(By.CSS_SELECTOR, selector).click() or True)

    def follow(self, link_text):
        self.wait_for(lambda: self.driver.find_element(By.PARTIAL_LINK_TEXT, link_text).click() or True)

    def choose(self, selector, value):
        self.wait_for(lambda: Select(self.find(selector)).select_by_value(value) or True)

    def chosen(self, selector):
        return self.driver.execute_script("return arguments[0].selectedOptions[0].text", self.find(selector))

    def value(self, selector):
        return self.wait_for(lambda: [self.find(selector).get_property("value")])[0]

    def requests(self):
        """The URLs that the page has fetched."""
        return self.driver.execute_script(
            "return performance.getEntriesByType('resource').map(one => one.name)"
        )

    def answer(self, label):
        """Presses a button of a question or an offer."""
        path = f"//*[self::dialog or @id='toasts']//button[.='{label}']"
        self.wait_for(lambda: self.driver.find_element(By.XPATH, path).click() or True)

    def download(self, selector):
        """Clicks a link, and gives the file once it is whole."""
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        self.click(selector)

        def whole_file():
            files = list(self.downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix in (
                ".png",
                ".json",
                ".orrery",
                ".gif",
                ".mp4",
                ".glb",
            )
            return is_whole and files[0].stat().st_size > 0 and files[0]

        return self.wait_for(whole_file)

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys.replace("\n", webdriver.Keys.ENTER)).perform()

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).query))

    def wait_for_tick(self, tick):
        """Until the viewport has come to rest on that tick."""
        self.find(f"#picture[data-tick='{tick}'][aria-busy=false]")

    def console_errors(self):
        self.errors += self.read_errors()
        return self.errors

    def forgive(self, *expected):
        """Drops the errors that a test caused on purpose. Chromium logs every refused request as one."""
        self.errors = [line for line in self.console_errors() if not any(text in line for text in expected)]


@contextlib.contextmanager
def open_chromium(accept_any_certificate=False):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    for flag in [*FLAGS, "--window-size=1100,760", *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.accept_insecure_certs = accept_any_certificate
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = Service(program("chromedriver"))
    with tempfile.TemporaryDirectory() as downloads, webdriver.Chrome(
        service=service, options=options
    ) as driver:

        def read_errors():
            return [entry["message"] for entry in driver.get_log("browser") if entry["level"] == "SEVERE"]

        driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": downloads}
        )
        yield Browser(driver, Path(downloads), read_errors)


@contextlib.contextmanager
def open_firefox():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        profile, downloads, log = (Path(name) / part for part in ["profile", "downloads", "log"])
        downloads.mkdir()
        with log.open("wb") as written, log.open(errors="replace") as read:

            def read_errors():
                return [line for line in read.readlines() if line.startswith("JavaScript error: http")]

            with start_firefox(program("firefox-esr", "firefox"), profile, downloads, written) as driver:
                driver.set_window_size(1100, 760)
                yield Browser(driver, downloads, read_errors)
