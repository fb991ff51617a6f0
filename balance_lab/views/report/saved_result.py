"""One saved result on the page, and what it says of the game that it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from balance_lab.format import Fields
from balance_lab.views.blocks import Section, View
from balance_lab.views.present.common import assignments

_HASHES = {
    "game_data_hash": "game",
    "before_hash": "game before",
    "fingerprint": "code played",
    "source_hash": "game's files",
    "model_hash": "model",
    "cells_hash": "calibrated cells",
}


@dataclass(eq=False)
class SavedResult:
    """A result that the page shows, with the markup of each of its sections."""

    file: str
    command: str
    document: Fields
    view: View
    drawn: Mapping[Section, Markup]

    @property
    def overrides(self) -> list[str]:
        return assignments(self.document.get("overrides", {}).items())

    @property
    def game(self) -> str | None:
        """The hash of the game as its files were, where the result tells it."""
        if self.command == "diff":
            return str(self.document["new"]["game_data_hash"])
        if self.command == "compare" and self.document["before"] == "today":
            return str(self.document["before_hash"])
        return None if self.overrides else self.document.get("game_data_hash")

    @property
    def versions(self) -> dict[str, str]:
        """The hash of each thing that it was made from, where it tells one.

        A fix that was written is of the game that it left, if it says which that is.
        """
        document = self.document
        fingerprint = document.get("fingerprint_after", document.get("fingerprint"))
        played = {document.get("runner"): fingerprint}
        # A calibration plays both. A what-if patches Godot's files, and leaves the model alone.
        files = None if self.overrides else document.get("source_hash", played.get("engine"))
        found = {
            "the game": self.game and document.get("game_data_hash_after", self.game),
            "the model": document.get("model_hash", played.get("kernel")),
            "the game's files": files,
        }
        return {what: digest for what, digest in found.items() if digest}

    @property
    def hashes(self) -> list[tuple[str, str]]:
        if self.command == "diff":
            return [(f"{at} game", self.document[at]["game_data_hash"]) for at in ("old", "new")]
        return [(name, self.document[key]) for key, name in _HASHES.items() if key in self.document]

    @property
    def facts(self) -> str:
        runs = [f"{self.document['total_runs']:,} runs"] if "total_runs" in self.document else []
        return ", ".join(filter(None, [*runs, self.view.provenance]))
