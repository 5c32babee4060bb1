"""Doing many runs at once, in local processes or on a Dask cluster."""
