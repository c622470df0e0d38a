"""Calls into the library and back out of it: errors, Ctrl-C, and handles that any thread may close."""

import ctypes
import sys
import threading
import time
import weakref
from collections.abc import Callable, Generator
from typing import Any, NoReturn, Optional

from ._native import OrreryError, Predicate, lib
from .errors import Error, ErrorCode, reported_error


class ThreadState(threading.local):
    def __init__(self) -> None:
        self.error = OrreryError()
        self.error_pointer = ctypes.pointer(self.error)
        self.raised: Optional[BaseException] = None  # in a callback, for the call around it to raise
        self.in_callback = False
        if threading.get_ident() == threading.main_thread().ident:
            lib.orrery_set_interrupt_check(_signal_check, None)


def _guard(function: Callable[[], object]) -> Generator[bool, object, None]:
    succeeded = True
    while True:
        try:
            while True:
                yield succeeded
                function()
                succeeded = True
        except GeneratorExit:
            return
        except BaseException as exception:
            this_thread.raised, succeeded = exception, False


def predicate(function: Callable[[], object]) -> Any:
    """A C callback, for one thread at a time, that returns false if `function` raises.

    Python runs signal handlers as a function is entered, where no `try` of its own could catch their
    KeyboardInterrupt. A generator is entered in the middle of one.
    """
    guard = _guard(function)
    next(guard)
    return Predicate(guard.send)


_signal_check = predicate(lambda: None)
this_thread = ThreadState()


def call(function: Any, *arguments: object) -> Any:
    """For a function whose last argument is the error, and whose result is false or NULL if it fails."""
    state = this_thread
    result = function(*arguments, state.error_pointer)
    if state.raised is not None:
        raised, state.raised = state.raised, None
        raise raised
    if not result:
        raise reported_error(state.error.message.decode(errors="replace"), ErrorCode(state.error.code))
    return result


def _call_plainly(function: Any, *arguments: object) -> Any:
    return function(*arguments)


class Resource:
    """A pointer, and the threads that are in calls on it."""

    def __init__(self, pointer: int, release: Any, interrupt: Optional[Callable[[int], object]]) -> None:
        self.pointer, self.release, self.interrupt = pointer, release, interrupt
        self.users: list[int] = []
        self.is_closed = False
        self.kept: list[object] = []  # callbacks, which must outlive the pointer

    def close(self) -> None:
        self.is_closed = True
        # After a fork, users may be threads that the process no longer has.
        while self.users and not sys._current_frames().keys().isdisjoint(self.users):
            if self.interrupt:
                self.interrupt(self.pointer)
            time.sleep(0.001)
        self.release(self.pointer)


class Handle:
    """Owns one of the library's objects until it is closed or collected, or Python exits.

    `interrupt` ends the long calls that other threads have on it.
    """

    def __init__(
        self, what: str, pointer: int, release: Any, interrupt: Optional[Callable[[int], object]] = None
    ) -> None:
        self.what = what
        self.resource = Resource(pointer, release, interrupt)
        self._finalizer = weakref.finalize(self, self.resource.close)

    def use(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls `function` with the pointer, and then the arguments."""
        return self._with_pointer(_call_plainly, function, arguments)

    def call(self, function: Any, *arguments: object) -> Any:
        """The same for a function that can fail."""
        return self._with_pointer(call, function, arguments)

    def _with_pointer(self, caller: Callable[..., Any], function: Any, arguments: tuple[object, ...]) -> Any:
        resource, thread = self.resource, threading.get_ident()
        resource.users.append(thread)
        try:
            if resource.is_closed:
                raise Error(f"the {self.what} is closed", ErrorCode.CONFLICT)
            return caller(function, resource.pointer, *arguments)
        finally:
            resource.users.remove(thread)

    def is_in_use_here(self) -> bool:
        return threading.get_ident() in self.resource.users

    def check_outside_callbacks(self, action: str) -> None:
        """For an action that waits for callbacks to end."""
        if self.is_in_use_here() or this_thread.in_callback:
            raise Error(
                f"a task, a page or a signal's handler cannot {action} a {self.what}: raise instead",
                ErrorCode.CONFLICT,
            )

    def close(self) -> None:
        self.check_outside_callbacks("close")
        self._finalizer()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {self.what} cannot be pickled or copied")
