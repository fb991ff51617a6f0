"""One saved result on the page, and what it says of the game that it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from balance_lab.studies.diff.words import game_name
from balance_lab.views.page.blocks import Content, Section
from balance_lab.views.values import shown

_HASHES = {
    "game_data_hash": "game",
    "before_hash": "game before",
    "fingerprint": "code played",
    "source_hash": "game's files",
    "model_hash": "model",
    "cells_hash": "calibrated cells",
}


@dataclass
class Source:
    file: str
    command: str
    document: Mapping[str, Any]
    content: Content
    drawn: Mapping[Section, Markup]

    @property
    def overrides(self) -> list[str]:
        given = self.document.get("overrides", {})
        return [f"{address} = {shown(value)}" for address, value in given.items()]

    @property
    def what_if(self) -> list[str]:
        """Empty for a comparison, which says itself what it changed."""
        return [] if self.command == "compare" else self.overrides

    @property
    def game(self) -> str | None:
        """The hash of the game as its files were, where the result tells it."""
        if self.command == "diff":
            return str(self.document["new"]["game_data_hash"])
        if self.command == "compare" and self.document["before"] == "today":
            return str(self.document["before_hash"])
        return None if self.overrides else self.document.get("game_data_hash")

    @property
    def code(self) -> tuple[str, str] | None:
        """What played, and its hash, where the result tells it. A what-if patches Godot's files."""
        document = self.document
        if "fingerprint" not in document:
            return None
        if document["runner"] == "kernel":
            return "the model", document["fingerprint"]
        return None if self.overrides else ("the game's files", document["fingerprint"])

    @property
    def game_name(self) -> str:
        return game_name(self.document)

    @property
    def hashes(self) -> list[tuple[str, str]]:
        if self.command == "diff":
            return [
                (f"{side} game", self.document[side]["game_data_hash"]) for side in ("old", "new")
            ]
        return [(name, self.document[key]) for key, name in _HASHES.items() if key in self.document]

    @property
    def facts(self) -> str:
        document = self.document
        facts = [f"seed {document['seed']}"] if "seed" in document else []
        facts += [f"{document['runner']} runner"] if "runner" in document else []
        facts += [f"{document['total_runs']:,} runs"] if "total_runs" in document else []
        return ", ".join(facts)
