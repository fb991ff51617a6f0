"""Runs either runner's work on a dask.distributed cluster."""
