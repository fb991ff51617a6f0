"""The manual names only what is there."""

import re
import shlex
from pathlib import Path

import pytest

import balance_lab
from balance_lab.cli.parsing import parse
from balance_lab.jobs.table import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")])


def commands_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("balance_lab")
    ]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_is_shown_and_every_line_is_accepted():
    lines = [line for page in PAGES for line in commands_of(page)]
    shown = {parse(line).command for line in lines}
    assert shown == set(COMMANDS)


def test_every_page_is_in_the_readmes_index():
    index = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Manual")[2]
    assert set(re.findall(r"docs/([\w-]+\.md)", index)) == {p.name for p in ROOT.glob("docs/*.md")}


def test_every_page_that_the_package_names_is_there():
    files = (file for kind in ("py", "gd", "js") for file in ROOT.glob(f"balance_lab/**/*.{kind}"))
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    named = set(re.findall(r"docs/[\w-]+\.md", text))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_python_page_names_every_public_function():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in balance_lab.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []
