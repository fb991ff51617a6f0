"""GDScript text to a small syntax tree with spans."""

from balance_lab.formats.gdscript.nodes import Node
from balance_lab.formats.gdscript.parsing import declared_class_name, parse_expression, parse_script

__all__ = ["Node", "declared_class_name", "parse_expression", "parse_script"]
