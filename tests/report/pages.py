"""Saved results to make pages from, and a page's text."""

import html
import json
import re
from pathlib import Path

from tests.cli.running import balance_lab

SAMPLES = Path(__file__).parent / "samples"
NAMES = sorted(path.stem for path in SAMPLES.iterdir())


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_bytes())


def save(folder, **documents):
    folder.mkdir(exist_ok=True)
    for name, document in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(document))
    return folder


def run(*arguments, out="out"):
    ran = balance_lab("--json", *arguments, "--out", out)
    assert ran.code != 2, ran.err
    return ran.document


class Page:
    def __init__(self, folder="out"):
        ran = balance_lab("--json", "report", folder)
        assert ran.code == 0, ran.err
        self.result = ran.document
        self.answer = self.result["answer"]
        self.path = Path(self.result["file"]).resolve()
        self.html = self.path.read_text("utf-8")
        self.statuses = {one["file"]: one["status"] for one in self.result["sources"]}

    def text(self, section):
        (part,) = re.findall(f'id="{section}">(.*?)</(?:section|header)>', self.html, re.DOTALL)
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split())
