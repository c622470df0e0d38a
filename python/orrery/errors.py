"""What Orrery raises."""

import enum
import re


class ErrorCode(enum.IntEnum):
    """The kind of a failure, as `OrreryErrorCode` in orrery.h."""

    INVALID = 1
    FORBIDDEN = 2
    NOT_FOUND = 3
    CONFLICT = 4
    LIMIT = 5
    BUSY = 6
    UNAVAILABLE = 7
    CANCELLED = 8
    SYSTEM = 9
    MEMORY = 10


class Error(Exception):
    """Bad input, or a failure around Orrery. Its message is the one that the command line gives."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.INVALID) -> None:
        super().__init__(message, code)
        self.message = message
        self.code = code

    def __str__(self) -> str:
        return self.message


def reported_error(message: str, code: ErrorCode) -> Error:
    """One of the core's, less its place in JSON that this package wrote and the caller never saw."""
    return Error(re.sub(r"^line 1, column \d+: (?=[\w.\[\]]+: )", "", message), code)


class UnknownName(Error, KeyError):
    """A name that a mapping, such as `world.bodies`, does not have."""


class SceneWarning(UserWarning):
    """A scene has opened, but something in it was left out or guessed."""
