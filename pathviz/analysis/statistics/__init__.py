"""Totals and series over a run, for plots and heat maps."""
