"""Stepping through a search, probing a path, and comparing searches."""
