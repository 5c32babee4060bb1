"""Checks a run against its scenario's expectations."""
