"""Proposes a catalog's next row, tunes it into its bands, and emits it only if confirmed."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.adapting import adapting
from balance_lab.lab.basis import Basis
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import choose
from balance_lab.plan.plan import Choice
from balance_lab.runners.seeds import mix
from balance_lab.studies.gen_level.documents import Attempt, FittedField, GenLevelResult
from balance_lab.studies.gen_level.proposal import Proposal
from balance_lab.studies.gen_level.trial import as_new_level, as_stand_in, levels_reached, narrowed
from balance_lab.studies.knobs.resolving import LEVEL, resolve_knobs
from balance_lab.studies.new_file import add, check_can_add
from balance_lab.studies.subjects import Names, catalog_of_levels
from balance_lab.studies.tune.study import tune

VERSION = 1
MAX_ATTEMPTS = 10
MAX_FOUND_KNOBS = 6


@study
@adapting
def generate_level(
    lab: Lab,
    *,
    catalog: str | None = None,
    after: str | int | None = None,
    by: str | None = None,
    id: str | int | None = None,
    name: str | None = None,
    fields: Names = None,
    knobs: Names = None,
    attempts: int = 3,
    budget: int | None = None,
    styles: Choice = None,
    inputs: Choice = None,
    write: bool = False,
    rule: str | None = None,
) -> GenLevelResult:
    """The row follows `after`, or else the last one. `budget` is the runs of each search.

    `fields` holds texts such as `title=Last stand`, and `knobs` such as `hp_scale=0.5:2`.
    """
    if not isinstance(attempts, int) or not 1 <= attempts <= MAX_ATTEMPTS:
        raise BalanceLabError(f"attempts must be from 1 to {MAX_ATTEMPTS}, not {attempts}")
    lab = lab.judging(rule)
    new_id = None if id is None else str(id)
    proposal = Proposal(lab, _catalog(lab, catalog), after, by, new_id, name)
    check_can_add(lab, proposal.new_path(), write=write)
    basis = Basis(lab) if write else None
    fitted = proposal.fields(_texts(fields))
    values: dict[str, Scalar] = {field: one["proposed"] for field, one in fitted.items()}
    plan = narrowed(lab, styles, inputs)
    row, refusal = None, ""  # the address that the new row is played at, unless the template's
    try:
        project, address = proposal.added(values)
        row = address if proposal.catalog == catalog_of_levels(lab) else None
    except BalanceLabError as error:
        if proposal.new_path():
            raise
        if write:
            error.hint = "Run it without --write. It then gives the values for a copy of the row."
            raise
        refusal = error.message
    if row:
        trial = as_new_level(lab, plan, proposal, project)
    else:
        trial = as_stand_in(lab, plan, proposal, values)

    tried: list[Attempt] = []
    with trial:
        levels: list[str] = []
        for number, alpha in enumerate(lab.alpha.split(*[1] * attempts)):
            ranges = _knobs(lab, trial, proposal, row, fitted, _texts(knobs), number)
            texts = [proposal.at(field, row) + text for field, text in ranges.items()]
            before, levels = lab.log.runs, levels or levels_reached(trial, texts)
            # A retry is confirmed on new seeds, and is one more chance to pass by luck.
            retry = replace(trial, seed=mix(lab.seed, number) % 2**63, alpha=alpha)
            fix = tune(retry, texts, budget=budget, levels=levels)
            runs = lab.log.runs - before
            tried.append(Attempt(knobs=list(ranges), runs=runs, confirmed=fix["confirmed"]))
            if fix["confirmed"]:
                break
        moved = {edit["address"]: edit["new"] for edit in fix["edits"]}
        for field in ranges:
            if (at := trial.project.read(proposal.at(field, row)).address) in moved:
                values[field] = moved[at]
                fitted.setdefault(field, proposal.unchanged(field))["value"] = moved[at]

    made = proposal.emitted(values) if fix["confirmed"] and not refusal else None
    if made and basis:
        add(lab, basis, made, is_new=made["path"] != proposal.file)
    notes = [f"{one['count']:,} runs did not finish: {one['message']}" for one in fix["unfinished"]]
    notes += _notes(lab, proposal, fitted, row, refusal) if fix["confirmed"] else fix["notes"]
    return {
        **lab.play_header("gen-level"),
        "generator_version": VERSION,
        "catalog": proposal.catalog,
        "id": proposal.id,
        "rows": proposal.rows,
        "position": proposal.position,
        "template": proposal.template,
        "played_levels": levels,
        "fields": list(fitted.values()),
        "attempts": tried,
        "confirmed": fix["confirmed"],
        "confirmation": fix["confirmation"],
        "misses": fix["misses"],
        "notes": notes,
        "defaults_used": defaults_used(lab),
        "file": made,
        "written": made is not None and write,
    }


def _texts(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _catalog(lab: Lab, asked: str | None) -> str:
    if name := asked or catalog_of_levels(lab):
        return choose("catalog", name, lab.data.catalogs)[0]
    raise BalanceLabError(
        "the plan has no catalog of levels to follow",
        hint='Choose another with --catalog, or add:\n[catalog.levels]\nfrom = "levels/*.tres"',
    )


def _knobs(
    lab: Lab,
    trial: Lab,
    proposal: Proposal,
    row: str | None,
    fitted: Mapping[str, FittedField],
    asked: list[str],
    attempt: int,
) -> dict[str, str]:
    """By field, the `=LOW:HIGH:STEP` that follows its address. A retry has more room."""
    if asked:
        parts = (text.partition("=") for text in asked)
        ranges = {field.strip(): equals + numbers for field, equals, numbers in parts}
        for field in ranges:
            proposal.check_settable(field)
        return ranges
    given = {field for field, one in fitted.items() if one["curve"] == "given"}
    ranges = {field: text for field, text in _plan_knobs(lab, proposal) if field not in given}
    if ranges and not attempt:
        return ranges
    reach = 1.5 * 2**attempt
    for field in sorted(fitted, key=lambda field: field.count("[") + field.count(".")):
        if field not in given and field not in ranges and len(ranges) < MAX_FOUND_KNOBS:
            start = float(fitted[field]["proposed"])
            series = [value for value in fitted[field]["series"] if value is not None]
            ends = (start / reach, start * reach) if start else series
            text = f"={min(ends):.6g}:{max(ends):.6g}"
            if all(value.is_integer() for value in series):
                text = f"={round(min(ends)) or start:.0f}:{round(max(ends)) or start:.0f}"
            with suppress(BalanceLabError):  # it has no second value in that range
                resolve_knobs(trial, proposal.at(field, row) + text, [])
                ranges[field] = text
    if not ranges:
        raise BalanceLabError(
            f"no number varies between the rows of {proposal.catalog}, so there is none to tune",
            hint="Name one with --knob FIELD.",
        )
    return ranges


def _plan_knobs(lab: Lab, proposal: Proposal) -> Iterator[tuple[str, str]]:
    """The plan's knobs that lie in the template."""
    for knob in lab.plan.knobs.values():
        with suppress(BalanceLabError):  # another level's knob, or a formula's
            address = lab.project.read(knob.address.replace(LEVEL, proposal.template)).address
            numbers = [n for n in (*knob.range, knob.step) if n is not None] if knob.range else []
            if field := proposal.path_of(address):
                yield field, "=" * bool(numbers) + ":".join(map(str, numbers))


def _notes(
    lab: Lab, proposal: Proposal, fitted: Mapping[str, FittedField], row: str | None, refusal: str
) -> Iterator[str]:
    old, new, plan = proposal.template, proposal.id, lab.plan
    if copied := [field for field in proposal.copied_texts() if field not in fitted]:
        yield f"Copied from {old}: {', '.join(copied)}. --field FIELD=VALUE sets a field."
    if refusal:
        changes = ", ".join(f"{path} = {json.dumps(one['value'])}" for path, one in fitted.items())
        where = f"{proposal.file}:{proposal.line}"
        yield f"To add it, copy the row {old} at {where} as {new}, and set {changes} ({refusal})."
    if row is None:
        yield (
            f"It was played in place of {old}, with all that the game works out from that id or "
            "position. Run `simulate` once it is in use."
        )
        return
    if any(old in loadout.levels for loadout in plan.loadouts.values()):
        yield f"It was played with the loadout {plan.loadout_id(old)}. Add {new} to its levels."
    if any(old in rule.filters.get("level", ()) for rule in plan.target_rules):
        yield f"It was held to the targets of level {old}. Add {new} to them in the plan."
    if not isinstance(plan.matrix.levels, str):
        yield f"Add {new} to the levels under [matrix]."
    if proposal.position % 1:
        yield f"No level was renumbered. Put it after {old} in the game's own order."
