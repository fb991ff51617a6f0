"""Blocks, written out for a terminal, a browser, a pull request or a CI server."""
