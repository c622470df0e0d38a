"""The `orrery` command: the program that comes inside the package."""

import os
import sys

from ._files import built_file


def main() -> None:
    os.execv(built_file("orrery"), ["orrery", *sys.argv[1:]])


if __name__ == "__main__":
    main()
