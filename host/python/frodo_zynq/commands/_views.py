"""How several commands show a device and its cycles."""

from frodo_zynq.device import DeviceInfo

_SIMULATORS = {
    "csim": "the kernels compiled as C++",
    "rtl": "the kernels as Verilog, simulated cycle by cycle",
}


def describe(device: DeviceInfo) -> str:
    if device.fabric is None:
        return f"{device.backend} (software only)"
    nature = _SIMULATORS.get(device.backend, "simulated" if device.simulated else "hardware")
    return f"{device.backend}, fabric {device.fabric} ({nature})"


def time_heading(clock_mhz: float) -> str:
    return f"ms at {clock_mhz:.4g} MHz"


def milliseconds(cycles: int, clock_mhz: float) -> str:
    return f"{cycles / clock_mhz / 1000:.2f}"


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"
