"""A world in this process."""

import ctypes
import logging
import os
import warnings
from collections.abc import Callable
from typing import Optional

from . import _native
from ._arguments import FilePath, json_text, text
from ._calls import Handle, call, predicate, this_thread
from ._native import lib
from ._readers import NativeReader, Reader
from .errors import SceneWarning
from .page import Page

log = logging.getLogger("orrery")


def warn_of(lines: bytes, stacklevel: int) -> None:
    for line in lines.decode(errors="replace").splitlines():
        warnings.warn(line, SceneWarning, stacklevel=stacklevel + 1)


class LocalLink:
    def __init__(self, pointer: int, family_callbacks: list[object]) -> None:
        self.handle = Handle(
            "world", pointer, lib.orrery_world_close, lambda world: lib.orrery_world_pause(world, None)
        )
        self.name: str = lib.orrery_world_name(pointer).decode(errors="replace")
        self.family_callbacks = family_callbacks
        self.handle.resource.kept.append(family_callbacks)

    @staticmethod
    def open(
        scene: object, options: _native.OrreryWorldOptions, beside: "Optional[LocalLink]"
    ) -> "LocalLink":
        def open_beside(relative: Optional[int]) -> int:
            options.beside = relative
            if isinstance(scene, (str, os.PathLike)):
                return int(call(lib.orrery_world_open, text(scene), options))
            return int(call(lib.orrery_world_from_json, json_text(scene), options))

        pointer = beside.handle.use(open_beside) if beside else open_beside(None)
        link = LocalLink(pointer, beside.family_callbacks if beside else [])
        warn_of(lib.orrery_world_warnings(pointer), stacklevel=3)
        return link

    def request(self, method: str, target: str, body: Optional[bytes]) -> bytes:
        size = ctypes.c_size_t()
        reply = self.handle.call(lib.orrery_world_request, text(method), text(target), body, size)
        try:
            return bytes((ctypes.c_char * size.value).from_address(reply))
        finally:
            lib.orrery_free(reply)

    def step(self, ticks: int, commands: Optional[bytes]) -> None:
        if commands:
            # A step of no ticks stops the clock, or is refused, before the commands can change anything.
            self.handle.call(lib.orrery_world_step, 0)
            self.apply(commands)
        self.handle.call(lib.orrery_world_step, ticks)

    def apply(self, commands: bytes) -> None:
        self.handle.call(lib.orrery_world_apply, commands)

    def read(self, tick: Optional[int]) -> Reader:
        return NativeReader(self.handle.call(lib.orrery_world_state, _native.NOW if tick is None else tick))

    def version(self) -> int:
        return int(self.handle.use(lib.orrery_world_version))

    def adopt(self, name: str) -> "LocalLink":
        return LocalLink(self.handle.call(lib.orrery_world_adopt, text(name)), self.family_callbacks)

    def save(self, path: FilePath) -> None:
        self.handle.call(lib.orrery_world_save, text(path))

    def close(self) -> None:
        self.handle.close()

    def keep_open(self) -> None:
        """Until it is closed or Python exits, whether or not anything refers to it."""
        self.handle.resource.kept.append(self)

    def add_task(self, name: str, every: int, task: Callable[[], object]) -> None:
        def run() -> None:
            has_caller, was_in_callback = self.handle.is_in_use_here(), this_thread.in_callback
            this_thread.in_callback = True
            try:
                task()
            except Exception:
                if not has_caller and not self.handle.resource.is_closed:
                    log.exception('the task "%s" has paused the world "%s"', name, self.name)
                raise
            finally:
                this_thread.in_callback = was_in_callback

        callback = predicate(run)
        self.handle.resource.kept.append(callback)
        self.handle.call(lib.orrery_world_add_task, text(name), every, callback, None)

    def add_page(self, path: str, title: str, write: Callable[[Page], object]) -> None:
        def run(pointer: int) -> None:
            page, was_in_callback = Page(pointer), this_thread.in_callback
            this_thread.in_callback = True
            try:
                write(page)
            except Exception as error:
                log.exception("the page %s has failed", path)
                lib.orrery_page_fail(pointer, f"{type(error).__name__}: {error}".encode(errors="replace"))
            finally:
                this_thread.in_callback = was_in_callback
                page._pointer = None

        callback = _native.PageWriter(run)
        self.family_callbacks.append(callback)
        self.handle.call(lib.orrery_world_add_page, text(path), text(title), callback, None)
