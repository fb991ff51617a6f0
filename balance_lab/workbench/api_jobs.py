"""Running any command of the table, and showing what it gives."""

import shlex
from dataclasses import replace
from typing import Any, Literal, get_args, get_origin

from starlette.responses import Response

from balance_lab.errors import BalanceLabError
from balance_lab.jobs.command import Parameter
from balance_lab.jobs.table import COMMANDS
from balance_lab.results import strict_json
from balance_lab.results.schema import document_name
from balance_lab.workbench.bench import Workbench
from balance_lab.workbench.drawing import result_html
from balance_lab.workbench.pending import of_fix
from balance_lab.workbench.routing import Routes, attachment
from balance_lab.workbench.sweeps import sweep_chart

# They have a panel of their own, or no place on a page.
_NOT_LISTED = ("serve", "project unpack", "query", "set")

routes = Routes()


@routes.get
def commands(bench: Workbench) -> list[dict[str, Any]]:
    return [
        {
            "name": one.name,
            "group": one.group,
            "help": one.help.partition("\n\n")[0],
            "plays": "--runner" not in one.ignores,
            "takes_what_if": "--set" not in one.ignores,
            "fields": list(map(_field, one.parameters)),
        }
        for one in COMMANDS.values()
        if one.name not in _NOT_LISTED
    ]


@routes.post
def run(
    bench: Workbench,
    slot: str,
    command: str,
    arguments: dict[str, Any],
    is_quick: bool = False,
    save_runs: bool = False,
) -> dict[str, Any]:
    """With the pending edits as its what-if. All but a quick one is saved, as by `--out`."""
    with bench.lock:
        request = bench.request(command, arguments, bench.edits.values)
        if not is_quick:
            request = replace(request, out=bench.results, save_runs=save_runs)
        return {"id": bench.run(request, "quick" if is_quick else "studies", slot).id}


@routes.post
def cancel(bench: Workbench, task: int) -> None:
    bench.task(task).job.cancel()


@routes.get
def shown(bench: Workbench, task: int) -> dict[str, Any]:
    """What there is to see of a task by now."""
    found = bench.task(task)
    request, result = found.job.request, found.result
    answer: dict[str, Any] = {"line": shlex.join(["balance_lab", *request.typed])}
    if result:
        answer["html"] = result_html(result)
        answer["has_fix"] = bool(of_fix(result))
    return answer | {"sweep": sweep_chart(found)}


@routes.get
def result_json(bench: Workbench, task: int) -> Response:
    """What `--json` prints."""
    if not (result := bench.task(task).result):
        raise BalanceLabError("this job has no result")
    name = f"{document_name(result['command'])}.json"
    return attachment(strict_json.dumps(result).encode(), name)


def _field(parameter: Parameter) -> dict[str, Any]:
    kind = get_args(parameter.type)[0] if parameter.repeats else parameter.type
    is_choice = get_origin(kind) is Literal
    return {
        "name": parameter.name,
        "usage": parameter.usage,
        "help": parameter.help.replace(" Repeatable.", ""),
        "type": "str" if is_choice else kind.__name__,
        "choices": get_args(kind) if is_choice else None,
        "repeats": parameter.repeats,
        "required": parameter.required,
        "default": parameter.default,
    }
