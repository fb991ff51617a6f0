"""Turns numba's pages of errors, and a kernel's bare exceptions, into a line of the model."""

import ast
import os
import re
import traceback
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.model.declare import ModelError
from balance_lab.runners.base import Failure
from balance_lab.runners.kernel.loading import LoadedModel
from balance_lab.runners.kernel.source import EndlessLoopError

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "(?P<file>[^"]+)", line (?P<line>\d+)')
# numba nests an error inside one of these for each call on the way to it.
_WRAPPER = re.compile(
    r"Failed in \w+ mode pipeline \(step: [^\n]*\)\n|raised a specific error:\s*\w+: "
)
_REWORDINGS = (
    (
        r"Untyped global name '(\w+)': Cannot determine Numba type of <class 'function'>",
        r"\1 needs @kernel to be called from a kernel",
    ),
    (
        r"Untyped global name '(\w+)': .*_NoInstanceDict'>",
        r"a \1 cannot be created: declare it as a field, or add it to a Pool",
    ),
    (r"All arguments must be Sets, got \((.*)\)", r"these cannot be compared: \1"),
    (r"The use of yield in a closure.*", "a kernel cannot use a generator expression: use a loop"),
    (
        r"Untyped global name '(\w+)': Cannot determine Numba type of <class '([\w.]+)'>",
        r"a kernel cannot use \1, which is a \2: use numbers, tuples and IntEnums",
    ),
    (r"NameError: (.*)", r"\1"),
    (
        r"Cannot unify (.+) and (.+) for '(\w+)[^']*'.*",
        r"'\3' is \1 on one path and \2 on another: give it one type",
    ),
    (
        r"Can't unify return type from the following types: (.*)",
        r"a function must return one type on every path, and this returns \1",
    ),
    (
        r"No implementation of function Function\(<(?:built-in )?\w+ '?([\w.<>]+).*?>\) found "
        r"for signature:\s*>>> \w*\((.*)\)",
        r"\1 cannot be used with (\2)",
    ),
    (r"compiler re-entrant.*", "a kernel cannot call itself: use a loop"),
)


def compile_error(error: Exception, loaded: LoadedModel) -> BalanceLabError:
    text = _COLOUR.sub("", str(error))
    own_files = {os.path.realpath(file): file for file in loaded.files}
    places = (m for m in _PLACE.finditer(text) if os.path.realpath(m["file"]) in own_files)
    place = next(places, None)
    cause = _WRAPPER.split(text[: place.start()] if place else text)[-1].strip()
    for pattern, wording in _REWORDINGS:
        if found := re.match(pattern, cause):
            cause = found.expand(wording)
            break
    cause = re.sub(r"Literal\[(\w+)\]\([^)]*\)", r"\1", cause.partition("\n")[0])
    cause = re.sub(r"\b(int|float)64\b", r"\1", cause).replace("unicode_type", "str")
    file = own_files[os.path.realpath(place["file"])] if place else str(loaded.path)
    line = int(place["line"]) if place else None
    # For such a name, numba gives the caller's line.
    if undefined := re.match(r"name '(\w+)' is not defined", cause):
        file, line = _first_use(undefined[1], loaded) or (file, line)
    source = loaded.files[file].splitlines()[line - 1].decode(errors="replace") if line else ""
    hint = f"    {source.strip()}" if source else ""
    return BalanceLabError(f"the model does not compile: {cause}", file=file, line=line, hint=hint)


def _first_use(name: str, loaded: LoadedModel) -> tuple[str, int] | None:
    for file, source in loaded.files.items():
        names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
        if lines := [node.lineno for node in names if node.id == name]:
            return file, min(lines)
    return None


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"


def bare_failure(error: BaseException, loaded: LoadedModel) -> Failure:
    """What compiled code can say by itself."""
    return Failure(describe(error), loaded.path.name)


def traced_failure(error: BaseException, loaded: LoadedModel) -> Failure:
    """From the same fault raised in plain Python. It names no folder of this machine."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in loaded.files]
    if not frames:
        return bare_failure(error, loaded)
    lines = ["Traceback (most recent call last):"]
    for frame in frames:
        source = loaded.files[frame.filename].splitlines()[(frame.lineno or 1) - 1]
        lines.append(f'  File "{Path(frame.filename).name}", line {frame.lineno}, in {frame.name}')
        lines.append(f"    {source.decode(errors='replace').strip()}")
    lines.append(describe(error))
    last = frames[-1]
    return Failure(describe(error), Path(last.filename).name, last.lineno, "\n".join(lines))


def same_fault(compiled: BaseException, plain: BaseException) -> bool:
    """A replay's lower limit may stop at an earlier loop that would have ended."""
    return not isinstance(plain, EndlessLoopError) or repr(compiled) == repr(plain)
