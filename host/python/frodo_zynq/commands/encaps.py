"""Make a shared secret, and a ciphertext that carries it to a public key's owner."""

import argparse

from frodo_zynq import files
from frodo_zynq.commands import _options
from frodo_zynq.console import say
from frodo_zynq.keys import PublicKey


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pk", required=True, metavar="FILE", help="a public key or certificate")
    parser.add_argument("--ct", required=True, metavar="FILE", help="the ciphertext to write")
    parser.add_argument("--ss", required=True, metavar="FILE", help="the shared secret to write")
    _options.add_force(parser)
    _options.add_algorithm(parser, "the key's; a raw, hex or base64 key needs it")
    _options.add_backend(parser)
    _options.add_offload(parser)


def run(args: argparse.Namespace) -> int:
    files.check([args.ct, args.ss], [args.pk], args.force)
    key = PublicKey.load(args.pk, args.alg)
    with _options.open_kem(args, key.algorithm) as kem:
        ct, ss = kem.encaps(key)
    files.write([files.Output(args.ct, ct), files.Output(args.ss, ss, secret=True)], args.force)
    say(f"{kem.algorithm} on {kem.backend}: wrote {args.ct} and {args.ss}")
    return 0
