"""All that a World needs of the place where it is simulated. The rest is the HTTP API's routes."""

from typing import Optional, Protocol

from ._arguments import FilePath
from ._readers import Reader


class Link(Protocol):
    name: str

    def request(self, method: str, target: str, body: Optional[bytes]) -> bytes:
        """`target` is under the world, or starts with a slash."""

    def step(self, ticks: int, commands: Optional[bytes]) -> None:
        ...

    def apply(self, commands: bytes) -> None:
        ...

    def read(self, tick: Optional[int]) -> Reader:
        ...

    def version(self) -> object:
        """While it stays the same, so does the world."""

    def adopt(self, name: str) -> "Link":
        """For a world that a request has just made beside this one. Closing the link deletes it."""

    def save(self, path: FilePath) -> None:
        ...

    def close(self) -> None:
        ...
