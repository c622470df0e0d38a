"""Builds the Python package for pip (PEP 517 and 660). It runs make, and needs no index."""

import base64
import hashlib
import io
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PACKAGE = PROJECT / "python" / "orrery"
BUILD = Path(os.environ.get("ORRERY_BUILD", PROJECT / "build"))
VERSION = re.findall(r'ORRERY_VERSION "(.*)"', (PROJECT / "base" / "version.h").read_text())[0]
STEM = f"orrery-{VERSION}"
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
BUILT_FILES = ["orrery", "liborrery.so.0"]

METADATA = f"""\
Metadata-Version: 2.1
Name: orrery
Version: {VERSION}
Summary: Deterministic rigid-body simulation: any tick can be sought, rendered or forked exactly
License: MIT
Requires-Python: >=3.10
Requires-Dist: numpy>=1.21
Provides-Extra: gymnasium
Requires-Dist: gymnasium>=1.1; extra == "gymnasium"
Description-Content-Type: text/markdown

{(PROJECT / "README.md").read_text(encoding="utf-8")}"""

ENTRY_POINTS = """\
[console_scripts]
orrery = orrery.__main__:main

[pytest11]
orrery = orrery.testing
"""


def _make() -> None:
    # A relative folder keeps the spaces of a checkout's path out of make's rules.
    build = os.environ.get("ORRERY_BUILD", "build")
    command = ["make", f"-j{len(os.sched_getaffinity(0))}", f"BUILD={build}"]
    if subprocess.run([*command, *(f"{build}/{name}" for name in BUILT_FILES)], cwd=PROJECT).returncode != 0:
        raise SystemExit(
            "Orrery did not build. `make setup` installs the Debian packages that it needs, "
            "and `scripts/setup --list` names them."
        )


def _stripped(name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["strip", "--strip-debug", "-o", Path(folder) / name, PROJECT / BUILD / name], check=True
        )
        return (Path(folder) / name).read_bytes()


def _write_wheel(folder: str, files: dict[str, bytes]) -> str:
    info = f"{STEM}.dist-info"
    files[f"{info}/METADATA"] = METADATA.encode()
    files[
        f"{info}/WHEEL"
    ] = f"Wheel-Version: 1.0\nGenerator: orrery\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode()
    files[f"{info}/entry_points.txt"] = ENTRY_POINTS.encode()
    files[f"{info}/LICENSE"] = (PROJECT / "LICENSE").read_bytes()
    record = ""
    for path, contents in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
        record += f"{path},sha256={digest},{len(contents)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    name = f"{STEM}-{TAG}.whl"
    with zipfile.ZipFile(Path(folder) / name, "w") as wheel:
        for path, contents in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if Path(path).name in BUILT_FILES else 0o100644) << 16
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    _make()
    files = {f"orrery/{name}": _stripped(name) for name in BUILT_FILES}
    for folder, _, names in sorted(os.walk(PACKAGE, followlinks=True)):
        for path in (Path(folder) / name for name in sorted(names)):
            if path.suffix in (".py", ".typed", ".xml"):
                files[str(path.relative_to(PACKAGE.parent))] = path.read_bytes()
    return _write_wheel(wheel_directory, files)


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    _make()
    return _write_wheel(wheel_directory, {"orrery.pth": os.fsencode(PACKAGE.parent) + b"\n"})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=PROJECT, check=True, capture_output=True).stdout
    name = f"{STEM}.tar.gz"
    with tarfile.open(Path(sdist_directory) / name, "w:gz", format=tarfile.PAX_FORMAT) as archive:
        for path in os.fsdecode(tracked).split("\0")[:-1]:
            archive.add(PROJECT / path, f"{STEM}/{path}")
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(METADATA.encode())
        archive.addfile(entry, io.BytesIO(METADATA.encode()))
    return name
