"""Prints the path of a fabric's header, for build.tcl, or why the fabric is impossible."""

import argparse
import sys

from frodo_zynq import fabrics
from frodo_zynq.errors import FrodoError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fabric", help="a name, the path of a fabric.h, or settings")
    try:
        print(fabrics.resolve(parser.parse_args().fabric).header)
    except FrodoError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
