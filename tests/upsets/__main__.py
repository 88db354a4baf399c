"""Flips one bit in a running job on the RTL, again and again, and counts what comes of it."""

import argparse
import signal
import sys
from collections import Counter

from frodo_zynq.algorithm import find
from frodo_zynq.errors import InputError
from frodo_zynq_flow.lower import kernel_verilog
from frodo_zynq_setup import tools
from tests.upsets import chip
from tests.upsets.campaign import Campaign
from tests.upsets.outcomes import Outcome


def report(campaign, runs, pattern=""):
    """Prints each forbidden outcome, then the counts. Returns whether there was none."""
    counts, others, struck = Counter(), Counter(), set()
    for result in campaign.run(runs, pattern):
        counts[result.outcome] += 1
        struck.add(result.flip.register)
        if result.outcome.forbidden:
            print("FORBIDDEN:", result, flush=True)
        elif result.outcome is Outcome.OTHER:
            others[result.flip.register] += 1
    for register, count in sorted(others.items()):
        print(f"{Outcome.OTHER.value}: {register}: {count}")
    control = set(campaign.control)
    rest = set(campaign.chip.registers) - control
    print(
        f"Struck {len(struck & control)} of {len(control)} control registers, "
        f"and {len(struck & rest)} of {len(rest)} others."
    )
    forbidden = sum(count for outcome, count in counts.items() if outcome.forbidden)
    each = ", ".join(f"{outcome.value} {counts[outcome]}" for outcome in Outcome)
    print(f"{counts.total()} runs, {forbidden} forbidden: {each}")
    return not forbidden


def main(arguments=None):
    parser = argparse.ArgumentParser("make upsets", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3000)
    parser.add_argument("--fabric", default="z7020", help="(default: %(default)s)")
    parser.add_argument("--alg", default="FrodoKEM-640-SHAKE", help="(default: %(default)s)")
    parser.add_argument("--registers", default="", metavar="REGEX", help="strike only these")
    args = parser.parse_args(arguments)
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    try:
        algorithm = find(args.alg).name
        with tools.as_program():
            opened = chip.Chip(chip.build(kernel_verilog(args.fabric)))
        return 0 if report(Campaign(opened, args.seed, algorithm), args.runs, args.registers) else 1
    except InputError as error:
        return parser.error(str(error))


if __name__ == "__main__":
    # Python's own handler would raise inside a callback, where an exception is ignored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(main())
