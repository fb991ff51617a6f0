"""Players that learn from the logs of their own runs. It plays nothing itself."""
