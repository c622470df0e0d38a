"""Reads the links and anchors of Markdown pages."""

import re
from urllib.parse import unquote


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
