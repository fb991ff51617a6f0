"""What gives the running game another value than the one that a file or a script loads."""
