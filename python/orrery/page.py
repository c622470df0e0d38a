"""A page of your own in the inspector."""

import html
import string
from typing import Any, Optional

from ._arguments import text
from ._native import lib


class _Escaping(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return html.escape(format(value, format_spec)).replace("\0", "\ufffd")


class Page:
    """What `World.add_page` hands to your function. It is of no use once that returns."""

    def __init__(self, pointer: int) -> None:
        self._pointer: Optional[int] = pointer

    def html(self, markup: str, /, *values: object, **named_values: object) -> None:
        """Appends `markup.format(...)`, with each value escaped: `page.html("<p>{:.1f}</p>", x)`."""
        written = _Escaping().format(markup, *values, **named_values)
        lib.orrery_page_markup(self._pointer, written.encode(errors="replace"))

    def query(self, name: str) -> Optional[str]:
        """A parameter of the page's URL."""
        value: Optional[bytes] = lib.orrery_page_query(self._pointer, text(name))
        return None if value is None else value.decode(errors="replace")
