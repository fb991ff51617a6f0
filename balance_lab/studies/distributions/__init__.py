"""The parts of `disttest`."""
