"""orrery.h, declared for ctypes, which lets go of the GIL for the length of each call."""

import ctypes
import enum
from ctypes import POINTER, c_bool, c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_uint32, c_uint64
from ctypes import c_void_p as pointer
from typing import Any

from ._files import built_file

NOW = 2**64 - 1


class Kind(enum.IntEnum):
    BODIES = 0
    JOINTS = 1
    ACTUATORS = 2
    SENSORS = 3


class Quantity(enum.IntEnum):
    BODY_POSITIONS = 0
    BODY_ROTATIONS = 1
    BODY_VELOCITIES = 2
    BODY_ANGULAR_VELOCITIES = 3
    JOINT_POSITIONS = 4
    JOINT_VELOCITIES = 5
    JOINT_EFFORTS = 6
    CONTROLS = 7
    ACTUATOR_FORCES = 8
    SENSOR_VALUES = 9


class OrreryError(ctypes.Structure):
    _fields_ = [("code", c_int), ("message", ctypes.c_char * 2048)]


class OrreryLimit(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_int64)]


class OrreryItem(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("index", c_uint32),
        ("id", c_uint32),
        ("low", c_float),
        ("high", c_float),
        ("offset", c_uint32),
        ("width", c_uint32),
    ]


class OrreryHit(ctypes.Structure):
    _fields_ = [("id", c_uint32), ("point", c_float * 3), ("normal", c_float * 3), ("fraction", c_float)]


class OrreryImage(ctypes.Structure):
    _fields_ = [("width", c_uint32), ("height", c_uint32), ("components", c_uint32), ("pixels", pointer)]


class Options(ctypes.Structure):
    """A struct that starts with its own size."""

    def __init__(self, **members: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **members)


class OrreryWorldOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("name", c_char_p),
        ("folder", c_char_p),
        ("beside", pointer),
        ("seed", POINTER(c_int64)),
        ("run", c_uint32),
        ("record", c_char_p),
        ("overwrite", c_bool),
        ("no_history", c_bool),
        ("threads", c_uint32),
        ("limits", POINTER(OrreryLimit)),
        ("history_bytes", c_uint64),
    ]


class OrreryFilter(Options):
    _fields_ = [
        ("size", c_size_t),
        ("ignore", POINTER(c_char_p)),
        ("only", POINTER(c_char_p)),
        ("groups", c_uint32),
        ("sensors", c_bool),
    ]


class OrreryServeOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("port", c_uint32),
        ("bind", c_char_p),
        ("token", c_char_p),
        ("allowed_hosts", POINTER(c_char_p)),
        ("read_only", c_bool),
    ]


class OrreryBatchOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("folder", c_char_p),
        ("limits", POINTER(OrreryLimit)),
        ("threads", c_uint32),
        ("seed", c_uint64),
        ("reseed_scene", c_bool),
        ("reset_commands", c_char_p),
        ("joint_position_noise", c_float),
        ("joint_velocity_noise", c_float),
    ]


class OrreryCaptureOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("engine", c_char_p),
        ("scene", c_char_p),
        ("scene_json", c_char_p),
        ("folder", c_char_p),
        ("rate", c_double),
        ("gravity", POINTER(c_float)),
        ("y_up", c_bool),
        ("w_first", c_bool),
        ("overwrite", c_bool),
        ("limits", POINTER(OrreryLimit)),
    ]


class OrreryMesh(Options):
    _fields_ = [
        ("size", c_size_t),
        ("vertex_count", c_size_t),
        ("positions", pointer),
        ("normals", pointer),
        ("uvs", pointer),
        ("triangle_count", c_size_t),
        ("triangles", pointer),
    ]


class OrreryMotions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("count", c_size_t),
        ("bodies", pointer),
        ("positions", pointer),
        ("rotations", pointer),
        ("velocities", pointer),
        ("angular_velocities", pointer),
        ("sleeping", pointer),
    ]


# These take a callback's first argument alone, since a closure needs no context.
Predicate = ctypes.CFUNCTYPE(c_bool, pointer)
PageWriter = ctypes.CFUNCTYPE(None, pointer)

ERROR = POINTER(OrreryError)

# The result, and then the arguments.
PROTOTYPES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "engine": [c_char_p],
    "free": [None, pointer],
    "set_interrupt_check": [None, Predicate, pointer],
    "world_open": [pointer, c_char_p, POINTER(OrreryWorldOptions), ERROR],
    "world_from_json": [pointer, c_char_p, POINTER(OrreryWorldOptions), ERROR],
    "world_adopt": [pointer, pointer, c_char_p, ERROR],
    "world_close": [None, pointer],
    "world_name": [c_char_p, pointer],
    "world_warnings": [c_char_p, pointer],
    "world_version": [c_uint64, pointer],
    "world_step": [c_bool, pointer, c_uint32, ERROR],
    "world_pause": [c_bool, pointer, ERROR],
    "world_save": [c_bool, pointer, c_char_p, ERROR],
    "world_apply": [c_bool, pointer, c_char_p, ERROR],
    "world_state": [pointer, pointer, c_uint64, ERROR],
    "state_free": [None, pointer],
    "state_tick": [c_uint64, pointer],
    "state_time": [c_double, pointer],
    "state_rate": [c_double, pointer],
    "state_hash": [c_bool, pointer, POINTER(c_uint64)],
    "state_count": [c_size_t, pointer, c_int],
    "state_item": [POINTER(OrreryItem), pointer, c_int, c_size_t],
    "state_find": [POINTER(OrreryItem), pointer, c_int, c_char_p],
    "state_values": [pointer, pointer, c_int, POINTER(c_size_t)],
    "world_raycast": [c_bool, pointer, pointer, pointer, c_size_t, POINTER(OrreryFilter), pointer, ERROR],
    "world_request": [pointer, pointer, c_char_p, c_char_p, c_char_p, POINTER(c_size_t), ERROR],
    "world_serve": [c_char_p, pointer, POINTER(OrreryServeOptions), ERROR],
    "world_stop_serving": [None, pointer],
    "world_add_page": [c_bool, pointer, c_char_p, c_char_p, PageWriter, pointer, ERROR],
    "page_markup": [None, pointer, c_char_p],
    "page_query": [c_char_p, pointer, c_char_p],
    "page_fail": [None, pointer, c_char_p],
    "world_watch": [c_bool, pointer, c_char_p, c_double, ERROR],
    "world_draw_line": [c_bool, pointer, POINTER(c_float), POINTER(c_float), c_uint32, c_uint32, ERROR],
    "world_draw_text": [c_bool, pointer, POINTER(c_float), c_char_p, c_uint32, c_uint32, ERROR],
    "world_clear_drawing": [c_bool, pointer, ERROR],
    "world_add_task": [c_bool, pointer, c_char_p, c_uint32, Predicate, pointer, ERROR],
    "world_remove_task": [c_bool, pointer, c_char_p, ERROR],
    "batch_open": [pointer, c_char_p, c_size_t, POINTER(OrreryBatchOptions), ERROR],
    "batch_from_json": [pointer, c_char_p, c_size_t, POINTER(OrreryBatchOptions), ERROR],
    "batch_close": [None, pointer],
    "batch_warnings": [c_char_p, pointer],
    "batch_step": [c_bool, pointer, c_uint32, pointer, c_size_t, pointer, ERROR],
    "batch_reset": [c_bool, pointer, pointer, pointer, ERROR],
    "batch_apply": [c_bool, pointer, c_size_t, c_char_p, ERROR],
    "batch_width": [c_size_t, pointer, c_int],
    "batch_read": [c_bool, pointer, c_int, pointer, c_size_t, ERROR],
    "batch_status": [c_bool, pointer, pointer, pointer, pointer, pointer, ERROR],
    "batch_state": [pointer, pointer, c_size_t, ERROR],
    "batch_render": [c_bool, pointer, POINTER(c_char_p), c_char_p, POINTER(OrreryImage), ERROR],
    "batch_save": [c_bool, pointer, c_size_t, c_bool, c_char_p, ERROR],
    "capture_open": [pointer, c_char_p, POINTER(OrreryCaptureOptions), ERROR],
    "capture_close": [c_bool, pointer, ERROR],
    "capture_rate": [c_double, pointer],
    "capture_add_body": [c_uint32, pointer, c_char_p, ERROR],
    "capture_add_joint": [c_uint32, pointer, c_char_p, ERROR],
    "capture_remove_body": [c_bool, pointer, c_uint32, ERROR],
    "capture_remove_joint": [c_bool, pointer, c_uint32, ERROR],
    "capture_find": [c_uint32, pointer, c_int, c_char_p, ERROR],
    "capture_add_mesh": [c_char_p, pointer, c_char_p, POINTER(OrreryMesh), ERROR],
    "capture_add_image": [c_char_p, pointer, c_char_p, c_uint32, c_uint32, pointer, ERROR],
    "capture_set_bodies": [c_bool, pointer, POINTER(OrreryMotions), ERROR],
    "capture_set_joints": [c_bool, pointer, pointer, pointer, pointer, pointer, c_size_t, ERROR],
    "capture_set_variable": [c_bool, pointer, c_char_p, c_double, ERROR],
    "capture_add_contacts": [c_bool, pointer, pointer, c_size_t, ERROR],
    "capture_add_event": [c_bool, pointer, c_char_p, c_char_p, ERROR],
    "capture_draw_lines": [c_bool, pointer, pointer, pointer, c_size_t, ERROR],
    "capture_draw_text": [c_bool, pointer, POINTER(c_float), c_char_p, c_uint32, ERROR],
    "capture_add_tick": [c_bool, pointer, ERROR],
    "capture_flush": [c_bool, pointer, ERROR],
    "capture_serve": [c_char_p, pointer, POINTER(OrreryServeOptions), ERROR],
}


def load() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(built_file("liborrery.so.0")))
    except OSError as error:
        raise ImportError(f"{error}. Orrery needs the system libraries that it was built with") from None
    for name, (result, *arguments) in PROTOTYPES.items():
        function = getattr(library, f"orrery_{name}")
        function.restype, function.argtypes = result, arguments
    return library


lib = load()
