"""The numbers that `tune` tried as knobs, where the plan has none."""

from balance_lab.format import amount, listed
from balance_lab.studies.tune.documents import Proposal, Proposals
from balance_lab.views.blocks import Block, Heading, Inline, Listing, Styled
from balance_lab.views.present.common import ARROW, note, series_name

MAX_SHOWN = 8


def proposal_blocks(proposals: Proposals) -> list[Block]:
    moving = proposals["moving"]
    most = max([MAX_SHOWN, *(at + 1 for at, one in enumerate(moving) if one["chosen"])])
    remarks = ["To choose for yourself, give an address to --knob, or put it under [knob.NAME]."]
    if idle := proposals["idle"]:
        remarks.append(f"No target moved in the few runs tried with {listed(idle, MAX_SHOWN)}.")
    if breaking := proposals["breaking"]:
        remarks.append(f"Runs broke at other values of {listed(breaking, MAX_SHOWN)}.")
    if proposals["more"]:
        remarks.append("Other numbers were not tried.")
    return [
        Heading("The plan has no knob. These move the targets most"),
        Listing(list(map(_line, moving)), most, verbatim=True),
        *map(note, remarks),
    ]


def _line(one: Proposal) -> Inline:
    statistic, times = one["statistic"], "x" * one["multiplies"]
    before, after = amount(one["at_low"], statistic), amount(one["at_high"], statistic)
    doubt = "" if one["significant"] else ", which may be noise"
    return [
        Styled(one["address"], "code"),
        Styled("  (searched)" * one["chosen"], "good"),
        f"\n{times}{one['low']:g} to {times}{one['high']:g}: {series_name(one)} {before}",
        ARROW,
        f"{after} in {one['runs']:,} runs{doubt}",
    ]
