"""The table of units."""
