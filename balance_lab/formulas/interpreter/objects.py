"""What loading does to an object. Nothing here raises: what is not sure becomes an Unknown."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.effects import Taint
from balance_lab.formulas.interpreter.evaluator import is_instance, unknown_from
from balance_lab.formulas.interpreter.frame import Frame, Variable, initial_value
from balance_lab.formulas.interpreter.script import Instance, Member, ScriptClass
from balance_lab.formulas.interpreter.statements import Interpreter
from balance_lab.formulas.runtime.constructors import construct
from balance_lab.formulas.runtime.conversion import coerce, default_of
from balance_lab.formulas.runtime.values import (
    ScriptError,
    StringName,
    Unknown,
    UnsupportedError,
    trusted,
    type_name,
)
from balance_lab.formulas.runtime.variants import copy

TOO_DEEP = "its calls or constants are nested too deeply"
_Running = TypeVar("_Running", bound=Interpreter)


def or_unknown(work: Callable[[], Any]) -> Any:
    try:
        return trusted(work())
    except BalanceLabError as error:
        return unknown_from(error)
    except RecursionError:
        return Unknown(TOO_DEEP)


def run_on(interpreter: _Running, work: Callable[[_Running], object]) -> None:
    """If the work breaks off, nothing is known of the variables of the interpreter's subject."""
    failure = or_unknown(lambda: work(interpreter) and None)
    if isinstance(failure, Unknown) and interpreter.subject:
        interpreter.taint(failure).everything_in(interpreter.subject)


def evaluate_constant(
    script: ScriptClass, node: Node, names: dict[str, Any], in_play: bool = False
) -> Any:
    """`in_play`: a static variable may have changed since the game began."""
    frame = Frame(script, local={name: Variable(value) for name, value in names.items()})
    return or_unknown(lambda: Interpreter(in_play=in_play).evaluate(node, frame))


def instantiate(
    script: ScriptClass | None,
    native: str = "Resource",
    runner: Callable[[Instance], Interpreter] = Interpreter,
) -> Instance:
    """A new object, after its initializers and `_init`.

    Raises only if a class that the script extends cannot be read.
    """
    instance = Instance(script, native)
    instance.shared = True
    if script:
        instance.values = {name: None for name, one in script.members.items() if not one.static}
        run_on(runner(instance), lambda interpreter: interpreter.initialize(instance))
        if constructor := script.function("_init"):
            # What the game would pass is not known, and neither is anything that follows from it.
            arguments = [Unknown(f"_init() is given '{name}'") for name in constructor.required]
            run_on(runner(instance), lambda run: run.call(constructor, instance, arguments))
    return instance


def taint_function(instance: Instance, name: str, reason: str) -> None:
    """For a function that the engine calls at a time, or with arguments, that are not followed."""
    for script in instance.script.lineage if instance.script else ():
        if function := script.functions.get(name):
            taint = Taint(Unknown(reason).at(script.path, function.node.line), instance)
            taint.code(function.body, Frame(script, instance, function.node))


def local_copy(original: Instance) -> Instance:
    """What a scene gets of a resource that is local to it. Its setters have run a second time."""
    made = instantiate(original.script, original.native)
    for member in original.script.stored if original.script else ():
        held = or_unknown(partial(copy, get_property(original, member.name), deep=True))
        set_property(made, member.name, held)
    taint_function(made, "_setup_local_to_scene", "it is set up anew for each scene")
    return made


def set_property(instance: Instance, name: str, value: Any) -> bool:
    """Set a property as Godot does for a line in a file. False if Godot ignores the line."""
    script, member = instance.script, instance.members.get(name)
    if member is None:
        instance.natives[name] = value
        if catch_all := script and script.function("_set"):
            run_on(
                Interpreter(instance),
                lambda run: run.call(catch_all, instance, [StringName(name), value]),
            )
        return True
    try:
        value = member.owner.as_stored(member, _as_loaded(value, member))
    except UnsupportedError as error:
        value = Unknown.of(error)
    except ScriptError as error:
        if not member.owner.is_csharp:
            return False
        value = Unknown(f"what C# makes of it is not known, as {error.message}")
    instance.written.pop(name, None)
    if not member.static:
        run_on(
            Interpreter(instance),
            lambda interpreter: interpreter.write(instance, member, value, None),
        )
    return not member.static


def _as_loaded(value: Any, member: Member) -> Any:
    declared = member.type
    if member.owner.is_csharp and not isinstance(value, Instance):
        return coerce(value, declared)  # the rest is GDScript's own way
    if isinstance(value, str) and declared.name in ("int", "float", "Color"):
        return construct(declared.name, [value])
    if isinstance(value, Instance) and is_instance(value, declared) is False:
        raise ScriptError("the resource is of another class")
    if declared.items and type_name(value) != declared.name and not isinstance(value, Unknown):
        raise ScriptError("only an array or dictionary converts to a typed one")
    try:
        return coerce(value, declared)
    except ScriptError:
        if declared.items:  # one item that does not convert empties the whole container
            return default_of(declared)
        raise


def get_property(instance: Instance, name: str) -> Any:
    """What the game reads from this property, through its getter if it has one."""
    member = instance.members.get(name)
    if member and member.static:
        return or_unknown(lambda: initial_value(member))
    return or_unknown(lambda: Interpreter(instance).fetch(instance, name))
