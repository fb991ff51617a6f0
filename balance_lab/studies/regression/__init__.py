"""Telling a real change between two sets of played cells from luck."""
