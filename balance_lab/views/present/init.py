"""`init`: what it found in the game, what it wrote, and what to run next."""

from balance_lab.bundled import MAPS_ADDON
from balance_lab.editing.selection import short_title
from balance_lab.plan.document import PLAN_NAME
from balance_lab.runners.dock_marks import DOCK_FOLDER
from balance_lab.scaffold.init import AUDIT, PROPOSALS, DraftResult, InitResult
from balance_lab.scaffold.plan_text import BOT, MODEL, some
from balance_lab.views.blocks import Code, Heading, Prose, Table, View
from balance_lab.views.present.common import grouped
from balance_lab.views.present.left_out import left_out_notes

_CSHARP = (
    "This game has C#. Its numbers can be read and edited, but to play it you need a model: one "
    "from --model, or your own. C# runs only in a .NET Godot, and the engine runner never builds "
    "it, so a bot can play only what is in GDScript."
)

_PURPOSES = {
    PLAN_NAME: "the plan. Check what it reads",
    AUDIT: "the audit, for you to complete",
    BOT: "an empty bot. There is no verdict until you write it",
    MODEL: "your copy of the model",
    PROPOSALS: "its bindings, to copy into your plan",
}


def init(result: InitResult) -> View:
    view = View()
    if result.get("dock"):
        did = "The dock was already in" if len(result["written"]) == 1 else "Added the dock as"
        view.add(Prose(f"{did} {DOCK_FOLDER}/, and told it where this balance_lab is."))
        view.add(Prose("In Godot, switch it on under Project > Project Settings > Plugins."))
    elif result["example"]:
        size, folder = len(result["written"]), result["folder"]
        view.add(Prose(f"Wrote the example {result['example']} to {folder}: {size} files."))
    elif result.get("maps"):
        view.add(
            Prose(f"Added the map generators as {MAPS_ADDON}/. There is nothing to switch on.")
        )
    else:
        _add_findings(view, result)
        if result["model"]:
            _add_bindings(view, result)
        purposes = dict(_PURPOSES)
        if "draft" in result:
            _add_draft(view, result["draft"])
            purposes[BOT] = "the bot, with each guess marked"
        rows = [("Wrote", name, why) for name, why in purposes.items() if name in result["written"]]
        rows += [("Kept", name, "it was there already") for name in result["kept"]]
        view.add(Table((), rows))
    view.add(Heading("Next:"), Code(result["next_command"]))
    return view


def _add_findings(view: View, result: InitResult) -> None:
    catalogs = (f"{name} ({rows})" for name, rows in result["catalogs"].items())
    view.add(
        Prose(f"Catalogs: {some(catalogs, 16) or 'none found'}"),
        Prose(f"Levels:   {some(result['levels']) or 'none found'}"),
        Prose(f"Formulas: {some(result['formulas'], 8) or 'none found'}"),
    )
    if replaced := some(at.rpartition("/")[2] for at in result.get("not_bound", ())):
        text = f"Not bound, as the game replaces them: {replaced}. The plan says where."
        view.add(Prose(text, "note"))
    if unread := some(map(short_title, result.get("not_read", ()))):
        view.add(Prose(f"Not read: {unread}. See the end of the plan.", "note"))
    view.add(*left_out_notes(result))
    if result.get("has_csharp"):
        view.add(Prose(_CSHARP, "warning"))


def _add_draft(view: View, draft: DraftResult) -> None:
    guesses = [(one["part"].title(), one["found"] or "none found") for one in draft["guesses"]]
    view.add(Heading("The bot's guesses"), Table((), guesses))
    if ends := [f"{count} {end}" for end, count in draft["trial_runs"].items()]:
        view.add(Prose(f"Trial runs, at random: {', '.join(ends)}."))
    view.add(*(Prose(f"A trial run broke: {one}", "warning") for one in draft["failures"][:3]))
    view.add(*(Prose(one, "warning") for one in draft["doubts"]))


def _add_bindings(view: View, result: InitResult) -> None:
    bindings = grouped(result["bindings"], lambda one: one["match"])
    names = {match: [one["name"] for one in own] for match, own in bindings.items()}
    view.add(Heading(f"The model {result['model']}"))
    if "same_name" in names:
        view.add(Prose(f"Matched by name: {some(names['same_name'], 12)}"))
    if "default" in names:
        view.add(Prose(f"Not found, so left to the model's defaults: {some(names['default'], 12)}"))
    if "missing" in names:
        view.add(Prose(f"Missing: {', '.join(names['missing'])}", "warning"))
    if guesses := [(one["name"], str(one["source"])) for one in bindings.get("guess", [])]:
        heads = ("The model's", "may be the game's")
        view.add(Heading("Guesses, none of them applied"), Table(heads, guesses))
    if (guesses or "missing" in names) and PLAN_NAME in result["written"]:
        view.add(Prose(f"The model is off until you settle these in {PLAN_NAME} and uncomment it."))
