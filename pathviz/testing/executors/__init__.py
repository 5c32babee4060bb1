"""Executors, which do many runs in parallel: in local processes, or on a Dask cluster."""
