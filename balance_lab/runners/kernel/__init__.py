"""Plays a Python model, compiled by numba."""
