"""The command line, made from the table of commands in `jobs`."""
