"""The numbers that a study may move."""
