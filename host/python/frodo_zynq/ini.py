"""Reads the .ini files in overlay/, however an editor has saved them."""

import configparser
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from frodo_zynq import files
from frodo_zynq.errors import InputError

MAX_BYTES = 64 * 1024

_Value = TypeVar("_Value")
_COMMENT = re.compile(r"[#;].*")


@dataclass(frozen=True)
class Ini:
    path: Path
    sections: dict[str, dict[str, str]]

    def get(self, section: str, key: str, convert: Callable[[str], _Value]) -> _Value:
        text = self.sections.get(section, {}).get(key)
        if not text:
            raise InputError(f"{self.path} gives no {key} for {section}")
        try:
            return convert(text)
        except ValueError:
            raise InputError(f"{self.path}: {key} of {section} cannot be {text!r}") from None


def read(path: Path) -> Ini:
    lines = _COMMENT.sub("", files.read_text(path, MAX_BYTES, "an .ini file")).splitlines()
    parser = configparser.ConfigParser(delimiters=["="], interpolation=None)
    try:
        parser.read_file(map(str.strip, lines), str(path))
    except configparser.Error as error:
        raise InputError(" ".join(str(error).split())) from None
    return Ini(path, {name: dict(parser[name]) for name in parser.sections()})


def integer(text: str) -> int:
    return int(text, 0)
