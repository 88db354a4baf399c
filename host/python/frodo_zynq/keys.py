"""Keys with their algorithm, and the files that hold them. See docs/usage.md."""

import base64
import binascii
import hmac
import re
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

from asn1crypto import pem

from frodo_zynq import _asn1, files
from frodo_zynq.algorithm import Algorithm, algorithms, find
from frodo_zynq.errors import InputError
from frodo_zynq.kem import BytesLike, FrodoKEM

if TYPE_CHECKING:
    from typing_extensions import Self

FORMATS = ("pem", "der", "raw", "hex")

_BYTE_ORDER_MARK = re.compile(rb"\A(\xef\xbb\xbf|\xff\xfe|\xfe\xff)")
_PEM_BEGIN = re.compile(rb"-----BEGIN ([A-Z0-9 #.]{1,60})-----")
_HEX_DECORATION = re.compile(rb"0[xX]|[\s:,]")
_HEX = re.compile(rb"[0-9A-Fa-f]+")
_PRINTABLE = re.compile(rb"[\s!-~]*")
_DER_START = b"\x30"
_LONG_DER_START = b"\x30\x82"


class _Key:
    _KIND: ClassVar[str]
    _PEM_LABEL: ClassVar[str]

    def __init__(self, algorithm: Algorithm | str, raw: BytesLike) -> None:
        self.algorithm = find(algorithm)
        self.raw = memoryview(raw).tobytes()
        expected = _length(self.algorithm, self._KIND)
        if len(self.raw) != expected:
            raise InputError(
                f"a {self._KIND} key of {self.algorithm} has {expected:,} bytes, "
                f"but this is {_identify(self.raw)}"
            )

    @classmethod
    def parse(cls, data: BytesLike | str, algorithm: Algorithm | str | None = None) -> "Self":
        """Recognises the format. Only a raw or hex key needs `algorithm`; any other must agree."""
        data = data.encode(errors="replace") if isinstance(data, str) else bytes(data)
        if len(data) > files.MAX_BYTES:
            raise InputError(f"too large: the limit is {files.MAX_BYTES:,} bytes")
        wanted = None if algorithm is None else find(algorithm)
        content = _unwrap(data)
        if isinstance(content, bytes):
            return cls._from_raw(content, wanted)
        key = cls._choose(content)
        if wanted not in (None, key.algorithm):
            raise InputError(f"the key is for {key.algorithm}, not {wanted}")
        return key

    @classmethod
    def load(cls, path: files.StrPath, algorithm: Algorithm | str | None = None) -> "Self":
        wanted = None if algorithm is None else find(algorithm)
        data = files.read(path)
        try:
            return cls.parse(data, wanted)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def encode(self, format: str = "pem") -> bytes:
        if format not in FORMATS:
            raise InputError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
        if format in ("raw", "hex"):
            return self.raw if format == "raw" else f"{self.raw.hex()}\n".encode()
        to_der = _asn1.encode_secret if self._KIND == "secret" else _asn1.encode_public
        der = to_der(self.algorithm.name, self.raw)
        return der if format == "der" else bytes(pem.armor(self._PEM_LABEL, der))

    def save(self, path: files.StrPath, format: str = "pem", *, force: bool = False) -> None:
        files.write([files.Output(path, self.encode(format), self._KIND == "secret")], force)

    def __bytes__(self) -> bytes:
        return self.raw

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Key):
            return NotImplemented
        return self.algorithm == other.algorithm and hmac.compare_digest(self.raw, other.raw)

    def __hash__(self) -> int:
        return hash((self.algorithm, self.raw))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.algorithm}>"

    @classmethod
    def _from_raw(cls, raw: bytes, algorithm: Algorithm | None) -> "Self":
        if algorithm:
            return cls(algorithm, raw)
        if sizes := {a.n for a in algorithms() if _length(a, cls._KIND) == len(raw)}:
            raise InputError(
                "a raw or hex key does not name its algorithm: "
                f"give it with --alg, as [e]FrodoKEM-{sizes.pop()}-{{SHAKE,AES}}"
            )
        raise InputError(f"expected a {cls._KIND} key, but this is {_identify(raw)}")

    @classmethod
    def _choose(cls, found: list[_asn1.Decoded]) -> "Self":
        secret = cls._KIND == "secret"
        fitting = [item for item in found if (item.secret_key is not None) == secret]
        if not fitting:
            other = "public" if secret else "secret"
            raise InputError(f"expected a {cls._KIND} key, but this is a {other} key")
        keys = {cls._from_decoded(item) for item in fitting}
        if len(keys) > 1:
            raise InputError(f"holds {len(keys)} different {cls._KIND} keys; keep only one")
        return keys.pop()

    @classmethod
    def _from_decoded(cls, item: _asn1.Decoded) -> "Self":
        return cls(item.algorithm, item.public_key or b"")


class PublicKey(_Key):
    """`raw` is what `FrodoKEM.encaps` takes. A certificate gives its key, but is not verified."""

    _KIND = "public"
    _PEM_LABEL = "PUBLIC KEY"


class SecretKey(_Key):
    """`raw` is what `FrodoKEM.decaps` takes. It is checked for damage here."""

    _KIND = "secret"
    _PEM_LABEL = "PRIVATE KEY"

    def __init__(self, algorithm: Algorithm | str, raw: BytesLike) -> None:
        super().__init__(algorithm, raw)
        with FrodoKEM(self.algorithm, backend="cpu") as kem:
            kem.check_secret_key(self.raw)

    @property
    def public_key(self) -> PublicKey:
        start = self.algorithm.length_shared_secret
        return PublicKey(self.algorithm, self.raw[start : start + self.algorithm.length_public_key])

    @classmethod
    def _from_decoded(cls, item: _asn1.Decoded) -> "Self":
        key = cls(item.algorithm, item.secret_key or b"")
        if item.public_key not in (None, key.public_key.raw):
            raise InputError("damaged: the attached public key does not belong to the secret key")
        return key


def _length(algorithm: Algorithm, kind: str) -> int:
    return algorithm.length_secret_key if kind == "secret" else algorithm.length_public_key


def _known_lengths() -> dict[int, str]:
    return {
        length: f"{kind} for n = {algorithm.n}"
        for algorithm in algorithms()
        for length, kind in {
            algorithm.length_public_key: "a public key",
            algorithm.length_secret_key: "a secret key",
            algorithm.length_ciphertext: "a ciphertext",
            algorithm.length_shared_secret: "a shared secret",
        }.items()
    }


def _identify(raw: bytes) -> str:
    known = _known_lengths().get(len(raw))
    return f"{len(raw):,} bytes, " + (f"the size of {known}" if known else "in no known format")


def _unwrap(data: bytes) -> bytes | list[_asn1.Decoded]:
    """Returns the keys in a PEM or DER file, or else the bytes of a raw or hex one."""
    # Every text format is ASCII, so without NULs it reads the same in UTF-8, UTF-16 and UTF-32.
    text = _BYTE_ORDER_MARK.sub(b"", data.replace(b"\0", b""))
    if _PEM_BEGIN.search(text):
        return _read_pem(text)
    if not data or (text and not text.strip()):
        raise InputError("the file is empty")
    if text and _PRINTABLE.fullmatch(text):
        return _read_binary(_read_text(text))
    return _read_binary(data)


def _read_binary(data: bytes) -> bytes | list[_asn1.Decoded]:
    if len(data) in _known_lengths():
        if data.startswith(_LONG_DER_START):  # As one raw key in 65,536 does.
            with suppress(InputError):
                return [_asn1.decode(data)]
        return data
    return [_asn1.decode(data)] if data.startswith(_DER_START) else data


def _read_text(text: bytes) -> bytes:
    digits = _HEX_DECORATION.sub(b"", text)
    if _HEX.fullmatch(digits):
        if len(digits) % 2:
            raise InputError("damaged: an odd number of hex digits")
        return binascii.unhexlify(digits)
    if b"-----END " in text:
        raise InputError("damaged: the PEM text has no BEGIN line")
    with suppress(InputError):
        if (der := _read_base64(text)).startswith(_LONG_DER_START):
            return der
    raise InputError("the text is neither PEM nor hex")


def _read_base64(text: bytes) -> bytes:
    try:
        return base64.b64decode(b"".join(text.split()), validate=True)
    except binascii.Error:
        raise InputError("damaged: the PEM text is not valid base64") from None


def _read_pem(text: bytes) -> list[_asn1.Decoded]:
    """Passes over keys of other algorithms, such as those of a certificate's issuers."""
    found: list[_asn1.Decoded] = []
    refusals: list[InputError] = []
    _, *pieces = _PEM_BEGIN.split(text)
    for label, rest in zip(pieces[::2], pieces[1::2], strict=True):
        body, end, _ = rest.partition(b"-----END %s-----" % label)
        if not end:
            raise InputError(f"damaged: the PEM text has no END {label.decode()} line")
        if b"ENCRYPTED" in label or b"4,ENCRYPTED" in body:
            refusals.insert(0, _asn1.encrypted())
        elif label in (b"PUBLIC KEY", b"PRIVATE KEY", b"CERTIFICATE"):
            try:
                found.append(_asn1.decode(_read_base64(body)))
            except _asn1.ForeignKeyError as error:
                refusals.append(error)
        else:
            refusals.append(InputError(f"not a FrodoKEM key: the PEM label is {label.decode()}"))
    if not found:
        raise refusals[0]
    return found
