"""The parts of `gen-level` and `gen-dungeon`."""
