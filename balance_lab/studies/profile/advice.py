"""What would make a profiled run cheaper."""

from collections.abc import Iterator
from statistics import mean

from balance_lab.format import clock, counted, percent
from balance_lab.runners.engine.profiling import Profile

WORTH_TELLING = 0.15  # of the run's time
LEAKED_NODES = 500
OFTEN = 20  # loads of one file in a run


def advice_for(profile: Profile) -> Iterator[str]:
    total = sum(profile.parts.values())
    yield from _on_nodes(profile)
    yield from _on_functions(profile, total)
    for file, count in profile.loads.most_common(1):
        if count >= OFTEN:
            yield (
                f"{file} was looked up on the disk {count:,} times. The `loading` shortcut saves "
                "that, and `preload` would in the shipped game too."
            )
    if (share := profile.parts.get("physics", 0) / total) >= WORTH_TELLING:
        yield (
            f"Physics takes {percent(share)}, and no shortcut leaves it the same. Give areas and "
            "bodies collision masks that leave out what they never act on, and free what has "
            "left the field."
        )
    if "ticks" in profile.parts and (share := profile.parts["start"] / total) >= WORTH_TELLING:
        yield (
            f"The start takes {percent(share)}. Later runs are spared the compiling, and with the "
            "`loading` shortcut the loading too."
        )


def _on_nodes(profile: Profile) -> Iterator[str]:
    counts = [count for _, count in profile.nodes]
    if not (quarter := len(counts) // 4):
        return
    means = [mean(counts[quarter * at : quarter * (at + 1)]) for at in range(4)]
    if means == sorted(means) and means[3] > max(2 * means[0], means[0] + LEAKED_NODES):
        (kind, count), *_ = profile.crowd.most_common(1)
        yield (
            f"The nodes keep growing, from {counts[0]:,} to {counts[-1]:,} at "
            f"{clock(profile.nodes[-1][0])}, with {count:,} or more of {kind}. If those are done "
            "with, free them: this slows the shipped game too."
        )


def _on_functions(profile: Profile, total: float) -> Iterator[str]:
    skipped = sum(one.seconds for one in profile.functions if one.can_be_skipped) / total
    if skipped >= WORTH_TELLING:
        yield f"Drawing takes {percent(skipped)} or more, which the `drawing` shortcut skips."
    for one in profile.functions:
        if one.can_be_skipped or (share := one.seconds / total) < WORTH_TELLING:
            continue
        takes = f"`{one.name}` at {one.file}:{one.line} takes {percent(share)}"
        if one.name.rpartition(".")[2] == "_draw":
            yield (
                f"{takes}. It is not skipped, since it sets a variable, draws luck or changes "
                "nodes, or is in an inner class. Move that into `_process`."
            )
        else:
            yield (
                f"{takes}, in {counted(one.calls, 'call')}. If it only shows something, begin it "
                'with `if OS.has_feature("balance_lab"): return`.'
            )
