"""Drives headless Chromium for the inspector's tests."""

import contextlib
import os
import shutil
from urllib.parse import parse_qsl, urlsplit

from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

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
    assert path, f"{names[0]} is not on PATH; `scripts/setup test` installs it"
    return path


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.errors = []

    def visit(self, url):
        self.driver.get(url)

    def wait_for(self, condition):
        """Returns the first true value of `condition()`. Elements may come and go meanwhile."""
        ignored = [NoSuchElementException, StaleElementReferenceException]
        return WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05, ignored).until(lambda _: condition())

    def find(self, selector):
        return self.wait_for(lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)"
        return self.driver.execute_script(script, selector)

    def wait_for_text(self, selector, text):
        self.wait_for(lambda: any(text in found for found in self.texts(selector)))

    def click(self, selector):
        self.wait_for(lambda: self.driver.find_element(By.CSS_SELECTOR, selector).click() or True)

    def follow(self, link_text):
        self.wait_for(lambda: self.driver.find_element(By.PARTIAL_LINK_TEXT, link_text).click() or True)

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).query))

    def wait_for_tick(self, tick):
        """Until the viewport has come to rest on that tick."""
        self.find(f"#picture[data-tick='{tick}'][aria-busy=false]")

    def console_errors(self):
        entries = self.driver.get_log("browser")
        self.errors += [entry["message"] for entry in entries if entry["level"] == "SEVERE"]
        return self.errors

    def forgive(self, *expected):
        """Drops the errors that a test caused on purpose. Chromium logs every refused request as one."""
        self.errors = [line for line in self.console_errors() if not any(text in line for text in expected)]


@contextlib.contextmanager
def open_browser(accept_any_certificate=False):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    for flag in [*FLAGS, "--window-size=1100,760", *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.accept_insecure_certs = accept_any_certificate
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
    try:
        yield Browser(driver)
    finally:
        driver.quit()
