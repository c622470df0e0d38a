"""Python's values as the library takes them. ctypes alone would wrap numbers and cut strings short."""

import ctypes
import json
import operator
import os
import urllib.parse
from collections.abc import Mapping, Sequence
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import OrreryLimit, OrreryServeOptions
from .errors import Error

FilePath = Union[str, "os.PathLike[str]"]
Floats = NDArray[np.float32]


def whole(name: str, value: Any, low: int = 0, high: int = 2**32 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise Error(f"{name}: expected a whole number, not {value!r}") from None
    if not low <= number <= high:
        raise Error(f"{name}: expected a number from {low} to {high}, not {number}")
    return number


def text(value: Optional[FilePath]) -> Optional[bytes]:
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise Error(f"{value!r} has a NUL character")
    return encoded


def floats(name: str, values: ArrayLike) -> Floats:
    try:
        # Any casting would take text, None and complex numbers too.
        return np.atleast_1d(values).astype(np.float32, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise Error(f"{name}: expected real numbers, not {values!r}") from None


def point_pairs(start: ArrayLike, end: ArrayLike) -> tuple[Floats, Floats, tuple[int, ...]]:
    """Both as rows of three, and the shape that those rows had."""
    starts, ends = floats("start", start), floats("end", end)
    try:
        shape = np.broadcast_shapes(starts.shape, ends.shape)
    except ValueError:
        shape = ()
    if not shape or {starts.shape[-1], ends.shape[-1]} != {3}:
        raise Error(f"expected matching arrays of points, not the shapes {starts.shape} and {ends.shape}")
    starts, ends = (
        np.ascontiguousarray(np.broadcast_to(each, shape)).reshape(-1, 3) for each in (starts, ends)
    )
    return starts, ends, shape[:-1]


def vector(name: str, values: ArrayLike) -> "ctypes.Array[ctypes.c_float]":
    numbers = floats(name, values)
    if numbers.shape != (3,):
        raise Error(f"{name}: expected three numbers, not {values!r}")
    return (ctypes.c_float * 3).from_buffer_copy(numbers.data)


def limit_list(limits: Optional[Mapping[str, int]]) -> "Optional[ctypes.Array[OrreryLimit]]":
    if not limits:
        return None
    pairs = [
        OrreryLimit(text(name.replace("_", "-")), whole(name, value, 1, 2**63 - 1))
        for name, value in limits.items()
    ]
    return (OrreryLimit * (len(pairs) + 1))(*pairs)


def serve_options(
    port: int, bind: Optional[str], token: Optional[str], allowed_hosts: Sequence[str], read_only: bool
) -> OrreryServeOptions:
    hosts = [allowed_hosts] if isinstance(allowed_hosts, str) else allowed_hosts
    return OrreryServeOptions(
        port=whole("port", port, 0, 65535),
        bind=text(bind),
        token=text(token),
        allowed_hosts=(ctypes.c_char_p * (len(hosts) + 1))(*map(text, hosts)),
        read_only=read_only,
    )


def _plain(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


_encoder = json.JSONEncoder(default=_plain, allow_nan=False)


def json_text(value: object) -> bytes:
    """With numpy's arrays and numbers as plain ones, and paths as text."""
    try:
        return _encoder.encode(value).encode()
    except TypeError as error:
        raise Error(str(error)) from None
    except ValueError:
        raise Error("a number is NaN or infinite, or a value holds itself") from None


def _parameter(value: object) -> str:
    if isinstance(value, (list, tuple, np.ndarray)):
        return ",".join(map(_parameter, value))
    return str(int(value) if isinstance(value, (bool, np.bool_)) else value)


def query(parameters: Mapping[str, object]) -> str:
    """Leaves out those that are None. A name may end with _, as `from_` must."""
    given = {name.rstrip("_"): _parameter(value) for name, value in parameters.items() if value is not None}
    return urllib.parse.urlencode(given)
