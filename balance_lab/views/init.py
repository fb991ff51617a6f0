"""The terminal view of `init`."""

from rich.console import Console

from balance_lab.plan.document import PLAN_NAME
from balance_lab.scaffold.init import AUDIT, PROPOSALS, InitResult
from balance_lab.scaffold.plan_text import BOT, MODEL, some
from balance_lab.views.console import plain, table

_PURPOSES = {
    PLAN_NAME: "the plan. Check what it reads",
    AUDIT: "the audit, for you to complete",
    BOT: "an empty bot. There is no verdict until you write it",
    MODEL: "your copy of the model",
    PROPOSALS: "its bindings, to copy into your plan",
}


def show(result: InitResult, console: Console) -> None:
    if result["example"]:
        size, folder = len(result["written"]), result["folder"]
        console.print(f"Wrote the example {result['example']} to {folder}: {size} files.")
    else:
        _show_findings(result, console)
        if result["model"]:
            _show_bindings(result, console)
        console.print()
        for name in (name for name in _PURPOSES if name in result["written"]):
            console.print(f"Wrote {name:<21} {_PURPOSES[name]}")
        for name in result["kept"]:
            console.print(f"Kept  {name:<21} it was there already")
    console.print("\nNext:")
    console.print(plain(f"  {result['next_command']}", "bold"), soft_wrap=True)


def _show_findings(result: InitResult, console: Console) -> None:
    catalogs = (f"{name} ({rows})" for name, rows in result["catalogs"].items())
    console.print(f"Catalogs: {some(catalogs, 16) or 'none found'}")
    console.print(f"Levels:   {some(result['levels']) or 'none found'}")
    console.print(f"Formulas: {some(result['formulas'], 8) or 'none found'}")
    if result["unreadable"]:
        text = f"Problems: {some(result['unreadable'], 3)}. `balance_lab inspect .` explains them."
        console.print(plain(text, "yellow"))


def _show_bindings(result: InitResult, console: Console) -> None:
    def names(match: str) -> list[str]:
        return [one["name"] for one in result["bindings"] if one["match"] == match]

    console.print(f"\nThe model {result['model']}")
    if names("same_name"):
        console.print(f"Matched by name: {some(names('same_name'), 12)}")
    if names("default"):
        console.print(f"Not found, so left to the model's defaults: {some(names('default'), 12)}")
    if names("missing"):
        console.print(plain(f"Missing: {', '.join(names('missing'))}", "yellow"))
    if names("guess"):
        guesses = table("The model's", "may be the game's", title="Guesses, none of them applied")
        for one in result["bindings"]:
            if one["match"] == "guess":
                guesses.add_row(plain(one["name"]), plain(one["source"]))
        console.print(guesses)
    if (names("guess") or names("missing")) and PLAN_NAME in result["written"]:
        console.print(f"The model is off until you settle these in {PLAN_NAME} and uncomment it.")
