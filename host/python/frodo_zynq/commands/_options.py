"""The options that several commands share."""

import argparse
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from frodo_zynq import device, fabrics
from frodo_zynq.algorithm import Algorithm, find
from frodo_zynq.console import say
from frodo_zynq.errors import SoftwareFallbackWarning
from frodo_zynq.kem import FrodoKEM

DEFAULT_ALGORITHM = "FrodoKEM-976-SHAKE"


def add_algorithm(parser: argparse.ArgumentParser, default: str = DEFAULT_ALGORITHM) -> None:
    """`default` only describes what happens when the option is absent, and so is None."""
    parser.add_argument(
        "--alg", help=f"[e]FrodoKEM-{{640,976,1344}}-{{SHAKE,AES}} (default: {default})"
    )


def add_fabric(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fabric",
        help=f"the fabric to simulate: one of {', '.join(fabrics.names())}, the path of a "
        f"fabric.h, or settings such as lanes=4,dsp=no (default: {fabrics.DEFAULT})",
    )


def add_backend(parser: argparse.ArgumentParser, default: str = "auto") -> None:
    parser.add_argument(
        "--backend",
        default=default,
        help=f"one of {', '.join(device.BACKENDS)}; auto takes a board's accelerator "
        f"if there is one, and otherwise cpu (default: {default})",
    )
    add_fabric(parser)


def add_offload(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--offload",
        default="all",
        help="what the fabric does: all, none, kem (each whole operation), "
        "or some of shake,as,sa,gen,sample (default: all)",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print only JSON on standard output")


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="overwrite existing files")


@contextmanager
def open_device(args: argparse.Namespace) -> Iterator[device.Device]:
    warnings.simplefilter("ignore", SoftwareFallbackWarning)  # The line below says it.
    with device.open_device(args.backend, args.fabric) as opened:
        if args.fabric and not opened.info.fabric:
            say("--fabric has no effect in software: add --backend rtl to simulate it")
        yield opened


@contextmanager
def open_kem(
    args: argparse.Namespace, algorithm: Algorithm | str | None, verify_keygen: bool = False
) -> Iterator[FrodoKEM]:
    chosen = find(algorithm)  # Before the device, which may take a while to build.
    with (
        open_device(args) as opened,
        FrodoKEM(chosen, offload=args.offload, device=opened, verify_keygen=verify_keygen) as kem,
    ):
        yield kem
