"""A folder for each command that plays. `study.py` has its function, from a lab to a result."""
