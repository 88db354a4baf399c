"""How the translator says no."""

from frodo_zynq.errors import InputError

WRITE_A_STEP = (
    "a process is one step, under `#pragma HLS PIPELINE II=1 style=flp` at the top of its "
    "function, with its loop's counter in a static: docs/open-flow.md rewrites such a loop"
)


class Unsupported(Exception):
    """Raised where the source position is not known. The interpreter turns it into a Refusal."""


class Refusal(InputError):
    """C++ that has no faithful translation. The message begins with its file and line."""
