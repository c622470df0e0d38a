"""Every relative link and anchor in the README and the manual leads somewhere."""

import pytest
from support.harness import PROJECT
from support.links import anchors, relative_links

README = PROJECT / "README.md"
MANUAL = sorted((PROJECT / "docs").glob("*.md"))


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in relative_links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file


def test_the_readme_leads_to_every_page():
    assert MANUAL and set(MANUAL) <= {file for file, _ in relative_links(README)}
