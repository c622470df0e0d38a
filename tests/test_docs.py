"""Every relative link and anchor in the README and the manual leads somewhere."""

import re
from urllib.parse import unquote

import pytest
from harness import PROJECT

README = PROJECT / "README.md"
MANUAL = sorted((PROJECT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """Named as GitHub names them."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    """Each as a file and an anchor, which may be empty."""
    without_code = re.sub(r"`[^`]*`", "", prose(page))
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)", without_code):
        path, _, anchor = unquote(target).partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in relative_links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file


def test_the_readme_leads_to_every_page():
    assert MANUAL and set(MANUAL) <= {file for file, _ in relative_links(README)}
