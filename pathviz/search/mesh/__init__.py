"""Searches on a navmesh."""
