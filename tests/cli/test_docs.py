"""The examples in the manual run as they are written."""

import os
import re
import sys
import sysconfig

import pytest

from frodo_zynq.paths import ROOT
from frodo_zynq_flow import tools

INTERPRETERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}


@pytest.mark.parametrize("page", ["cli.md", "key-files.md", "usage.md"])
def test_examples(page, tmp_path):
    text = (ROOT / "docs" / page).read_text()
    examples = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    assert examples
    for language, code in examples:
        result = tools.attempt([*INTERPRETERS[language], code], cwd=tmp_path, env={"PATH": path})
        assert result.returncode == 0, code + result.stderr
