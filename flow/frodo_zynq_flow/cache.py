"""Built things, kept by the hash of what they were built from and shared between checkouts."""

import fcntl
import hashlib
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from frodo_zynq.console import say
from frodo_zynq.errors import ToolError
from frodo_zynq.paths import cache_root

# A Path stands for its name and content, a folder's files included, but not for its location.
Input = Path | str | bytes

LOCK_DEADLINE_S = 4 * 3600
_LOCK_POLL_S = 0.1
_LOCK_NOTICE_S = 3


def digest(inputs: Iterable[Input]) -> str:
    state = hashlib.sha256()
    for item in inputs:
        for piece in _pieces(item):
            state.update(len(piece).to_bytes(8, "little") + piece)
    return state.hexdigest()[:20]


def _pieces(item: Input) -> Iterator[bytes]:
    if not isinstance(item, Path):
        yield item.encode() if isinstance(item, str) else item
    elif item.is_dir():
        for path in sorted(item.rglob("*")):
            relative = path.relative_to(item)
            if path.is_file() and "__pycache__" not in relative.parts:
                yield from (bytes(relative), path.read_bytes())
    else:
        yield from (item.name.encode(), item.read_bytes())


@contextmanager
def lock(path: Path, purpose: str | None = None) -> Iterator[None]:
    """Excludes other threads and processes. The system releases it if its holder dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    announced = False
    with path.open("a") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                waited = time.monotonic() - started
            if waited > LOCK_DEADLINE_S:
                raise ToolError(f"gave up waiting for the process that holds {path}")
            if purpose and waited > _LOCK_NOTICE_S and not announced:
                say(f"Waiting for another process that is {purpose}")
                announced = True
            time.sleep(_LOCK_POLL_S)
        yield


def entry(kind: str, inputs: Iterable[Input]) -> Path:
    """Where `build` keeps this result. The folder exists only once it is complete."""
    return cache_root() / kind / digest(inputs)


def build(
    kind: str, inputs: Iterable[Input], make: Callable[[Path], object], notice: str | None = None
) -> Path:
    """Returns the folder that `make` filled for these inputs, calling it if there is none yet.

    The folder is renamed after `make` returns, so its files must not record its path.
    """
    folder = entry(kind, inputs)
    if folder.is_dir():
        return folder
    with lock(folder.with_suffix(".lock"), f"building the same {kind}"):
        if folder.is_dir():
            return folder
        if notice:
            say(notice)
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            make(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
