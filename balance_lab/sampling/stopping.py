"""The one loop that adds replicates until a study can decide."""

from collections.abc import Callable, Iterable, Mapping

from balance_lab.lab.lab import Lab
from balance_lab.sampling.pairing import PairedSample
from balance_lab.sampling.sample import Of, Sample
from balance_lab.stats.looks import MOST_LOOKS, FixedLooks, StoppingRule
from balance_lab.stats.verdicts import Rule, rule_for


def sample_until_decided(
    sample: Sample[Of] | PairedSample[Of],
    rules: Mapping[Of, StoppingRule],
    undecided: Callable[[list[Of]], Iterable[Of]],
    title: str,
) -> None:
    """After each look, `undecided` is given the subjects that had it, and says which go on.

    It must judge with the rule's `alpha`: that is what pays for looking again.
    """
    sizes = {subject: rule.first for subject, rule in rules.items()}
    while sizes:
        grow(sample, sizes, f"{title} to {max(sizes.values()):,}")
        later = {one: rules[one].next_size(sizes[one]) for one in undecided(list(sizes))}
        sizes = {one: size for one, size in later.items() if size}
    if isinstance(sample, Sample):
        sample.tell_of_disagreements()


def grow(sample: Sample[Of] | PairedSample[Of], sizes: Mapping[Of, int], title: str) -> None:
    if total := sample.missing(sizes):
        with sample.lab.monitor.task(title, total) as advance:
            sample.play_to(sizes, advance)


def looks_for(lab: Lab, size: int) -> tuple[FixedLooks, Rule]:
    """A sign-off goes on from this size until it has decided. Any other request looks once."""
    if lab.signs_off:
        return FixedLooks(size, MOST_LOOKS), "signoff"
    return FixedLooks(size, 1), rule_for(size)
