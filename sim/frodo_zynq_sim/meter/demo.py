"""A meter takes readings during an outage, then delivers them with its KEM on the fabric."""

import argparse
import tempfile
from pathlib import Path

from frodo_zynq.console import styled, table
from frodo_zynq.fabrics import resolve
from frodo_zynq_setup import tools
from frodo_zynq_sim import rtl
from frodo_zynq_sim.meter.build import build
from frodo_zynq_sim.meter.site import METER_CONF, Site, read_profile

METER = "meter-1"
SAMPLE_READINGS = (1_204_310, 1_204_495, 1_204_702)
COLUMNS = {
    "operation": "operation",
    "fabric_cycles": "fabric cycles",
    "compute_cycles": "compute",
    "transfer_cycles": "transfer",
    "bytes_to_fabric": "bytes in",
    "bytes_from_fabric": "bytes out",
    "jobs": "jobs",
}


def step(title: str) -> None:
    print(f"\n{styled(title, 'bold')}", flush=True)


def show(site: Site, fabric: str, module: Path) -> None:
    site.certify("server", "127.0.0.1")
    site.certify("meter", METER)
    profile = site.folder / "profile.jsonl"
    on_fabric = site.environment(METER_CONF, backend="rtl", backend_module=module, profile=profile)

    step("1. The server is down. The meter queues its readings on disk.")
    for watt_hours in SAMPLE_READINGS:
        tools.run(site.record(METER, watt_hours))
        print(f"meter:  recorded {watt_hours:,} Wh")

    step(f"2. The server starts. The meter connects, with FrodoKEM on the simulated {fabric}.")
    with site.start(site.serve(), site.environment(METER_CONF)) as server:
        print("meter: ", tools.run(site.send(METER, server.port), env=on_fabric), end="")
        print("server:", server.wait_for("stored .*")[0])

    step("3. The server's store")
    print(table(["meter", "Wh"], site.readings()))

    step("4. The meter's half of the handshake (the kernel's own counters, RTL in Verilator)")
    rows = [[operation[key] for key in COLUMNS] for operation in read_profile(profile)]
    total = ["handshake", *(sum(row[i] for row in rows) for i in range(1, len(COLUMNS)))]
    print(table(list(COLUMNS.values()), [*rows, total]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fabric", default="z7010")
    args = parser.parse_args()
    with tools.as_program():
        fabric = resolve(args.fabric)
        with tempfile.TemporaryDirectory() as folder:
            show(Site(Path(folder), build()), fabric.name, rtl.module(fabric))


if __name__ == "__main__":
    main()
