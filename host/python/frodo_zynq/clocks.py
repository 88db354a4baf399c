"""The rates that FCLK0 can have: the IO PLL's, divided by a whole number."""

import math

from frodo_zynq.errors import InputError

IO_PLL_MHZ = 1000  # as the boot images of all the boards set it
DIVISORS = range(4, 51)

_TOLERANCE_MHZ = 0.1
_RATES = [round(IO_PLL_MHZ / divisor, 3) for divisor in DIVISORS]


def exact(mhz: float) -> float:
    """The rate that is meant by one with fewer digits, such as 83.333 by 83.3."""
    nearest = min(_RATES, key=lambda rate: abs(rate - mhz))
    if abs(nearest - mhz) < _TOLERANCE_MHZ:
        return nearest
    slower, faster = [r for r in _RATES if r < mhz], [r for r in _RATES if r >= mhz]
    choices = " or ".join(f"{rate:.4g}" for rate in [*slower[:1], *faster[-1:]] or _RATES[-1:])
    raise InputError(
        f"the clock is {IO_PLL_MHZ} MHz divided by {DIVISORS[0]} to {DIVISORS[-1]}, "
        f"so it cannot be {mhz:g}: take {choices}"
    )


def at_most(mhz: float) -> float:
    return next((rate for rate in _RATES if rate <= mhz), _RATES[-1])


def hertz(mhz: float) -> int:
    """Rounds up, since Linux answers a rate that falls just short with the next slower one."""
    for whole in DIVISORS:
        if abs(IO_PLL_MHZ / whole - mhz) < _TOLERANCE_MHZ:
            return math.ceil(IO_PLL_MHZ * 1e6 / whole)
    return round(mhz * 1e6)


def divisor(mhz: float) -> int:
    return round(IO_PLL_MHZ / exact(mhz))
