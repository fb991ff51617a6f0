"""One file a command. All are imported for `--help`, so each imports its study when it runs."""
