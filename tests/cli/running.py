"""Runs the program in the test's own process."""

import contextlib
import io
import json
from dataclasses import dataclass

import jsonschema

from balance_lab.cli.program import run
from balance_lab.results.schema import shipped_schema


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def document(self):
        """Stdout as JSON, checked against its shipped schema."""
        document = json.loads(self.out)
        jsonschema.validate(document, shipped_schema(document["command"]))
        return document


def balance_lab(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", newline=""), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run([str(argument) for argument in arguments])
    out.seek(0)
    return Ran(code, out.read(), err.getvalue())
