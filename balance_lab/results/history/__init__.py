"""Every result that was played on this machine, with the values that it was played with."""
