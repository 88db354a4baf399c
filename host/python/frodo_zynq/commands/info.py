"""List the algorithms and fabrics, and show what a backend finds."""

import argparse
import json
from dataclasses import asdict

from frodo_zynq import _native, fabrics
from frodo_zynq.algorithm import algorithms
from frodo_zynq.commands import _options, _views
from frodo_zynq.console import table
from frodo_zynq.errors import ToolError
from frodo_zynq.paths import cache_root

_YES = {False: "no", True: "yes"}


def configure(parser: argparse.ArgumentParser) -> None:
    _options.add_algorithm(parser)
    _options.add_backend(parser)
    _options.add_offload(parser)
    _options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    with _options.open_kem(args, args.alg) as kem:
        device = kem.device.info
    version = _native.library().fz_version().decode()
    named = [fabrics.resolve(name) for name in fabrics.names()]
    if args.json:
        document = {
            "version": version,
            **kem.setup,
            "device": asdict(device),
            "algorithms": [asdict(algorithm) for algorithm in algorithms()],
            "fabrics": [{"name": f.name, "part": f.part, **f.settings} for f in named],
        }
        print(json.dumps(document, indent=2))
        return 0

    sizes = [
        [
            a.name,
            a.length_public_key,
            a.length_secret_key,
            a.length_ciphertext,
            a.length_shared_secret,
        ]
        for a in algorithms()
    ]
    designs = [
        [f.name, f.part, f.generator, _YES[f.dsp], _YES[f.kem], f.lanes, f.multipliers]
        for f in named
    ]
    sections = [
        f"frodo-zynq {version}\n"
        f"backend    {_views.describe(device)}\n"
        f"algorithm  {kem.algorithm}\n"
        f"offload    {kem.offload}: {_views.origin_of_a(kem.algorithm, kem.offload, device)}\n"
        f"cache      {_cache()}",
        table(["algorithm (bytes)", "public key", "secret key", "ciphertext", "secret"], sizes),
        table(["fabric", "part", "generator", "DSPs", "kem", "lanes", "multipliers"], designs, 5),
    ]
    print("\n\n".join(sections))
    return 0


def _cache() -> str:
    try:
        return str(cache_root())
    except ToolError as error:
        return str(error)
