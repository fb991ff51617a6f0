"""One zip archive of a plan and what goes with it."""
