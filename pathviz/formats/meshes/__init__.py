"""Readers of navigation mesh files."""
