"""Plotting a sweep, and opening its runs."""
