"""The public kit for writing models."""
