"""Places and routes the kernel, and fails if it misses the target clock."""

import argparse
import sys

from frodo_zynq_flow import tools
from frodo_zynq_flow.route import TARGET_MHZ, route


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m frodo_zynq_flow.route", description=__doc__)
    parser.add_argument("--fabric", help="a name, the path of a fabric.h, or settings")
    parser.add_argument("--seed", type=int, default=1, help="the placer's seed (default: 1)")
    args = parser.parse_args()
    with tools.as_program():
        routed = route(args.fabric or None, args.seed)
    print(f"Routed by nextpnr at {routed.mhz:.1f} MHz. The critical path is in {routed.log}")
    if routed.mhz < TARGET_MHZ:
        sys.exit(f"That is below {TARGET_MHZ} MHz.")


if __name__ == "__main__":
    main()
