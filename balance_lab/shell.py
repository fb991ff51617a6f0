"""Quotes the commands that are printed for the user to paste."""

import re
import shlex
import subprocess
import sys


def shell_word(text: str) -> str:
    """On Windows, a form that both cmd and PowerShell read as one word."""
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w./\\:=+-]+", text):
        return text
    # list2cmdline quotes only a word with a space, though `&` or `(` needs it as much.
    return '"' + subprocess.list2cmdline([f" {text}"]).removeprefix('" ')
