"""What start-up code changes: `_ready`, `_enter_tree`, and the code that instantiates a scene."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.interpreter.script import Function
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.overwrites.mutation import Mutation, Mutations
from balance_lab.gamedata.overwrites.objects import Objects
from balance_lab.gamedata.overwrites.scripts import ScriptFacts
from balance_lab.gamedata.overwrites.symbols import Ref, Values, Written
from balance_lab.gamedata.overwrites.tracer import Tracer, Write
from balance_lab.gamedata.value import Overwrite

_COUNTING = ("+=", "-=", "")


def changed_at_start(objects: Objects, facts: ScriptFacts, file: str) -> Mutations:
    """By the nodes of a scene, or by one object of a script."""
    is_autoload = file in objects.autoloads.values()
    is_first = is_autoload or file == objects.main_scene
    running = objects.main_scene if is_autoload else file
    if suffix(file) == ".tscn":
        refs = [ref for path in objects.nodes(file) for ref in objects.node(Ref(file), path)]
    else:
        refs = [Ref(file, script=objects.script(file))]
    refs = [ref for ref in refs if ref.script]
    # What an autoload's `_init` does to the autoload itself is in its values already.
    made = _writes(Tracer(objects, facts, running), refs if is_autoload else [], "_init")
    writes = [write for write in made if write.target.file != file]
    writes += [
        write
        for write in _writes(Tracer(objects, facts, running), refs, "_enter_tree", "_ready")
        if is_first or not _is_score_keeping(objects, file, write)
    ]
    if suffix(file) == ".gd" and refs:
        writes += _writes(Tracer(objects, facts, running), refs, "_static_init")
    writes += _spawn_writes(Tracer(objects, facts, running), refs)
    found: Mutations = defaultdict(lambda: defaultdict(dict))
    for write in writes:
        target, name = write.target, str(write.target.steps[0])
        member = target.script.members.get(name) if target.script else None
        if member and member.static:
            target = target._replace(file=member.owner.path, node="")
        if target.made_by != "duplicate" or _is_the_only_copy(objects, file, write):
            mutation = Mutation(target.steps[1:], _overwrite(objects, write))
            found[target.file][target.node, name][mutation] = None
    return found


def _writes(tracer: Tracer, refs: list[Ref], *entries: str) -> list[Write]:
    for entry in entries:
        for ref in refs[::-1] if entry == "_ready" else refs:  # children are ready first
            assert ref.script
            is_node = ref.node or "Node" in ancestry(ref.script.native)
            if (is_node or entry == "_static_init") and (function := ref.script.function(entry)):
                _enter(tracer, ref, function)
            setters = tracer.facts.late_setters(ref.script) if entry == "_ready" else {}
            for name, setter in setters.items():
                if (given := tracer.objects.assigned(ref, name)) is not None:
                    _enter(tracer, ref, setter, given)
    return tracer.writes


def _spawn_writes(tracer: Tracer, refs: list[Ref]) -> Iterator[Write]:
    """Whenever it runs, what a function does to a scene that it has just made is its start-up."""

    def follows(function: Function, given: Values) -> bool:
        is_given = any(isinstance(one, Ref) and one.made_by == "instantiate" for one in given)
        return is_given or function in tracer.facts.spawners(function.owner)

    tracer.follows = follows
    for ref in refs:
        assert ref.script
        for function in tracer.facts.spawners(ref.script):
            _enter(tracer, ref, function)
    return (write for write in tracer.writes if write.target.made_by == "instantiate")


def _enter(tracer: Tracer, ref: Ref, function: Function, *arguments: Values) -> None:
    with suppress(BalanceLabError, RecursionError):  # reported when something needs the script
        tracer.enter(ref, function, arguments)


def _is_score_keeping(objects: Objects, file: str, write: Write) -> bool:
    """`Game.enemies += 1` in an enemy's `_ready` is play, and no setting."""
    target = write.target
    is_global = suffix(target.file) == ".gd" or target.file in objects.autoloads.values()
    return write.operator in _COUNTING and is_global and target.file != file


def _is_the_only_copy(objects: Objects, file: str, write: Write) -> bool:
    """Whether the game has the resource for nothing but to copy it here."""
    users = objects.loader.overwrites.references.mentions(write.target.file)
    return len(users) == 1 and users[0].file in (file, write.script.path)


def _overwrite(objects: Objects, write: Write) -> Overwrite:
    file, line = objects.loader.position(write.script.path, write.line)
    replaces = write.operator == "=" and write.target not in write.sources
    written = (one for one in write.sources if isinstance(one, Written) and one.address)
    live = dict.fromkeys(one.address for one in written if type(one.value) in (int, float))
    changed = "the game's copy of it" if write.target.made_by == "duplicate" else "it"
    cause = f"{file}:{line} may change {changed} at start-up"
    return Overwrite(cause, file, line, tuple(live) if replaces else (), replaces)
