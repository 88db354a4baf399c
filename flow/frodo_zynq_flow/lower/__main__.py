"""Prints the path of the kernel's Verilog, lowering it first if need be."""

import argparse
import shutil

from frodo_zynq_flow import tools
from frodo_zynq_flow.lower import kernel_verilog


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m frodo_zynq_flow.lower", description=__doc__)
    parser.add_argument("--fabric", help="a name, the path of a fabric.h, or settings")
    parser.add_argument("--output", help="copy the Verilog to this file")
    args = parser.parse_args()
    with tools.as_program():
        verilog = kernel_verilog(args.fabric)
        print(shutil.copyfile(verilog, args.output) if args.output else verilog)


if __name__ == "__main__":
    main()
