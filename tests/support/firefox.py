"""Starts Debian's Firefox for Selenium. Debian has no geckodriver, so this speaks Firefox's own protocol,
Marionette, whose commands are WebDriver's under other names."""

import contextlib
import json
import socket
import subprocess

from selenium import webdriver
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.file_detector import UselessFileDetector

from support.harness import TIMEOUT, wait_until

COMMANDS = {
    Command.NEW_SESSION: "NewSession",
    Command.GET: "Navigate",
    Command.REFRESH: "Refresh",
    Command.GET_CURRENT_URL: "GetCurrentURL",
    Command.SET_WINDOW_RECT: "SetWindowRect",
    Command.FIND_ELEMENT: "FindElement",
    Command.FIND_ELEMENTS: "FindElements",
    Command.FIND_CHILD_ELEMENTS: "FindElements",
    Command.CLICK_ELEMENT: "ElementClick",
    Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
    Command.GET_ELEMENT_PROPERTY: "GetElementProperty",
    Command.GET_ELEMENT_ATTRIBUTE: "GetElementAttribute",
    Command.GET_ELEMENT_RECT: "GetElementRect",
    Command.GET_ELEMENT_TAG_NAME: "GetElementTagName",
    Command.GET_ELEMENT_TEXT: "GetElementText",
    Command.GET_ELEMENT_VALUE_OF_CSS_PROPERTY: "GetElementCSSValue",
    Command.IS_ELEMENT_ENABLED: "IsElementEnabled",
    Command.IS_ELEMENT_SELECTED: "IsElementSelected",
    Command.ELEMENT_SCREENSHOT: "TakeScreenshot",
    Command.SCREENSHOT: "TakeScreenshot",
    Command.W3C_EXECUTE_SCRIPT: "ExecuteScript",
    Command.W3C_EXECUTE_SCRIPT_ASYNC: "ExecuteAsyncScript",
    Command.W3C_ACTIONS: "PerformActions",
    Command.W3C_CLEAR_ACTIONS: "ReleaseActions",
}


class Marionette:
    """What Selenium calls a command executor. A message is its length, a colon, and JSON."""

    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.count = 0
        self.receive()

    def receive(self):
        digits = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox has gone"
            digits += byte
        return json.loads(self.stream.read(int(digits)))

    def execute(self, command, parameters):
        if command == Command.NEW_SESSION:
            parameters = {}
        elif command == Command.FIND_CHILD_ELEMENTS:
            parameters["element"] = parameters.pop("id")
        elif command == Command.SEND_KEYS_TO_ELEMENT and not parameters["text"].startswith("/"):
            # Chromium's driver types a line break as Enter. Between paths to upload, both take it as it is.
            parameters["text"] = parameters["text"].replace("\n", webdriver.Keys.ENTER)
        elif COMMANDS[command] == "TakeScreenshot":
            parameters["full"] = False
        self.count += 1
        message = json.dumps([0, self.count, f"WebDriver:{COMMANDS[command]}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            return {"status": error["error"], "value": {"message": error["message"]}}
        return result if isinstance(result, dict) and "value" in result else {"value": result}


@contextlib.contextmanager
def start_firefox(program, profile, downloads, log):
    """The errors of pages' scripts go to `log`, an open file."""
    preferences = {
        "marionette.port": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "devtools.console.stdout.content": True,
        "dom.ipc.processPrelaunch.enabled": False,
        "fission.autostart": False,
        # The tests name only 127.0.0.1, and Firefox has no business with its own services meanwhile.
        "network.dns.disabled": True,
    }
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: port_file.exists() and port_file.read_text(), TIMEOUT))
            with socket.create_connection(("127.0.0.1", port), TIMEOUT) as connection:
                options = webdriver.FirefoxOptions()
                yield webdriver.Remote(
                    Marionette(connection), options=options, file_detector=UselessFileDetector()
                )
        finally:
            process.terminate()
