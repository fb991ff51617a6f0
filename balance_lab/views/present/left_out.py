"""What a survey left out or could not read: a line for each reason."""

from collections import Counter

from balance_lab.format import Fields, counted, listed
from balance_lab.views.blocks import Prose
from balance_lab.views.present.common import grouped, note

MAX_NAMED = 3


def left_out_notes(result: Fields) -> list[Prose]:
    notes = []
    for reason, entries in grouped(result.get("left_out", {}).items(), lambda one: one[1]).items():
        places = [address.removeprefix("res://") for address, _ in entries]
        if reason != "looks":
            size = counted(len(places), "file")
        else:
            size = counted(len(places), "number")
            if len(places) > MAX_NAMED:
                files = Counter(place.partition("::")[0].rpartition("/")[2] for place in places)
                places = [f"{count} in {file}" for file, count in files.most_common()]
        notes.append(f"Left out as {reason}: {size} ({listed(places, MAX_NAMED)}).")
    if notes:
        notes[-1] += " --json lists them."
    blocks = list(map(note, notes))
    if unreadable := result.get("unreadable"):
        text = f"Problems: {listed(unreadable, MAX_NAMED)}. `balance_lab inspect .` explains them."
        blocks.append(Prose(text, "warning"))
    return blocks
