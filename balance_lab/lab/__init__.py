"""A workspace, the requests that are made on it, and what their results share."""
