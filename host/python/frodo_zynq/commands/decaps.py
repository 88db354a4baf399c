"""Recover the shared secret from a ciphertext.

An altered ciphertext gives an unrelated secret and no error, as FrodoKEM requires.
"""

import argparse

from frodo_zynq import files
from frodo_zynq.commands import _options
from frodo_zynq.console import say
from frodo_zynq.keys import SecretKey, load_ciphertext


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sk", required=True, metavar="FILE", help="a secret key")
    parser.add_argument(
        "--ct", required=True, metavar="FILE", help="a ciphertext, as raw bytes, hex or base64"
    )
    parser.add_argument("--ss", required=True, metavar="FILE", help="the shared secret to write")
    _options.add_force(parser)
    _options.add_algorithm(parser, "the key's; a raw, hex or base64 key needs it")
    _options.add_backend(parser)
    _options.add_offload(parser)


def run(args: argparse.Namespace) -> int:
    files.check([args.ss], [args.sk, args.ct], args.force)
    key = SecretKey.load(args.sk, args.alg)
    ct = load_ciphertext(args.ct, key.algorithm)
    with _options.open_kem(args, key.algorithm) as kem:
        ss = kem.decaps(key, ct)
    files.write([files.Output(args.ss, ss, secret=True)], args.force)
    say(f"{kem.algorithm} on {kem.backend}: wrote {args.ss}")
    return 0
