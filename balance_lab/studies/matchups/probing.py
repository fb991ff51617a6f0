"""Finds a seat whose style the game ignores, which would make two styles look evenly matched."""

from collections.abc import Callable, Iterator, Sequence

from balance_lab.lab.lab import Lab
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.sample import Sample
from balance_lab.studies.matchups.round_robin import MatchupFlag
from balance_lab.studies.matchups.seating import Seating

RUNS = (10, 200)
TABLES = 3


def ignored_styles(
    lab: Lab,
    seats: Sequence[str],
    seatings: Sequence[Seating],
    subject_of: Callable[[Seating], CellSubject],
) -> Iterator[MatchupFlag]:
    """Each seat alone takes each style, on a few of the tables."""
    usual, styles = seatings[0].styles, list(dict.fromkeys(seatings[0].styles))
    tables = list(dict.fromkeys(one.picks for one in seatings))
    tables = tables[:: max(len(tables) // TABLES, 1)][:TABLES]
    for place, seat in enumerate(seats if len(styles) > 1 else ()):
        turns = [(*usual[:place], style, *usual[place + 1 :]) for style in styles]
        variants = [[subject_of(Seating(picks, turn)) for picks in tables] for turn in turns]
        sample = Sample(lab, (one for variant in variants for one in variant), "search")
        for runs in RUNS:
            sample.play_to(dict.fromkeys(sample.sizes, runs))
            is_broken = not any(tally.finished for tally in sample.tallies.values())
            if is_broken or len(set(map(sample.digests, variants))) > 1:
                break
        else:
            source = f"the inputs {seat}_FIGURE" if place else "the player's figures"
            message = f"the style in '{seat}' changed no run: does the game read {source}?"
            yield MatchupFlag(flag="NO_EFFECT", message=message)
