"""Turns a fabric's name, the path of a fabric.h, or a list of settings into one description."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from frodo_zynq import files, plugins
from frodo_zynq.errors import InputError
from frodo_zynq.paths import HLS

DEFAULT = "z7010"
HEADER = "fabric.h"
MAX_HEADER_BYTES = 64 * 1024

_NAMED = HLS / "fabrics"
_GENERATORS = {name: f"FZ_SOURCE_{name.upper()}" for name in ("shake", "aes", "trivium")}
_BOOLEANS = {"yes": "1", "no": "0", "true": "1", "false": "0", "1": "1", "0": "0"}
_MACROS = {
    "name": "FZ_FABRIC_NAME",
    "part": "FZ_PART",
    "lanes": "FZ_LANES",
    "multipliers": "FZ_MULTIPLIERS",
    "generator": "FZ_GENERATOR",
    "dsp": "FZ_USE_DSP",
    "kem": "FZ_KEM",
}
_ABSENT_FROM_OLDER_HEADERS = {"kem": "0"}
_WORD = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
_NUMBER = r"0|[1-9][0-9]{0,5}"
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(.*?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Fabric:
    """A configuration of the kernel. `include` is the folder that holds its fabric.h."""

    name: str
    part: str
    lanes: int
    multipliers: int
    generator: str
    dsp: bool
    include: Path
    kem: bool = False

    @property
    def header(self) -> Path:
        return self.include / HEADER

    @property
    def settings(self) -> dict[str, int | str | bool]:
        return {key: getattr(self, key) for key in _MACROS if key not in ("name", "part")}


FabricLike = Fabric | str | os.PathLike[str]


def names() -> list[str]:
    return sorted(header.parent.name for header in _NAMED.glob(f"*/{HEADER}"))


def resolve(fabric: FabricLike | None = None) -> Fabric:
    """Accepts "z7020", "my/fabric.h", its folder, "lanes=4,dsp=no" or "z7020,lanes=4"."""
    if isinstance(fabric, Fabric):
        return fabric
    text = DEFAULT if fabric is None else os.fspath(fabric)
    if not isinstance(fabric, os.PathLike) and text in names():
        return _describe(_read(_NAMED / text / HEADER), text, _NAMED / text)
    if os.path.exists(text):
        path = Path(text)
        return _custom(_read(path / HEADER if path.is_dir() else path), text)
    if "=" in text:
        return _custom(_header_from_settings(text), text)
    raise InputError(
        f"unknown fabric {text!r}: give one of {', '.join(names())}, "
        f"the path of a {HEADER}, or settings such as lanes=4,dsp=no"
    )


def _read(path: Path) -> str:
    return files.read_text(path, MAX_HEADER_BYTES, f"a {HEADER}")


def _defines(header: str) -> list[tuple[str, str]]:
    return _DEFINE.findall(_COMMENT.sub(" ", header))


def _describe(header: str, origin: str, include: Path) -> Fabric:
    defines = _defines(header)

    def value(key: str, pattern: str, expected: str) -> str:
        texts = [text for macro, text in defines if macro == _MACROS[key]]
        if not texts and key in _ABSENT_FROM_OLDER_HEADERS:
            return _ABSENT_FROM_OLDER_HEADERS[key]
        if len(texts) != 1:
            raise InputError(f"fabric {origin} must #define {_MACROS[key]} exactly once")
        text = texts[0]
        if not re.fullmatch(pattern, text):
            raise InputError(f"fabric {origin}: {key} ({_MACROS[key]}) must be {expected}")
        return text.strip('"')

    word = "a string of letters, digits, '_', '.' and '-'"
    sources = _GENERATORS.values()
    return Fabric(
        name=value("name", f'"{_WORD}"', word),
        part=value("part", f'"{_WORD}"', word),
        lanes=int(value("lanes", _NUMBER, "a whole number")),
        multipliers=int(value("multipliers", _NUMBER, "a whole number")),
        generator=value("generator", "|".join(sources), " or ".join(sources))
        .removeprefix("FZ_SOURCE_")
        .lower(),
        dsp=value("dsp", "[01]", "0 or 1") == "1",
        include=include,
        kem=value("kem", "[01]", "0 or 1") == "1",
    )


def _header_from_settings(text: str) -> str:
    settings = [item.strip() for item in text.split(",")]
    base = DEFAULT if "=" in settings[0] else settings.pop(0)
    defines = dict(_defines(_read(resolve(base).header))) | {_MACROS["name"]: '"custom"'}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        if key not in _MACROS:
            raise InputError(f"unknown fabric setting {key!r}: choose from {', '.join(_MACROS)}")
        defines[_MACROS[key]] = _macro_value(key, value)
    return "".join(f"#define {macro} {value}\n" for macro, value in defines.items())


def _macro_value(key: str, value: str) -> str:
    if choices := {"generator": _GENERATORS, "dsp": _BOOLEANS, "kem": _BOOLEANS}.get(key):
        if value.lower() not in choices:
            raise InputError(f"fabric setting {key} is one of {', '.join(choices)}, not {value!r}")
        return choices[value.lower()]
    if not re.fullmatch(_WORD, value):
        raise InputError(f"{value!r} is not a value for the fabric setting {key}")
    return f'"{value}"' if key in ("name", "part") else value


def _custom(header: str, origin: str) -> Fabric:
    described = _describe(header, origin, Path())
    return replace(described, include=plugins.load("fabric")(header, origin))
