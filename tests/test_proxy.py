"""The nginx configuration in docs/access.md, run on loopback: TLS, a path prefix and a token."""

import http.client
import json
import os
import re
import shutil
import ssl
import subprocess

import pytest
from selenium.webdriver.common.by import By

from support.browser import open_chromium
from support.harness import PROJECT, free_port, wait_until, write_scene

NGINX = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
TOKEN = "0123456789abcdef"
SCENE = {"bodies": [{"name": "arm/link", "shape": {"type": "sphere", "radius": 1}, "mass": 1}]}

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


def write_configuration(folder, port, upstream_port):
    documented = re.search(r"```nginx\n(.*?)```", (PROJECT / "docs/access.md").read_text(), re.S)[1]
    block = documented.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":2100", f":{upstream_port}")
    block = block.replace("/etc/ssl/orrery", str(folder))
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    buffers = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    process = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{process} http {{ access_log off; {buffers} {block} }}")
    return folder / "nginx.conf"


@pytest.fixture(scope="module")
def proxy_port(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    (folder / ".token").write_text(TOKEN)
    server = serve_for_module(write_scene(folder, SCENE), "--paused", "--token-file", folder / ".token")
    certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = "-keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", *certify.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    port = free_port()
    nginx = subprocess.Popen([NGINX, "-e", "stderr", "-c", write_configuration(folder, port, server.port)])
    wait_until(lambda: (folder / "pid").exists() or nginx.poll() is not None)
    yield port
    nginx.terminate()
    nginx.wait()


def test_api_through_the_proxy(proxy_port):
    trusting = ssl._create_unverified_context()
    connection = http.client.HTTPSConnection("127.0.0.1", proxy_port, context=trusting)
    connection.request("GET", f"/orrery/login?token={TOKEN}")
    login = connection.getresponse()
    login.read()
    assert login.headers["Set-Cookie"].endswith("; Secure")
    cookie = {"Cookie": login.headers["Set-Cookie"].split(";")[0]}
    connection.request("GET", "/orrery/api/worlds/main/bodies/arm%2Flink", headers=cookie)
    assert json.load(connection.getresponse())["name"] == "arm/link"
    connection.close()


def test_inspector_through_the_proxy(proxy_port):
    site = f"https://127.0.0.1:{proxy_port}/orrery"
    with open_chromium(accept_any_certificate=True) as browser:
        browser.visit(f"{site}/textures")
        browser.find("[name=token]").send_keys(TOKEN + "\n")
        browser.wait_for(lambda: browser.driver.current_url == f"{site}/textures")
        browser.forgive("401")
        browser.driver.find_element(By.LINK_TEXT, "World").click()
        browser.wait_for_tick(0)
        browser.click("#step")
        browser.wait_for_tick(1)
        assert browser.driver.current_url.startswith(f"{site}/worlds/main")
        assert browser.console_errors() == []
