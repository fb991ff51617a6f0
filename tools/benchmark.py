"""Print the benchmark's figures: `python -m tools.benchmark [NAME...]`. Exits 1 on a miss."""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

from tools.benchmarks.figure import Figure


def describe(figure: Figure) -> str:
    bounds = (("at least", figure.at_least), ("at most", figure.at_most))
    target = ", ".join(f"{word} {bound:g}" for word, bound in bounds if bound is not None)
    verdict = f"({target}: {'MISSED' if figure.missed else 'met'})" if target else ""
    line = f"  {figure.name}: {figure.value:.4g} {figure.unit} {verdict}".rstrip()
    return f"{line}\n      {figure.detail}" if figure.detail else line


def main() -> int:
    files = sorted((Path(__file__).parent / "benchmarks").glob("*.py"))
    known = [file.stem for file in files if "def measure(" in file.read_text(encoding="utf-8")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := sorted(set(names) - set(known)):
        parser.error(f"no benchmark named {unknown[0]}; choose from {', '.join(known)}")
    if len(names) > 1:
        # A process each, so that none pays for collecting what an earlier one left in memory.
        command = [sys.executable, "-m", "tools.benchmark"]
        return max(abs(subprocess.call([*command, name])) for name in names)
    print(names[0], flush=True)
    figures = importlib.import_module(f"tools.benchmarks.{names[0]}").measure()
    print(*map(describe, figures), sep="\n")
    return int(any(figure.missed for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
