"""scikit-build-core, made to work with the pip 22.0.2 of PYNQ's images.

That pip puts the build's own packages after the system's, whose `packaging` is too old.
"""

import importlib.util
import sys
from pathlib import Path
from typing import Any

_backend = importlib.util.find_spec("scikit_build_core")
if _backend and _backend.origin:
    sys.path.insert(0, str(Path(_backend.origin).parents[1]))


def __getattr__(hook: str) -> Any:
    return getattr(importlib.import_module("scikit_build_core.build"), hook)
