"""Many rays at once, into one array."""

import ctypes
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Floats, json_text, point_pairs, text
from ._link import Link
from ._local import LocalLink
from ._native import OrreryFilter, OrreryHit, lib
from .errors import Error, ErrorCode

Hits = NDArray[np.void]

HIT: "np.dtype[Any]" = np.dtype(OrreryHit)
MOST_RAYS_IN_A_REQUEST = 10_000


def _is_names(value: object) -> bool:
    return isinstance(value, (list, tuple)) and all(isinstance(name, str) for name in value)


def _name_list(names: Sequence[str]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(names) + 1))(*map(text, names))


def _cast_directly(link: Link, starts: Floats, ends: Floats, options: Mapping[str, Any], hits: Hits) -> bool:
    """False for what only a request can do: another process, another tick, a recording, other options."""
    is_simple = all(key in ("ignore", "only") and _is_names(value) for key, value in options.items())
    if not isinstance(link, LocalLink) or not is_simple:
        return False
    accepted = OrreryFilter(**{key: _name_list(names) for key, names in options.items()})
    arguments = starts.ctypes.data, ends.ctypes.data, len(hits), accepted, hits.ctypes.data
    try:
        link.handle.call(lib.orrery_world_raycast, *arguments)
    except Error as error:
        if error.code != ErrorCode.CONFLICT:
            raise
        return False
    return True


def _cast_by_requests(
    link: Link, starts: Floats, ends: Floats, options: Mapping[str, Any], hits: Hits
) -> None:
    hits["fraction"] = 1
    for first in range(0, len(hits), MOST_RAYS_IN_A_REQUEST):
        some = slice(first, first + MOST_RAYS_IN_A_REQUEST)
        rays = [{"from": a, "to": b} for a, b in zip(starts[some].tolist(), ends[some].tolist())]
        reply = json.loads(link.request("POST", "raycast", json_text({**options, "rays": rays})))
        for index, hit in enumerate(reply["hits"], first):
            if hit:
                hits[index] = hit["id"], hit["point"], hit["normal"], hit["fraction"]


def scan(link: Link, start: ArrayLike, end: ArrayLike, options: Mapping[str, Any]) -> Hits:
    options = {key: value for key, value in options.items() if value is not None}
    if "all" in options:
        raise Error("a scan gives only the nearest hits: use `raycast` for all of them")
    starts, ends, shape = point_pairs(start, end)
    hits: Hits = np.zeros(len(starts), HIT)
    if not _cast_directly(link, starts, ends, options, hits):
        _cast_by_requests(link, starts, ends, options, hits)
    return hits.reshape(shape)
