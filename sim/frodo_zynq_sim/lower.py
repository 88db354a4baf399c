"""The name under which release 1.0 gave out `frodo_zynq_flow.lower`."""

from frodo_zynq_flow.lower import TOP, Refusal, kernel_verilog, lower
from frodo_zynq_flow.lower.__main__ import main

__all__ = ["TOP", "Refusal", "kernel_verilog", "lower"]

if __name__ == "__main__":
    main()
