"""The pages as the server writes them, with no script: every link works, and users' text stays text."""

from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import pytest

from support.harness import MAIN
from support.inspector_scene import ODD_BODY, ODD_FILES, write_inspector_scene


class Document(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.base, self.links, self.pictures, self.texts, self.tags = "", [], [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        self.tags.append(tag)
        assert not any(name == "style" or name.startswith("on") for name in values), "the policy bans these"
        if tag == "base":
            self.base = values["href"]
        elif "href" in values:
            self.links.append(values["href"])
        elif "src" in values:
            self.pictures.append(values["src"])

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def server(serve_for_module, tmp_path_factory):
    server = serve_for_module(write_inspector_scene(tmp_path_factory.mktemp("pages")), "--paused")
    server.post(f"{MAIN}/step", {"ticks": 60})
    return server


def read_page(server, path):
    return Document(server.request("GET", path, status=200).text)


def kind_of(path):
    """Links that differ only in which of a page's other parameters they carry along are of one kind."""
    parts = urlsplit(path)
    pairs = parts.query.split("&")
    return parts.path, *pairs[-1:], *[pair for pair in pairs[-2:] if pair.startswith("select=")]


@pytest.fixture(scope="module")
def site(server):
    """Every page that can be reached from the home page, by path. Fails on a dead link."""
    pages, seen, waiting = {}, set(), ["/"]
    while waiting:
        path = waiting.pop(0)
        if kind_of(path) in seen:
            continue
        seen.add(kind_of(path))
        reply = server.request("GET", path)
        assert reply.status in (200, 303), f"{path}: {reply.body[-400:]}"
        if reply.status == 303:
            waiting.append(urljoin(path, reply.headers["Location"]))
        elif reply.headers["Content-Type"].startswith("text/html"):
            page = pages[path] = Document(reply.text)
            for link in page.links + page.pictures:
                assert not urlsplit(link).netloc and not link.startswith("/"), f"{path}: {link} is absolute"
                waiting.append(urljoin(urljoin(path, page.base), link))
    return pages


def test_home_lists_every_page(server, site):
    paths = server.get("/openapi.json")["paths"]
    listed = {path[1:] for path, item in paths.items() if "x-page" in item.get("get", {}) and "{" not in path}
    assert listed >= set("display files textures meshes shaders stats log recordings api".split())
    assert listed - {""} <= set(site["/"].links)


def test_users_text_stays_text(site):
    assert not any("marquee" in page.tags for page in site.values())
    assert ODD_BODY in site["/worlds/main"].texts
    assert any("Position " in page.texts and page.texts.count(ODD_BODY) == 1 for page in site.values())
    for name in ODD_FILES:
        assert name in site["/files/scene"].texts
        assert any(f"\ninside {name}" in page.texts for page in site.values())


def test_the_world_page_reads_without_scripts(server):
    page = read_page(server, "/worlds/main?tick=0&search=ba&overlay=colliders&overlay=axes")
    assert "ball" in page.texts and "crate" not in page.texts and "3.00" in page.texts
    assert any("tick=0" in picture and "overlay=colliders,axes" in picture for picture in page.pictures)


def test_rotation_is_shown_as_it_is_typed(server):
    text = server.request("GET", "/worlds/main?panel=body&select=ramp", status=200).text
    assert all(f'name="euler_deg" value="{angle}"' in text for angle in [10, -20, 130])


def test_long_lists_are_paged(serve, tmp_path):
    for number in range(450):
        (tmp_path / f"file{number}").touch()
    server = serve("--paused", "--root", f"many={tmp_path}")
    page = read_page(server, "/files/many?sort=-name&offset=400")
    assert "401–450 of 450" in page.texts and "file0" in page.texts and "file50" not in page.texts
    assert "./files/many?sort=-name&offset=200" in page.links
