"""Print the device-tree overlay that the Linux driver needs.

With no option, it has a clock that suits every board's default bitstream.
"""

import argparse
from pathlib import Path

from frodo_zynq import boards, build_record, device_tree


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--build", type=Path, metavar="PATH", help=f"a build's folder, or its {build_record.FILE}"
    )
    source.add_argument("--board", help="for this board's default bitstream")
    source.add_argument("--clock-mhz", type=float, help="for a bitstream with this clock")


def run(args: argparse.Namespace) -> int:
    if args.build:
        build = build_record.read(args.build)
        text = device_tree.overlay(build.clock_mhz, build.design)
    elif args.board is not None:
        text = device_tree.overlay(boards.find(args.board).clock_mhz)
    else:
        text = device_tree.overlay(args.clock_mhz)
    print(text, end="")
    return 0
