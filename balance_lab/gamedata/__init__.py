"""Addresses, the values behind them, and edits to them."""
