"""Which sections of which files an object was made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from balance_lab.formats.resource_text import Document, Property, Section
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.runtime.values import Unknown


@dataclass(frozen=True)
class Asset(Unknown):
    """A scene, texture, sound or the like that a property refers to. It holds no game numbers."""

    path: str = ""


class UnreadFile(Unknown):
    """What comes from a file that is not followed from where it is named."""


@dataclass(frozen=True)
class BinaryFile(UnreadFile):
    """A `.res` file that text refers to. Text reads the same whether or not Godot is at hand."""

    path: str = ""


class Layer(NamedTuple):
    """A section that makes or overrides an object, with its file."""

    document: Document
    section: Section


class Assignment(NamedTuple):
    """A line that sets a property, with its file."""

    document: Document
    entry: Property


def last_assignment(layers: Sequence[Layer], name: str) -> Assignment | None:
    """The line that has the last word on a property."""
    for document, section in reversed(layers):
        for entry in reversed(section.properties):
            if entry.name == name:
                return Assignment(document, entry)
    return None


@dataclass(eq=False)
class Record:
    """A resource or a node. A node has a layer for each scene that makes or overrides it."""

    identity: str  # empty for a node
    native: str
    layers: list[Layer]
    scene: str = ""
    node_path: str = ""
    instance: Any = None  # an Instance, or an Unknown where its script cannot be read
    assignments: dict[str, Assignment] = field(default_factory=dict)
    # Defaults that a node kept from an earlier script when a scene gave it another.
    kept: dict[str, Place] = field(default_factory=dict)
    ignored: list[Assignment] = field(default_factory=list)
    emitting: list[Layer] = field(default_factory=list)  # whose lines made it emit a signal

    @property
    def is_file(self) -> bool:
        return self.layers[0].section.tag == "resource"

    def emits_after(self, document: Document) -> bool:
        """Whether a scene that builds on this one makes the node emit a signal."""
        own = self.section_in(document)
        earlier = takewhile(lambda layer: layer.section is not own, self.layers[::-1])
        return any(layer in self.emitting for layer in earlier)

    def section_in(self, document: Document) -> Section | None:
        return next((one.section for one in self.layers[::-1] if one.document is document), None)
