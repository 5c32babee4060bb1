"""Tuning parameters and unit types."""
