"""What `bruteforce` and `tune` share: from knobs and cells to a confirmed, written fix."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, cast

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.relative import held_back
from balance_lab.lab.adapting import suited
from balance_lab.lab.basis import Basis
from balance_lab.lab.documents import MadeEdit
from balance_lab.lab.lab import Lab
from balance_lab.lab.monitor import Adapted
from balance_lab.lab.players_file import PLAYERS_FILE, players_bytes
from balance_lab.lab.players_in_use import save_players
from balance_lab.sampling.cell_subject import cells_of
from balance_lab.sampling.documents import series_of
from balance_lab.sampling.sample import Sample, touched
from balance_lab.sampling.stopping import grow
from balance_lab.sampling.subject import Subject, scaled_sizes
from balance_lab.sampling.unfinished import troubles
from balance_lab.shell import shell_word
from balance_lab.studies.knobs.knob import Knob, Number, Point, assignments, at_ends, multipliers
from balance_lab.studies.knobs.resolving import knobs_and_cells
from balance_lab.studies.subjects import Names, Selection, chosen_subjects, listed_names
from balance_lab.studies.tune.budget import Budget
from balance_lab.studies.tune.confirm_best import (
    Decision,
    Winner,
    confirm_best,
    settings_of,
    values_of,
)
from balance_lab.studies.tune.documents import Fix, Miss
from balance_lab.studies.tune.patch_export import check_room, export_patch
from balance_lab.studies.tune.scoring import FULL_MARGIN, score
from balance_lab.studies.tune.search import FIRST_RUNG, Search

SHORTLIST = 5  # for each search
MAX_CONFLICTS = 3
MAX_SEARCHES = 4  # each against players that have adapted to the winner of the one before

Found: TypeAlias = tuple[list[Winner], list[Search]]


class TuningProblem:
    """The knobs, and the subjects with hard targets that they are to bring into band."""

    def __init__(
        self,
        lab: Lab,
        command: str,
        knobs: Names,
        on: Names,
        chosen: Selection,
        write: bool,
        out: str | Path | None,
    ) -> None:
        if write:
            lab.refuse_what_ifs(f"{command} --write")
        self.lab, self.command = lab, command
        self.out = None if out is None else Path(out)
        if self.out:
            check_room(self.out, command)
        self.searches = 0
        self._on = listed_names(on)
        self.knobs: list[Knob] = []  # `tune` proposes some where there are none
        self._chosen = chosen
        if knobs or lab.plan.knobs or command != "tune":
            self.knobs, self._chosen = knobs_and_cells(lab, knobs, chosen)
        self.subjects = [s for s in chosen_subjects(lab, self._on, self._chosen) if s.is_judged]
        if not self.subjects:
            raise BalanceLabError(
                "the chosen cells have no hard target, so there is nothing to tune them to",
                hint="Add a [[target]] to the plan.",
            )
        self._basis = Basis(lab) if write else None

    def with_side_effects(self) -> list[Subject]:
        """The subjects, and their like on any other level that a shared knob is seen to reach."""
        shared = [knob for knob in self.knobs if knob.level is None]
        if not (shared and self._chosen.levels):
            return self.subjects
        everywhere = chosen_subjects(self.lab, self._on, replace(self._chosen, levels=None))
        others = [one for one in everywhere if one.is_judged and one not in self.subjects]
        ends, title = at_ends(shared), "Finding what the knobs reach"
        return [*self.subjects, *touched(self.lab, others, ends, "search", [FIRST_RUNG], title)]

    def solve(self, search_with: Callable[[Lab, Budget], Found], budget: Budget) -> Found:
        """Searches, and where players then find a way round the winner, searches against that."""
        focus = cells_of(self.subjects)
        self.lab = suited(self.lab, self.lab.data, focus)
        while True:
            lab = self.lab
            is_last = not lab.players or self.searches == MAX_SEARCHES - 1
            winners, searches = search_with(lab, budget if is_last else budget.portion(0.5))
            self.searches += 1
            if is_last:
                return winners, searches
            self.lab = suited(lab, lab.what_if(values_of(winners)), focus)
            if self.lab.players is lab.players or self._still_fit(winners, budget):
                return winners, searches

    def _still_fit(self, winners: Sequence[Winner], budget: Budget) -> bool:
        """Whether the players that have adapted leave each winner as good as it seemed, or safe."""
        for search, point, _ in winners:
            sample = Sample(self.lab, search.subjects, "search", values_of(winners))
            sizes = scaled_sizes(search.subjects, search.cell_runs(point))
            grow(sample, sizes, "Playing the fix with players that have adapted")
            budget.charge(sum(sizes.values()))
            margin = score(sample, (), search.subjects).margin
            if margin < min(search.last_score(point).margin, FULL_MARGIN):
                return False
        return True

    def conclude(self, winners: Sequence[Winner], searches: Sequence[Search], runs: int) -> Fix:
        """Confirms the winners together, then saves and writes the fix. `runs` were searched."""
        lab = self.lab
        decision = confirm_best(lab, self.subjects, winners)
        values, confirmation = values_of(decision.winners), decision.confirmation
        settings = settings_of(decision.winners)
        fixed = lab.what_if(values)
        passed = bool(confirmation and confirmation["passed"])
        searched = [one.search for one in decision.winners]
        left_out = [one for one in winners if one.search not in searched]
        written = bool(self._basis and passed and values)
        players = decision.players if lab.log.players_chose else None
        if self._basis and written:
            found = " ".join(shell_word(f"{address}={value}") for address, value in values.items())
            hint = f"The fix, which was confirmed on the game as it was read, is: {found}"
            with self._basis.unchanged(hint, values):
                fixed.project.write()
                if players:
                    save_players(lab, players)
        elif players and passed and values:
            lab.monitor.emit(Adapted(players_bytes(players)))
        if self.out:
            export_patch(lab, self.out, self.command, fixed.project if passed else None)
        for knob, value in settings.items():
            if assignments([knob], (value,)):
                lab.notify(*held_back(knob.members, "*", value))
        missing = left_out if passed else [*decision.winners, *left_out]
        result: Fix = {
            **lab.play_header(self.command),  # type: ignore[typeddict-item]
            "confirmed": passed and not left_out,
            "written": written,
            "edits": _edits(self.knobs, values, fixed),
            "diff": fixed.project.diff(),
            "knobs": [knob.info() for knob in self.knobs],
            "candidates": sum(len(search.scores) for search in searches),
            "search_runs": runs,
            "shortlist": [
                search.candidate(point)
                for search, winner, _ in winners
                for point in list(dict.fromkeys([winner, *search.ranking()]))[:SHORTLIST]
            ],
            "confirmation": confirmation,
            "abandoned": decision.abandoned,
            "misses": [miss for one in missing for miss in _misses(one.search, one.point)],
            "notes": self._notes(decision, left_out, passed),
            "unfinished": troubles(lab),
        }
        if passed and left_out:
            result["unconfirmed_levels"] = [one.search.subjects[0].level or "" for one in left_out]
        if factors := multipliers(settings.items()):
            result["multipliers"] = factors
        if written:
            result["game_data_hash_after"] = fixed.hash
            result["fingerprint_after"] = replace(lab, asked_overrides=values).fingerprint
        return result

    def _notes(self, decision: Decision, left_out: Sequence[Winner], passed: bool) -> list[str]:
        notes, values = [], values_of(decision.winners)
        if dead := [
            knob.name
            for one in (*decision.winners, *left_out)
            if one.aim
            for knob in one.search.dead
        ]:
            notes.append(
                f"Left out, since neither end of its range changed a run: {', '.join(dead)}."
            )
        if self.lab.overrides:
            notes.append("The edits are on top of --set, and the diff holds both.")
        if self.searches > 1:
            notes.append(f"Players adapted to the fix, so the search ran {self.searches} times.")
        if passed and self._basis and values and self.lab.log.players_chose:
            notes.append(f"The players that adapted to it are saved in {PLAYERS_FILE}.")
        if passed and not left_out:
            return notes
        failed = left_out if passed else [*decision.winners, *left_out]
        cells = decision.confirmation["cells"] if decision.confirmation else []
        if broken := [c["subject"] for c in cells if c["broke"] and not c["required"]]:
            names = dict.fromkeys([self.subjects[0].kind, *self._on, *broken])
            notes.append(f"To search for a fix that suits both, give --on {' --on '.join(names)}.")
        if decision.confirmation and decision.confirmation["new_flags"]:
            notes.append("If a flag does not suit the game, set its limit under [career.limits].")
        if any(one.search.ran_out for one in failed):
            notes.append("The budget ended the search early. A larger one may find a fix.")
        for knob, value in settings_of(failed).items():
            if value != knob.today and value in (knob.at(0), knob.at(knob.last)):
                notes.append(f"{knob.name} is at an end of its range. A wider one may help.")
        if any(one.aim and one.score.margin < 0 for one in failed):
            notes.append(
                "The search followed a curve. `bruteforce` tries a grid, in far more runs."
            )
        return notes


def _misses(search: Search, best: Point) -> list[Miss]:
    """Why nothing fits: the hard targets that it misses, and what they clash with."""
    hard = search.hard_targets
    scores = [search.last_score(point) for point in search.scores]
    mine, found = search.last_score(best), []
    for index, (subject, target) in enumerate(hard):
        if mine.margins[index] >= 0:
            continue
        met = [score for score in scores if score.margins[index] >= 0]
        clashes = Counter(at for one in met for at, margin in enumerate(one.margins) if margin < 0)
        miss = {
            **series_of(subject.fields, target),
            "value": mine.values[index],
            "points": -mine.margins[index],
            "nearest": max(scores, key=lambda score: score.margins[index]).values[index],
            "conflicts_with": [
                f"{hard[at][0].label}: {hard[at][1].metric}"
                for at, count in clashes.most_common(MAX_CONFLICTS)
                if 2 * count > len(met)
            ],
        }
        if index < len(mine.counts):  # an earlier version's saved search has none
            miss["n"] = mine.counts[index]
        found.append(cast(Miss, miss))
    return sorted(found, key=lambda miss: -miss["points"])


def _edits(knobs: Sequence[Knob], values: dict[str, Number], fixed: GameData) -> list[MadeEdit]:
    notes = {edit.address: list(edit.notes) for edit in fixed.project.edits}
    return [
        MadeEdit(
            address=address,
            old=old,
            new=new,
            file=fixed.project.location(address).file,
            line=fixed.project.location(address).line,
            notes=notes.get(address, []),
        )
        for knob in knobs
        for address, old in knob.olds.items()
        if (new := values.get(address, old)) != old
    ]
