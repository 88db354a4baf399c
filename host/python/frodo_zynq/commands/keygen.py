"""Make a key pair.

It is made a second time in software, so that no fault can leave a weak key.
"""

import argparse

from frodo_zynq import files
from frodo_zynq.commands import _options
from frodo_zynq.console import say
from frodo_zynq.keys import FORMATS, PublicKey, SecretKey


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pk", required=True, metavar="FILE", help="the public key to write")
    parser.add_argument("--sk", required=True, metavar="FILE", help="the secret key to write")
    parser.add_argument("--format", choices=FORMATS, default="pem", help="(default: pem)")
    parser.add_argument(
        "--verify", action="store_true", help="changes nothing: each pair is verified"
    )
    _options.add_force(parser)
    _options.add_algorithm(parser)
    _options.add_backend(parser)
    _options.add_offload(parser)


def run(args: argparse.Namespace) -> int:
    files.check([args.pk, args.sk], force=args.force)
    with _options.open_kem(args, args.alg, verify_keygen=True) as kem:
        pk, sk = kem.keygen()
    outputs = [
        files.Output(args.pk, PublicKey(kem.algorithm, pk).encode(args.format)),
        files.Output(args.sk, SecretKey(kem.algorithm, sk).encode(args.format), secret=True),
    ]
    files.write(outputs, args.force)
    say(f"{kem.algorithm} on {kem.backend}: wrote {args.pk} and {args.sk}")
    return 0
