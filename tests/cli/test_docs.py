"""The examples in the manual run as they are written, and its links lead somewhere."""

import os
import re
import sys
import sysconfig

import pytest

from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools

INTERPRETERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize(
    "page",
    ["usage.md", "experiments.md", "kernels.md", "protocol.md", "security.md"],
)
def test_examples(page, tmp_path):
    text = (ROOT / "docs" / page).read_text()
    examples = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    assert examples
    for language, code in examples:
        result = tools.attempt([*INTERPRETERS[language], code], cwd=tmp_path, env={"PATH": path})
        assert result.returncode == 0, code + result.stderr


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_the_code_names_no_other():
    pages = {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
    name = r"docs/[a-z0-9-]+\.md"
    assert set(re.findall(name, (ROOT / "README.md").read_text())) == pages
    assert set(tools.attempt(["git", "grep", "-Eoh", name], cwd=ROOT).stdout.split()) == pages
