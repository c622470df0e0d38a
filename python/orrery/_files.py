"""Where the library, the program and the models are: in the package, or else in the checkout around it."""

import os
from pathlib import Path

from .errors import Error, ErrorCode

PACKAGE = Path(__file__).resolve().parent


def built_file(name: str) -> Path:
    checkout_build = Path(os.environ.get("ORRERY_BUILD", PACKAGE.parent.parent / "build"))
    for folder in PACKAGE, checkout_build:
        if (folder / name).is_file():
            return folder / name
    raise ImportError(
        f"{name} is not in {checkout_build}: run `make library`, or install the package with pip"
    )


def model(name: str) -> Path:
    """The MJCF file of one of Orrery's own robots, such as "ant"."""
    files = {file.stem: file for file in sorted((PACKAGE / "models").glob("*.xml"))}
    if name not in files:
        raise Error(f'no model is named "{name}": there are {", ".join(files)}', ErrorCode.NOT_FOUND)
    return files[name]
