"""The parts of `calibrate`."""
