"""Starts the `frodo-zynq` command, before anything slow is imported."""

import os
import signal
import sys


def _fill_closed_streams() -> None:
    """The next file to be opened would take a closed stream's number, and get its output.

    Standard output is replaced by one that faces the wrong way, so that using it is still an error.
    """
    for name, flags, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))


def main() -> int:
    try:
        _fill_closed_streams()
        from frodo_zynq import cli

        return cli.main()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
