from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import switch


def _exit_code(result: Mapping[str, Any]) -> int:
    broke = any(one["name"] == "errors" and one["status"] == "failed" for one in result["checks"])
    return exit_code(broke=broke, passed=result["passed"])


@command("gate", exit_code=_exit_code)
def gate(
    context: Context,
    update: Annotated[
        bool,
        switch("--update", "Accept the present game as the snapshot, if the other checks pass."),
    ] = False,
) -> Mapping[str, Any]:
    """Sign the game off: the one command for CI.

    With --out it also saves junit.xml and summary.md.
    """
    from balance_lab.files import write_atomically
    from balance_lab.studies.gate.study import gate
    from balance_lab.views.show import gate_files

    result = gate(context.lab, update=update)
    if out := context.options.out:
        for name, content in gate_files(result).items():
            write_atomically(out / name, content)
    return result
