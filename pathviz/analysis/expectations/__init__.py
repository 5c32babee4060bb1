"""Judging a run by its scenario's expectations."""
