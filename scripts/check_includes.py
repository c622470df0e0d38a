#!/usr/bin/env python3
"""Checks that includes run one way, and that each library is seen only by the layer that wraps it."""

import functools
import graphlib
import re
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent

LAYER_MAY_INCLUDE = {
    "base": {"base"},
    "sim": {"base", "sim"},
    "render_offscreen": {"base", "sim", "render_offscreen"},
    "http": {"base", "http"},
    "files": {"base", "sim", "files"},
    "replay": {"base", "sim", "files", "render_offscreen", "replay"},
    "server": {"base", "sim", "files", "render_offscreen", "replay", "http", "server"},
    "library": {"base", "sim", "files", "render_offscreen", "replay", "http", "server", "library"},
}

# A folder may include only itself and those before it. A file belongs to the deepest that holds it.
FOLDER_ORDER = [
    "base",
    "sim/math",
    "sim/physics",
    "sim/physics/shapes",
    "sim/physics/collision",
    "sim/physics/dynamics",
    "sim/physics/robot",
    "sim/physics/solver",
    "sim/physics/world",
    "sim/assets",
    "sim/assets/import",
    "sim/assets/import/gltf",
    "sim/assets/loading",
    "sim/definitions",
    "sim/world",
    "sim/formats/xml",
    "sim/formats/urdf",
    "sim/formats/mjcf",
    "sim/formats",
    "sim/features/generate",
    "sim/features/terrain",
    "sim/features/characters",
    "sim/features/animation",
    "sim/features/rules",
    "sim",
    "files",
    "render_offscreen/encode",
    "render_offscreen/camera",
    "render_offscreen/outputs",
    "render_offscreen/gl",
    "render_offscreen/geometry",
    "render_offscreen/scene",
    "render_offscreen/export",
    "render_offscreen/visibility",
    "render_offscreen/overlay",
    "render_offscreen/passes",
    "render_offscreen",
    "render_offscreen/frames",
    "replay",
    "replay/film",
    "replay/diff",
    "replay/verify",
    "replay/tables",
    "replay/capture",
    "replay/testing",
    "replay/minimize",
    "replay/sweep",
    "http",
    "server/host",
    "server/app",
    "server/api",
    "server/frames",
    "server/pages",
    "server",
    "server/cli",
    "library",
]

# In these folders and those under them, no module includes itself by way of others. A module is a source file
# with the header of the same name.
FREE_OF_CYCLES = [
    "sim/math",
    "sim/definitions",
    "render_offscreen",
    "replay/diff",
    "replay/sweep",
    "replay/tables",
    "server/api",
    "server/frames",
    "server/pages",
]

# A header that matches may be included only under that folder.
CONFINED = {
    r"(Bullet\w+|LinearMath)/|bt[A-Z]|sim/physics/.*\.hpp": "sim/physics/",
    r"tiny_gltf\.h|draco/": "sim/assets/import/gltf/",
    r"sqlite3\.h": "replay/",
    r"microhttpd\.h": "http/",
    r"(GL|EGL)/": "render_offscreen/",
    r"sim/world/(world_state|plan|command_type)\.h": "sim/",
}

# And these never under that one: the core has no clock, socket or file, and the renderer no live world.
BANNED = {
    "sim/": r"base/(clock|file)\.h|(time|unistd|fcntl|dirent)\.h|sys/(socket|stat|time)\.h",
    "render_offscreen/": r"sim/world/world\.h",
}

# Bullet, tinygltf and Draco have no C interface.
MAY_HOLD_CPP = ("sim/physics/", "sim/assets/import/gltf/", "base/attempt.cpp")

# These hold typed data only: they name nothing of JSON, and reach no header of it even by way of others.
FREE_OF_JSON = ("sim/definitions/", "sim/world/")
JSON_HEADER = r"jansson\.h|base/json_"


def folder_of(path: str) -> str | None:
    holders = [folder for folder in FOLDER_ORDER if path.startswith(folder + "/")]
    return max(holders, key=len) if holders else None


def fault_in(path: str, header: str) -> str | None:
    layer = path.split("/")[0]
    target = header.split("/")[0]
    if target in LAYER_MAY_INCLUDE and target not in LAYER_MAY_INCLUDE[layer]:
        return f"{layer} may not include {target}"
    own, other = folder_of(path), folder_of(header)
    if own and other and FOLDER_ORDER.index(other) > FOLDER_ORDER.index(own):
        return f"{own} comes before {other}, and may not include it"
    for pattern, folder in CONFINED.items():
        if re.match(pattern, header) and not path.startswith(folder):
            return f"only {folder} may include this"
    for folder, pattern in BANNED.items():
        if path.startswith(folder) and re.match(pattern, header):
            return f"{folder} may not include this"
    return None


def includes_of(file: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*["<]([^">]+)', file.read_text(), re.MULTILINE)


@functools.cache
def way_to_json(header: str) -> tuple[str, ...]:
    """The includes that lead from a header to one of JSON's, or none."""
    if re.match(JSON_HEADER, header):
        return (header,)
    file = PROJECT / header
    ways = map(way_to_json, includes_of(file) if file.is_file() else [])
    return next(((header, *way) for way in ways if way), ())


def json_faults(path: str) -> list[str]:
    if way := way_to_json(path):
        return [" -> ".join(way) + ": JSON belongs in sim/formats"]
    named = re.search(r"\b(json_\w+|Json[A-Z]\w*)", (PROJECT / path).read_text())
    return [f"{path}: {named[0]}: JSON belongs in sim/formats"] if named else []


def cycles_in(folder: str, sources: list[Path]) -> list[str]:
    includers: dict[str, set[str]] = {}
    for file in sources:
        module = file.relative_to(PROJECT).with_suffix("").as_posix()
        for header in includes_of(file) if module.startswith(folder + "/") else []:
            included = Path(header).with_suffix("").as_posix()
            if included != module:
                includers.setdefault(included, set()).add(module)
    try:
        graphlib.TopologicalSorter(includers).prepare()
    except graphlib.CycleError as error:
        return ["modules include each other: " + " -> ".join(error.args[1])]
    return []


def relative_includes(file: Path) -> list[str]:
    """Those that are not named from the top of the project, and so would slip past every rule."""
    quoted = re.findall(r'^\s*#\s*include\s*"([^"]+)', file.read_text(), re.MULTILINE)
    return [header for header in quoted if ".." in header or not (PROJECT / header).is_file()]


def faults_in_file(file: Path) -> list[str]:
    path = file.relative_to(PROJECT).as_posix()
    if path.startswith("library/orrery_bullet"):
        return []  # these are installed for users' programs, and are never compiled into Orrery
    faults = [f"{path}: {header}: name it from the top of the project" for header in relative_includes(file)]
    if file.parent.relative_to(PROJECT).as_posix() not in FOLDER_ORDER:
        faults.append(f"{path}: give its folder a place in FOLDER_ORDER")
    if file.suffix in (".cpp", ".hpp") and not path.startswith(MAY_HOLD_CPP):
        faults.append(f"{path}: C++ belongs only where a library needs it")
    if "pthread_create(" in file.read_text() and path != "base/thread.c":
        faults.append(f"{path}: start threads through base/thread.h")
    if path.startswith(FREE_OF_JSON):
        faults += json_faults(path)
    for header in includes_of(file):
        if fault := fault_in(path, header):
            faults.append(f"{path}: {header}: {fault}")
    return faults


def main() -> int:
    files = [file for layer in LAYER_MAY_INCLUDE for file in sorted((PROJECT / layer).rglob("*"))]
    sources = [file for file in files if file.suffix in (".c", ".h", ".cpp", ".hpp")]
    faults = [fault for file in sources for fault in faults_in_file(file)]
    faults += [fault for folder in FREE_OF_CYCLES for fault in cycles_in(folder, sources)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
