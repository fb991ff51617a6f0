"""The table of commands, and running one: in this process, or in a worker that can be ended."""
