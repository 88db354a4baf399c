"""What the commands that synthesise say of a design that is too slow."""

from frodo_zynq.console import say
from frodo_zynq_flow.synth import Synthesis


def warn(name: str, synthesis: Synthesis, clock_mhz: float) -> None:
    """If the logic alone takes longer than a cycle. Routing only adds to that."""
    period_ns, path = 1000 / clock_mhz, synthesis.critical_path
    if synthesis.logic_ns > period_ns:
        where = f", from {path[0]} to {path[-1]}" if path else ""
        say(
            f"{name} misses its clock: a cycle at {clock_mhz:.4g} MHz has {period_ns:.2f} ns, "
            f"and before routing the logic takes {synthesis.logic_ns:.2f}{where}"
        )
