"""What a file in commands/ is written with: `@command`, and the `Context` that it is handed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from balance_lab.cli.options import CommonOptions

if TYPE_CHECKING:
    from balance_lab.lab.lab import Lab
    from balance_lab.results.run_log import RunLog

Function: TypeAlias = Callable[..., Mapping[str, Any]]


@dataclass(frozen=True)
class Command:
    name: str  # two words for a sub-command: "params export"
    function: Function
    exit_code: Callable[[Any], int]
    ignores: Collection[str]


Menu: TypeAlias = Mapping[str, Sequence[Command]]  # by the headings of `--help`


def command(
    name: str,
    *,
    exit_code: Callable[[Any], int] = lambda result: 0,
    ignores: Collection[str] = (),
) -> Callable[[Function], Command]:
    """Make a command of a function that takes a Context and typer parameters, and returns a result.

    `exit_code` is asked once the result is out. `ignores` are the common options that mean nothing
    to it.
    """
    return lambda function: Command(name, function, exit_code, ignores)


class Context:
    """One run of a command."""

    def __init__(self, options: CommonOptions, cleanup: ExitStack) -> None:
        self.options = options
        self.run_log: RunLog | None = None
        self._cleanup = cleanup

    @cached_property
    def lab(self) -> "Lab":
        """Opened on first use with the common options, and closed by the frame."""
        from balance_lab.cli.progress import TerminalProgress
        from balance_lab.lab.lab import DEFAULT_SEED, open_lab

        options = self.options
        lab = open_lab(
            options.project,
            seed=DEFAULT_SEED if options.seed is None else options.seed,
            jobs=options.jobs,
            overrides=options.assignments or (),
            runner=options.runner and options.runner.value,
            godot=options.godot,
            scheduler=options.scheduler,
        )
        lab = replace(lab, monitor=TerminalProgress())
        if options.save_runs:
            from balance_lab.results.run_log import RunLog

            self.run_log = self._cleanup.enter_context(closing(RunLog()))
            lab = replace(lab, observer=self.run_log.add)
        return self._cleanup.enter_context(lab)
